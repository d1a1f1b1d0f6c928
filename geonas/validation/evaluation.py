"""One network's three measurements, beside the formula."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import torch

from geonas.base.checks import seed_or_draw
from geonas.base.workers import Progress
from geonas.measure.piece_probes import probe_pieces
from geonas.measure.polygons import UNSPLIT_ANGLE, Polygons, measure_weights, splits_faces
from geonas.measure.probes import Probes, measure_probes
from geonas.measure.samples import Samples, check_count, measure_samples, sample_count
from geonas.network.classifier import Network, problem_of
from geonas.network.hooks import check_hooks
from geonas.placements.base import PLACEMENTS
from geonas.problem.architecture import Architecture
from geonas.problem.disk import no_areas
from geonas.problem.formula import Lemma, lemma

Versus: TypeAlias = Literal["below", "equal", "above"]

TOLERANCE = 1e-12
"""Exact accuracies that differ by more than this disagree."""

_SAMPLE_CONFIDENCE = 1 - 1e-9  # so that chance alone never fails a check


@dataclass(frozen=True)
class Evaluation:
    """The measurements of one network, and the formula.

    Attributes:
        architecture: the blocks that the network has.
        classes: M.
        r: the problem's r.
        placement: the network's, or "custom" if an edit has made a block split a face.
        formula: Lemma 3.2, or None on a problem that it does not describe.
        network: the probes. They are None where one point cannot judge a face: off the bisectors,
            after an edit that splits a face, and if a segment is only a few roundings deep.
        polygons: the exact regions and areas.
        samples: the sampled accuracy.
        consistent: whether the measurements agree with each other.
        versus_formula: how the polygons compare with the formula, if there is one.
        tolerance: the difference in accuracy that was put down to rounding. It is 1e-12 in float64.
        piece_probes: for free weights, which split faces or have none: the exact accuracy with one
            point sent through the network for each piece of `polygons`. Otherwise None.
    """

    architecture: Architecture
    classes: int
    r: int
    placement: str
    formula: Lemma | None
    network: Probes | None
    polygons: Polygons
    samples: Samples
    consistent: bool
    versus_formula: Versus | None
    tolerance: float = TOLERANCE
    piece_probes: float | None = None

    @property
    def agree(self) -> bool:
        """Whether the measurements agree: with each other, and under "paper" with any formula."""
        by_rule = any(part.by_rule for part in PLACEMENTS if part.name == self.placement)
        return self.consistent and not (by_rule and self.versus_formula in ("below", "above"))

    @property
    def passed(self) -> bool:
        """Whether they agree, and a fitted placement is not below the formula."""
        fitted = any(part.fitted for part in PLACEMENTS if part.name == self.placement)
        return self.agree and not (fitted and self.versus_formula == "below")

    @property
    def gap(self) -> float | None:
        """The accuracy by polygons, less the formula's, if there is one."""
        return None if self.formula is None else self.polygons.accuracy - self.formula.accuracy


def evaluate(
    network: Network,
    *,
    samples: int | None = None,
    stratified: bool = True,
    seed: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure a network by probes, polygons and samples, and hold them against Lemma 3.2.

    Args:
        network: in any precision, on any problem but `Points`, which have `measure_points`.
        samples: how many points to draw; by default 100,000, or two in each face if that is more.
        stratified: whether to sample face by face, or on shapes tile by tile, and not uniformly.
        seed: for the samples. Without one, a seed is drawn.
        progress: called with the points forwarded so far and the points in all.

    Returns:
        The measurements, and whether they agree.

    >>> from geonas import build_network
    >>> result = evaluate(build_network("{(0,3,0),(1,3,0)}", r=2), seed=1)
    >>> print(result.network.score, round(result.polygons.accuracy, 6), result.agree)
    (10, 8) 0.825822 True
    """
    problem = problem_of(network)
    if not problem.has_areas:
        raise no_areas(problem, "evaluate", "Use measure_points")
    seed = seed_or_draw(seed)
    drawn = sample_count(problem, check_count(samples), stratified)
    (polygons,) = measure_weights([network])  # first, as it is quick and may refuse
    total = drawn + (len(polygons.areas) if network.is_free else 2 * problem.n)

    def after(done: int) -> Progress | None:
        return None if progress is None else lambda more, _: progress(done + more, total)

    sampled = measure_samples(network, samples, stratified=stratified, seed=seed, progress=after(0))
    result = compare(network, polygons, sampled, after(drawn))
    if result.consistent:  # the samples may have missed what a hook changes
        check_hooks(network, "evaluate", "measure_samples runs any hook")
    return result


def compare(
    network: Network, polygons: Polygons, samples: Samples, progress: Progress | None = None
) -> Evaluation:
    """Probe a network, and judge that together with its polygons and samples."""
    problem = network.problem
    architecture = network.architecture
    step_neurons = sum(a + 2 * b + 3 * c for a, b, c in architecture)
    eps = torch.finfo(network.dtype).eps
    is_coarse = eps > torch.finfo(torch.float64).eps
    tolerance = TOLERANCE
    if is_coarse:
        # Rounding moves a neuron's line, and the points beside it, over under 2·eps of the disk.
        tolerance += 2 * eps * step_neurons
    low, high = samples.interval(_SAMPLE_CONFIDENCE)
    consistent = low - tolerance <= polygons.accuracy <= high + tolerance

    edited = any(group.is_edited() for _, group in network.groups())
    reshaped = edited and (network.is_free or splits_faces(network))
    probes = piece_probes = None
    if network.is_free:
        piece_probes = probe_pieces(network, polygons, progress)
        consistent &= abs(polygons.accuracy - piece_probes) <= tolerance
    elif network.on_bisectors and not reshaped and 1 - problem.chord_distance > 16 * eps:
        probes = measure_probes(network, progress=progress)
        if abs(polygons.accuracy - probes.accuracy) > tolerance:
            # Edges that are a hair off their rays, too little to count as a split, lose that area.
            tolerance += float(network.offsets().sum())
            if edited:
                tolerance += UNSPLIT_ANGLE * step_neurons
        consistent &= abs(polygons.accuracy - probes.accuracy) <= tolerance
        # A segment can be smaller than any tolerance, so the pairs must be equal as well.
        consistent &= polygons.score == probes.score
        consistent &= is_coarse or samples.score in (None, probes.score)

    formula = lemma(architecture, problem.r) if problem.has_formula else None
    versus = None if formula is None else _versus(formula, polygons, tolerance, probes is not None)
    return Evaluation(
        architecture=architecture,
        classes=problem.classes,
        r=problem.r,
        placement="custom" if reshaped else network.placement,
        formula=formula,
        network=probes,
        polygons=polygons,
        samples=samples,
        consistent=consistent,
        versus_formula=versus,
        tolerance=tolerance,
        piece_probes=piece_probes,
    )


def _versus(formula: Lemma, polygons: Polygons, tolerance: float, whole_faces: bool) -> Versus:
    """How the polygons compare with the formula. With whole faces, the scores settle a near tie."""
    gap = polygons.accuracy - formula.accuracy
    if abs(gap) > tolerance:
        return "above" if gap > 0 else "below"
    if not whole_faces or polygons.score == formula.score:
        return "equal"
    return "above" if polygons.score > formula.score else "below"
