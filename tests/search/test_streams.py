"""The laws of `Rng` at their limits, and the draws that stored runs depend on."""

import pytest
from scipy import stats

from geonas import InputError
from geonas.streams.rng import Rng


@pytest.mark.parametrize("beta", [0, 0.5])
def test_a_power_law_holds_at_its_limit(beta):
    """So far out its distribution function is (k / n)^(1 − β), and odd k are as likely as even."""
    rng = Rng([5])
    drawn = [rng.power_law(beta, 10**12) for _ in range(5000)]
    assert stats.kstest([(k / 1e12) ** (1 - beta) for k in drawn], "uniform").pvalue > 1e-3
    assert stats.binomtest(sum(k % 2 for k in drawn), len(drawn)).pvalue > 1e-3


@pytest.mark.parametrize("n", [10**12 + 1, 2**53 - 1])
def test_a_larger_n_is_refused(n):
    with pytest.raises(InputError, match=r"power_law needs .*10\^12"):
        Rng([5]).power_law(0, n)
    with pytest.raises(InputError, match=r"binomial needs .*10\^12"):
        Rng([5]).binomial(n, 0.5)


def test_the_draws_are_those_of_version_1_1():
    rng = Rng([5])
    sums = [
        sum(getattr(rng, law)(*arguments) for _ in range(200))
        for law, *arguments in [
            ("poisson", 600),
            ("binomial", 20, 0.9),
            ("binomial", 60, 0.3),
            ("binomial", 10**12, 0.4),
            ("power_law", 1, 50),
            ("power_law", 1.5, 10**12),
        ]
    ]
    assert sums == [119909, 3606, 3616, 79999988088275, 2389, 1755093]
