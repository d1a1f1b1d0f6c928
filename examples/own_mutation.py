"""A mutation of one's own, swept beside the paper's."""

from random import Random

import geonas


def only_add(architecture: geonas.Architecture, rng: Random) -> list[list[int]]:
    """Add a block of a random type to a random cell. `rng` is the run's own stream."""
    cells = [list(cell) for cell in architecture]
    rng.choice(cells)[rng.randrange(3)] += 1
    return cells


algorithms = [
    geonas.Algorithm(evaluator="formula"),
    geonas.Algorithm(evaluator="formula", mutation=only_add),
]
report = geonas.sweep(geonas.Mcc(6, 3), algorithms, "own-mutation.sqlite", runs=200, seed=1)
for setting in report.settings:
    print(f"{setting.label}: {setting.mean:.1f} generations")
(ratio,) = report.ratios
print(f"ratio {ratio.ratio:.2f}, 95% interval {ratio.low:.2f} to {ratio.high:.2f}")
