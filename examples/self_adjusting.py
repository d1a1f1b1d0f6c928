"""A mutation of one's own at compiled speed: bit-wise, with a rate that adjusts itself."""

import geonas


@geonas.mutation
def self_adjusting(x, rng, grow=1.5):
    """Raise the rate after a success, and lower it after a failure: the one-fifth rule."""
    rate = x.memory[0] * (grow if x.improved else grow**-0.25)
    x.memory[0] = rate = min(max(rate, 1.0), x.cells)  # the memory lasts one run, and starts at 0
    for _ in range(1 + rng.binomial(x.cells - 1, rate / x.cells)):
        x.operate(rng.randrange(x.cells), rng)


algorithms = [geonas.Algorithm(evaluator="formula")] + [
    geonas.Algorithm(evaluator="formula", mutation=self_adjusting(grow=grow))
    for grow in (1.1, 1.5, 3.0)
]
report = geonas.sweep(geonas.Mcc(20, 10), algorithms, "self-adjusting.sqlite", runs=2000, seed=1)
for setting in report.settings:
    print(
        f"{setting.label}: {setting.mean:.0f} generations ({setting.low:.0f} to {setting.high:.0f})"
    )
