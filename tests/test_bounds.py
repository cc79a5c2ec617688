"""The paper's lemmas and theorems."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mwmc
from mwmc import bounds
from mwmc._core.bases.wavelets import splines, wavelet_system
from tests.samples import pairs, seeds

kappas = st.floats(0.001, 0.099)


@given(pairs(4, 7), st.sampled_from(["linear", "haar", "cubic"]))
def test_lemmas_2_and_3_by_enumeration(pair, wavelet):
    n, weights = len(pair[0]), wavelet_system(wavelet, 2).weights
    f, g = (weights @ splines(np.tanh(v), wavelet, 2) for v in pair)
    orders = np.array(list(itertools.permutations(range(n))))
    covariances = f[:, orders] @ (g.T - g.mean(axis=1)) / (n - 1)
    assert np.abs(covariances.mean(axis=1)).max() < 1e-12
    assert covariances.var(axis=1).max() <= 3 / n


@settings(max_examples=15)
@given(kappas, st.integers(0, 2), seeds)
def test_theorem_3(kappa, level, seed):
    """The population is a fair coin and its copy. Only near 1e8 rows does Eq. 6 say anything, so
    the sample is a count of heads, and the package's coefficient checks the count's formula."""

    def of_share(heads, n):
        variance = heads * (1 - heads) * n / (n - 1)
        return variance / (variance + kappa)

    coins = np.repeat([0, 1], [30, 20])
    assert mwmc.coefficient(coins, coins, level=level, kappa=kappa) == pytest.approx(
        of_share(0.4, 50)
    )
    n = math.ceil(1e6 / kappa**4) if kappa > 0.01 else 10**18
    bound = bounds.estimation_error(n, level=level, kappa=kappa)
    errors = of_share(np.random.default_rng(seed).binomial(n, 0.5, 200) / n, n) - of_share(0.5, n)
    assert bound < 0.1
    assert np.mean(np.abs(errors) > bound) <= 0.05


@settings(max_examples=5)
@given(st.floats(0.5, 2), seeds)
def test_theorem_4(kappa, seed):
    x = np.random.default_rng(seed).integers(2, size=50_000)
    result = mwmc.wit(x, x, level=0, kappa=kappa, rng=seed)
    bound = bounds.permutation_bound(len(x), level=0, kappa=kappa, delta=0.5)
    assert bound < result.statistic  # so an unpermuted sample would fail
    assert np.mean(result.null_distribution > bound) <= 0.5


def test_values_worked_by_hand():
    assert bounds.required_level(0.1, kappa=0.05, lipschitz=1) == 13  # log2(2600) = 11.3
    constant = 144 * (math.log(80) + 7) / 0.05**4
    assert bounds.estimation_error(100, level=2, kappa=0.05) == pytest.approx(constant**0.5 / 10)
    assert bounds.permutation_bound(400, level=2, kappa=0.1, delta=0.5) == pytest.approx(32)
    miss = bounds.type_ii_error(10**10, coefficient=0.5, level=1, kappa=0.05, n_resamples=100)
    assert miss == pytest.approx(0.032768 + 4 * math.exp(5 - 15625 / 576))


@given(st.floats(0.01, 0.5), kappas, st.floats(0, 50))
def test_corollary_1_is_where_theorem_3_reaches_epsilon(epsilon, kappa, lipschitz):
    level = bounds.required_level(epsilon, kappa=kappa, lipschitz=lipschitz)
    n = bounds.required_sample_size(epsilon, kappa=kappa, lipschitz=lipschitz)
    assert bounds.estimation_error(n, level=level, kappa=kappa) == pytest.approx(epsilon, rel=1e-6)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: bounds.estimation_error(100, level=2, kappa=0.1), "kappa"),
        (lambda: bounds.estimation_error(100, level=2, kappa=0.05, delta=1), "delta"),
        (lambda: bounds.permutation_bound(3, level=2, kappa=0.05), "n must"),
        (lambda: bounds.required_level(0.1, kappa=0, lipschitz=1), "kappa"),
        (
            lambda: bounds.type_ii_error(9, coefficient=1, level=1, kappa=0.05, n_resamples=9),
            "n_res",
        ),
    ],
)
def test_the_theorems_conditions_are_checked(call, name):
    with pytest.raises(ValueError, match=name):
        call()
