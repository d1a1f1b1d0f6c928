"""One run of `prove`: decompose, compare with the claim, and confirm on whole networks."""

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
from geonas.proof.decomposition.audit import TOLERANCE, audit
from geonas.proof.decomposition.decompose import Decomposition, decompose
from geonas.proof.decomposition.family import Measurement, NetworkFamily
from geonas.proof.decomposition.obstacle import NotDecomposable
from geonas.proof.decomposition.terms import Terms
from geonas.proof.grounds import assumptions, grounds
from geonas.proof.results import Interaction, Proof, Witness
from geonas.proof.saturation import saturates
from geonas.proof.shrinking import shrink

_LEMMA_CLAIM = "the network scores exactly Lemma 3.2"
_SUM_CLAIM = "the network's score is a sum over cells"
_FORMULA_DIFFERS = "the formula is not the sum of its terms"


class ProofRun:
    """The check of one claim: Lemma 3.2 on Mcc, and elsewhere that the score is a sum over cells.

    Args:
        family: the networks.
        max_count: the highest count of a type in a cell.
        audits: how many whole networks to hold against their parts.
        seed: for the audit.
    """

    def __init__(self, family: NetworkFamily, max_count: int, audits: int, seed: int) -> None:
        self._family = family
        self._problem = family.problem
        self._max_count = max_count
        self._seed = seed
        self._box_size = box.count_architectures(family.cells, max_count)
        # With one cell, running each of its choices already builds every network.
        self._builds_every_network = self._box_size <= audits or family.cells == 1
        self._covers_higher_counts = self._higher_counts_change_nothing()
        self._audits = box.draw_architectures(
            family.cells, max_count, audits, seed, beyond=self._covers_higher_counts
        )

    def run(self, workers: int, progress: Progress | None) -> Proof:
        """Prove the claim or refute it. If neither can be done, raise an `InputError`."""
        try:
            found = decompose(
                self._family, self._max_count, self._audits, self._seed, workers, progress
            )
            return self._decide(found)
        except NotDecomposable as obstacle:
            return self._refute_by_whole_networks(obstacle)

    def _higher_counts_change_nothing(self) -> bool:
        """Whether counts above the box move no block and no term. An edit could tell them apart."""
        problem = self._problem
        if self._family.edit is not None or self._max_count < box.saturating_count(problem):
            return False
        shapes = {box.class_shape(problem, cell) for cell in range(self._family.cells)}
        functions: list[Any] = [partial(paper_seats, **shape._asdict()) for shape in shapes]
        if isinstance(problem, Mcc):
            functions.append(partial(cell_terms, r=problem.r))
        return all(saturates(function, self._max_count) for function in functions)

    def _decide(self, found: Decomposition) -> Proof:
        """The verdict that the measured terms give on the claim."""
        interaction = self._smallest_interaction(found.terms)
        if isinstance(self._problem, Mcc):
            examples = self._against_lemma(self._problem, found)
        else:
            examples = [] if interaction is None else interaction.networks
        return self._proof(
            examples,
            checked=self._box_size,
            higher_counts=self._covers_higher_counts,
            sum_over_cells=interaction is None,
            interaction=interaction,
            rests_on=grounds(self._family, found, self._max_count, self._covers_higher_counts),
            assumptions=assumptions(
                self._family, found, self._max_count, self._builds_every_network
            ),
            cell_runs=found.cell_runs,
            patterns=found.patterns,
            most_cells_on_a_face=found.terms.wiring.most_cells,
            audited=len(found.audited),
        )

    def _against_lemma(self, problem: Mcc, found: Decomposition) -> list[Witness]:
        """A counterexample to the lemma, or none. Either way, `lemma` itself must bear that out."""
        choices = LemmaTerms(problem, self._max_count).counterexample(found.terms)
        if choices is not None:
            witness = self._confirmed(found.terms, choices)
            if witness.network_score == witness.formula_score:
                raise NotDecomposable(_FORMULA_DIFFERS)
            return [witness]
        for architecture, score in found.audited.items():
            if score != lemma(architecture, problem.r).score:
                raise NotDecomposable(_FORMULA_DIFFERS, architecture)
        return []

    def _smallest_interaction(self, terms: Terms) -> Interaction | None:
        """Two cells whose gains do not add up, shown by four networks, if there are any."""
        choices = box.smallest(terms.interactions(), box.block_totals(self._max_count))
        if choices is None:
            return None
        one, other = sorted(choices)[:2]
        networks = [
            self._confirmed(terms, choices | dict.fromkeys(emptied, 0))
            for emptied in ([one, other], [other], [one], [])
        ]
        neither, first, second, both = np.array([network.network_score for network in networks])
        excess = both + neither - first - second
        assert excess.any(), "confirmed networks score what the terms say"
        return Interaction((one + 1, other + 1), networks, Score(*excess.tolist()))

    def _confirmed(self, terms: Terms, choices: box.Choices) -> Witness:
        """The network with these choices, built whole and audited."""
        architecture = box.architecture_of(choices, self._family.cells, self._max_count)
        measured = self._family.measure(architecture, self._seed)
        audit(measured, terms, self._problem, self._max_count)
        return self._witness(measured)

    def _witness(self, measured: Measurement) -> Witness:
        problem = self._problem
        formula = command = None
        if isinstance(problem, Mcc):
            formula = lemma(measured.architecture, problem.r)
            if self._family == NetworkFamily(problem):  # the command line builds no other network
                command = f'geonas evaluate "{measured.architecture}" -r {problem.r}'
        return Witness(
            architecture=measured.architecture,
            network_score=measured.score,
            polygons=measured.polygons,
            formula_score=None if formula is None else formula.score,
            formula=None if formula is None else formula.accuracy,
            command=command,
        )

    def _refute_by_whole_networks(self, obstacle: NotDecomposable) -> Proof:
        """Without terms nothing can be proved, but one whole network can still refute the lemma."""
        built: dict[Architecture, Witness] = {}

        def fails(architecture: Architecture) -> bool:
            built[architecture] = self._witness(self._family.measure(architecture, self._seed))
            return _contradicts_lemma(built[architecture])

        suspects = []
        if isinstance(self._problem, Mcc):  # no one network refutes a sum over cells
            if obstacle.architecture is not None:
                suspects.append(obstacle.architecture)
            suspects += self._audits
        failing = next(filter(fails, suspects), None)
        if failing is None:
            raise _undecided(obstacle, len(built)) from obstacle
        smallest = shrink(failing, fails)
        return self._proof(
            [built[smallest]],
            checked=len(built),
            higher_counts=False,
            sum_over_cells=None,
            interaction=None,
            rests_on=[f"Whole networks, since they cannot be taken apart: {obstacle}."],
            assumptions=[],
            cell_runs=0,
            patterns=0,
            most_cells_on_a_face=None,
            audited=0,
        )

    def _proof(self, examples: list[Witness], **evidence: Any) -> Proof:
        """The result. `evidence` holds the fields of `Proof` that depend on how it was reached."""
        return Proof(
            problem=str(self._problem),
            classes=self._problem.classes,
            r=self._problem.r,
            claim=_LEMMA_CLAIM if isinstance(self._problem, Mcc) else _SUM_CLAIM,
            proved=not examples,
            examples=examples,
            max_count=self._max_count,
            hidden=self._family.hidden,
            edited=self._family.edit is not None,
            seed=self._seed,
            **evidence,
        )


def _contradicts_lemma(witness: Witness) -> bool:
    """Whether the probes or the polygons of a network on Mcc differ from the formula."""
    assert witness.formula is not None
    if witness.network_score is not None and witness.network_score != witness.formula_score:
        return True
    return witness.polygons is not None and abs(witness.polygons - witness.formula) > TOLERANCE


def _undecided(obstacle: NotDecomposable, networks_built: int) -> InputError:
    """The error for a claim that was neither proved nor refuted."""
    cause = str(obstacle)
    if obstacle.architecture is not None:
        cause += f", as in {abbreviate(obstacle.architecture)}"
    sentences = [f"these networks cannot be checked cell by cell: {cause}"]
    if networks_built > 0:
        sentences.append(f"None of {networks_built:,} whole networks refutes the lemma")
    sentences.append("Measure them one by one, with evaluate")
    return InputError(". ".join(sentences))
