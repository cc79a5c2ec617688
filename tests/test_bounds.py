"""The paper's lemmas and theorems."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm

import mwmc
from mwmc import bounds
from mwmc._core.bases.wavelets import splines, wavelet_system
from tests import literal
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


def centred_wavelets(values, level, probabilities):
    """Every wavelet at these values, a row each, by the paper's formulas."""
    shifts = [(j, m) for j in range(level + 1) for m in range(-(2**j), 2**j + 1)]
    f = np.array([literal.mapping(values, j, m) for j, m in shifts])
    return f - (f @ probabilities)[:, None]


@settings(max_examples=15)
@given(
    arrays(float, (4, 4), elements=st.integers(0, 9), fill=st.nothing()),
    st.integers(0, 2),
    kappas,
    seeds,
)
def test_theorem_3(weights, level, kappa, seed):
    """Eq. 6 is above 1 until 1e7 rows, so the errors are held to a far smaller bound as well.

    The population is a table, whose coefficient is known. The coefficient's error is at most that
    of its worst correlation, and the delta method gives each one's standard error.
    """
    n, points, delta = 20_000, np.array([-1, -0.4, 0.1, 1]), 0.05
    weights = (weights + np.eye(4)).ravel()  # so that every sample has the whole range
    (x, y), p = (v.ravel() for v in np.meshgrid(points, points)), weights / weights.sum()
    f, g = (centred_wavelets(v, level, p) for v in (x, y))
    f, g = (h / np.sqrt(h**2 @ p + kappa)[:, None] for h in (f, g))
    r = (f * p) @ g.T
    influence = f[:, None] * g - r[..., None] * (f[:, None] ** 2 + g**2) / 2
    deviation = np.sqrt(np.max(influence**2 @ p - (influence @ p) ** 2))
    sharp = norm.isf(delta / 2 / r.size) * deviation / np.sqrt(n)
    assert sharp < min(0.04, bounds.estimation_error(n, level=level, kappa=kappa, delta=delta))

    samples = np.random.default_rng(seed).choice(16, (20, n), p=p)
    found = [mwmc.coefficient(x[rows], y[rows], level=level, kappa=kappa) for rows in samples]
    errors = np.array(found) - np.abs(r).max()
    assert np.mean(np.abs(errors) > sharp) <= delta
    assert abs(errors.mean()) < 0.5 * sharp


@settings(max_examples=15)
@given(pairs(20, 40), st.integers(0, 2), st.floats(0.001, 2), seeds)
def test_theorem_4(pair, level, kappa, seed):
    """Eq. 11 is 45 times too large or more, so the null must match that of plain shuffles too.

    The proof is Markov's inequality for the sum of the squared correlations, whose mean over all
    permutations is known exactly.
    """
    n, rng = len(pair[0]), np.random.default_rng(seed)
    null = mwmc.wit(*pair, level=level, kappa=kappa, n_resamples=2999, rng=seed).null_distribution
    f, g = (centred_wavelets(v, level, np.full(n, 1 / n)) for v in pair)
    f, g = (h / np.sqrt(np.sum(h * h, axis=1) + kappa * (n - 1))[:, None] for h in (f, g))
    orders = rng.permuted(np.tile(np.arange(n), (3000, 1)), axis=1)
    shuffled = np.abs(f[:, orders] @ g.T).max(axis=(0, 2))
    mean_square = np.sum(f * f) * np.sum(g * g) / (n - 1)
    for delta in (0.5, 0.1):
        low, high = np.quantile(shuffled, [0.95 - delta, 1.05 - delta])
        assert low - 1e-9 <= np.quantile(null, 1 - delta) <= high + 1e-9
        markov = np.sqrt(mean_square / delta)
        assert np.mean(null > markov + 1e-9) <= delta
        assert markov <= bounds.permutation_bound(n, level=level, kappa=kappa, delta=delta)


@given(st.integers(4, 10**12), st.integers(0, 8), kappas, st.floats(1e-6, 0.99))
def test_each_bound_is_where_its_tail_probability_is_delta(n, level, kappa, delta):
    """The two tails are the terms of Eq. 12, at half of the coefficient."""
    error = bounds.estimation_error(n, level=level, kappa=kappa, delta=delta)
    assert 4 * math.exp(2 * level + 3 - n * kappa**4 * (2 * error / 24) ** 2) == pytest.approx(
        delta
    )
    size = bounds.permutation_bound(n, level=level, kappa=kappa, delta=delta)
    assert 2 ** (2 * level + 9) / (n * kappa**2 * (2 * size) ** 2) == pytest.approx(delta)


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
