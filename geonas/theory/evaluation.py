"""One network's three measurements, beside the formula."""

from dataclasses import dataclass
from typing import Literal

from geonas.measure.polygons import Polygons, measure_polygons
from geonas.measure.probes import Probes, measure_probes
from geonas.measure.samples import Samples, measure_samples
from geonas.network.classifier import Network
from geonas.problem.architecture import Architecture
from geonas.problem.formula import Lemma, lemma

TOLERANCE = 1e-12
"""Exact accuracies that differ by more than this disagree."""

_SAMPLE_CONFIDENCE = 1 - 1e-9  # so that chance alone never fails a check


@dataclass(frozen=True)
class Evaluation:
    """The formula and the measurements. `network` holds the probes, or None off the bisectors.

    Attributes:
        consistent: whether the measurements agree with each other.
        formula: Lemma 3.2, or None on a problem that it does not describe.
        versus_formula: how the polygons compare with the formula, if there is one.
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
    versus_formula: Literal["below", "equal", "above"] | None

    @property
    def agree(self) -> bool:
        """Whether the measurements agree: with each other, and under "paper" with the formula."""
        differs = self.placement == "paper" and self.versus_formula in ("below", "above")
        return self.consistent and not differs

    @property
    def passed(self) -> bool:
        """Whether they agree, and a fitted placement is not below the formula."""
        fitted = self.placement in ("best", "trained")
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
) -> Evaluation:
    """Measure a network by probes, polygons and samples, and hold them against Lemma 3.2.

    >>> from geonas import build_network
    >>> result = evaluate(build_network("{(0,3,0),(1,3,0)}", r=2), seed=1)
    >>> print(result.network.score, round(result.polygons.accuracy, 6), result.agree)
    (10, 8) 0.825822 True
    """
    sampled = measure_samples(network, samples, stratified=stratified, seed=seed)
    return compare(network, measure_polygons(network), sampled)


def compare(network: Network, polygons: Polygons, samples: Samples) -> Evaluation:
    """Probe a network, and judge that together with its polygons and samples."""
    problem, architecture = network.problem, network.architecture
    formula = lemma(architecture, problem.r) if problem.has_formula else None
    low, high = samples.interval(_SAMPLE_CONFIDENCE)
    consistent = low - TOLERANCE <= polygons.accuracy <= high + TOLERANCE
    tolerance = TOLERANCE
    probes = measure_probes(network) if network.on_bisectors else None
    if probes is not None:
        if abs(polygons.accuracy - probes.accuracy) > tolerance:
            # Angles that are a few roundings off their bisectors do lose that much area.
            tolerance += float(network.offsets().sum())
        consistent &= abs(polygons.accuracy - probes.accuracy) <= tolerance
        # A segment can be smaller than any tolerance, so the pairs must be equal as well.
        consistent &= polygons.score == probes.score and samples.score in (None, probes.score)
    versus: Literal["below", "equal", "above"] | None = None
    if formula is not None:
        gap = polygons.accuracy - formula.accuracy
        if probes is not None and abs(gap) <= tolerance:
            gap = (polygons.score > formula.score) - (polygons.score < formula.score)
        versus = "equal" if abs(gap) <= tolerance else "above" if gap > 0 else "below"
    return Evaluation(
        architecture,
        problem.classes,
        problem.r,
        network.placement,
        formula,
        probes,
        polygons,
        samples,
        consistent,
        versus,
    )
