"""One run of `prove`: measure, compare, confirm on whole networks, and say what was shown."""

from functools import partial
from typing import Any

import numpy as np

from geonas.base.errors import InputError
from geonas.base.workers import Progress
from geonas.network.placement import paper_seats
from geonas.problem.architecture import Architecture, abbreviate
from geonas.problem.disk import Score
from geonas.problem.formula import cell_terms, lemma
from geonas.problem.mcc import Mcc
from geonas.proof.comparison import LemmaTerms
from geonas.proof.decomposition import box
from geonas.proof.decomposition.audit import TOLERANCE, Decomposition, confirm, decompose, shrink
from geonas.proof.decomposition.family import SAMPLES_PER_FACE, Observation, Obstacle, Subject
from geonas.proof.decomposition.terms import Chosen, Terms
from geonas.proof.results import Interaction, Proof, Witness
from geonas.proof.saturation import saturates

LEMMA = "the network scores exactly Lemma 3.2"
SUM = "the network's score is a sum over cells"


class Trial:
    """A claim about the networks of `subject` with counts 0..`top`, and `audits` built whole."""

    def __init__(self, subject: Subject, top: int, audits: int, seed: int) -> None:
        self.subject, self.problem, self.top, self.seed = subject, subject.problem, top, seed
        self.total = box.count_architectures(subject.cells, top)
        self.exhaustive = self.total <= audits or subject.cells == 1  # every network is built
        self.higher = self._saturates()
        self.audits = box.draw_architectures(subject.cells, top, audits, seed, self.higher)

    def run(self, workers: int, progress: Progress | None) -> Proof:
        """Prove the claim or refute it. If neither can be done, raise an `InputError`."""
        try:
            parts = decompose(self.subject, self.top, self.audits, self.seed, workers, progress)
            return self.conclude(parts)
        except Obstacle as obstacle:
            return self._refute_whole(obstacle)

    def conclude(self, parts: Decomposition) -> Proof:
        """Judge the claim on the measured terms."""
        terms, problem = parts.terms, self.problem
        interaction = self._interaction(terms)
        examples = [] if interaction is None else interaction.networks
        if isinstance(problem, Mcc):
            chosen = LemmaTerms(problem, self.top).difference(terms)
            examples = [] if chosen is None else [self._confirmed(terms, chosen)]
            # Both ways, the formula as a whole must bear out what its terms gave.
            if examples and examples[0].network_score == examples[0].formula_score:
                raise Obstacle("the formula is not the sum of its terms")
            for counts, score in parts.audited.items():
                if not examples and score != lemma(counts, problem.r).score:
                    raise Obstacle("the formula is not the sum of its terms", counts)
        return self._proof(
            checked=self.total,
            higher_counts=self.higher,
            sum_over_cells=interaction is None,
            examples=examples,
            interaction=interaction,
            rests_on=self._grounds(parts),
            assumptions=self._assumptions(parts),
            cell_runs=parts.cell_runs,
            patterns=parts.patterns,
            most_cells_on_a_face=terms.wiring.most_cells,
            audited=len(parts.audited),
        )

    def _saturates(self) -> bool:
        """Whether counts above `top` move no block and no term. An edit could tell them apart."""
        problem = self.problem
        if self.subject.edit is not None or self.top < box.full_count(problem):
            return False
        shapes = {box.class_shape(problem, cell) for cell in range(self.subject.cells)}
        rules = [partial(paper_seats, sectors=s, triangles=t, segments=g) for s, t, g in shapes]
        if isinstance(problem, Mcc) and not saturates(partial(cell_terms, r=problem.r), self.top):
            return False
        return all(saturates(rule, self.top) for rule in rules)

    def _interaction(self, terms: Terms) -> Interaction | None:
        blocks = box.all_counts(self.top).sum(1)
        chosen = min(terms.interactions(), key=lambda x: blocks[[*x.values()]].sum(), default=None)
        if chosen is None:
            return None
        one, other = sorted(chosen)[:2]
        networks = [
            self._confirmed(terms, chosen | dict.fromkeys(emptied, 0))
            for emptied in ([one, other], [other], [one], [])
        ]
        excess = np.array([1, -1, -1, 1]) @ np.array([x.network_score for x in networks])
        assert excess.any(), "confirmed networks score what the terms say"
        return Interaction((one + 1, other + 1), networks, Score(*excess.tolist()))

    def _confirmed(self, terms: Terms, chosen: Chosen) -> Witness:
        counts = box.architecture_of(chosen, self.subject.cells, self.top)
        seen = self.subject.observe(counts, self.seed)
        confirm(self.subject, self.top, terms, seen)
        return self._witness(seen)

    def _witness(self, seen: Observation) -> Witness:
        counts, problem = seen.architecture, self.problem
        if not isinstance(problem, Mcc):
            return Witness(counts, seen.score, seen.polygons, None, None, None)
        formula, plain = lemma(counts, problem.r), self.subject == Subject(problem)
        command = f'geonas evaluate "{counts}" -r {problem.r}' if plain else None
        return Witness(counts, seen.score, seen.polygons, formula.score, formula.accuracy, command)

    def _refute_whole(self, obstacle: Obstacle) -> Proof:
        """Without terms nothing can be proved, but one whole network can still refute the lemma."""
        built: dict[Architecture, Witness] = {}

        def fails(counts: Architecture) -> bool:
            x = built[counts] = self._witness(self.subject.observe(counts, self.seed))
            if x.network_score not in (None, x.formula_score):
                return True
            assert x.formula is not None  # the problem is Mcc
            return x.polygons is not None and abs(x.polygons - x.formula) > TOLERANCE

        shown = [] if obstacle.architecture is None else [obstacle.architecture]
        suspects = [*shown, *self.audits] if isinstance(self.problem, Mcc) else []
        if (failing := next(filter(fails, suspects), None)) is None:
            where = "".join(f", as in {abbreviate(counts)}" for counts in shown)
            tried = f" None of {len(built):,} whole networks refutes the lemma." if built else ""
            raise InputError(
                f"these networks cannot be checked cell by cell: {obstacle}{where}.{tried} "
                "Measure them one by one, with evaluate"
            ) from obstacle
        smallest = shrink(failing, fails)
        return self._proof(
            checked=len(built),
            higher_counts=False,
            sum_over_cells=None,
            examples=[built[smallest]],
            interaction=None,
            rests_on=[f"Whole networks, since they cannot be taken apart: {obstacle}."],
            assumptions=[],
            cell_runs=0,
            patterns=0,
            most_cells_on_a_face=None,
            audited=0,
        )

    def _proof(self, **found: Any) -> Proof:
        return Proof(
            problem=str(self.problem),
            classes=self.problem.classes,
            r=self.problem.r,
            claim=LEMMA if isinstance(self.problem, Mcc) else SUM,
            proved=not found["examples"],
            max_count=self.top,
            hidden=self.subject.hidden,
            edited=self.subject.edit is not None,
            seed=self.seed,
            **found,
        )

    def _grounds(self, parts: Decomposition) -> list[str]:
        edited, most = self.subject.edit is not None, parts.terms.wiring.most_cells
        each = "choice of its counts, in an edited network" if edited else "distinct placement"
        grounds = [
            f"{parts.precision} forward passes of each cell on the {2 * self.problem.n:,} probes, "
            f"for each {each}: {parts.cell_runs:,} in all.",
            f"The hidden layer and softmax on all {parts.patterns:,} patterns of the cells that "
            f"can fire on a face, at most {most} at a time; then integer arithmetic.",
            f"An audit: {len(parts.audited):,} whole networks match their parts on every face.",
        ]
        if not parts.opaque:
            grounds.insert(0, "Polygons: no block splits a face, so one probe judges each exactly.")
        if not edited:
            grounds.append("A cell is an OR of its blocks, so doubling one changes nothing.")
        if self.higher:
            grounds.append(
                f"Counts above {self.top} only double blocks: interval arithmetic shows that they "
                f"move no seat{' and no term of the formula' * isinstance(self.problem, Mcc)}."
            )
        return grounds

    def _assumptions(self, parts: Decomposition) -> list[str]:
        assumptions = []
        if self.subject.edit is not None and not self.exhaustive:
            assumptions.append(
                "The edit changes a cell by that cell's own counts alone, and the hidden layer "
                f"always alike. {(self.top + 1) ** 3:,} networks and the audit bear that out, but "
                "an edit can single out an architecture that was not built."
            )
        if parts.opaque:
            assumptions.append(
                "The edit's hooks or modules split no face. Polygons cannot see into them; in each "
                f"audited network, {SAMPLES_PER_FACE} random points a face went with its probe."
            )
        return assumptions
