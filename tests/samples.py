"""Hypothesis strategies and helpers that several test modules share."""

import array_api_strict
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mwmc
from mwmc._core.omnibus import permuted
from tests import literal

MARGINS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "cauchy": lambda rng, n: rng.standard_cauchy(n),
    "poisson": lambda rng, n: 1.0 * rng.poisson(1.5, n),
    "binary": lambda rng, n: 1.0 * (rng.random(n) < 0.3),
    "mostly zeros": lambda rng, n: (rng.random(n) < 0.15) * rng.exponential(size=n),
}

seeds = st.integers(0, 2**32 - 1)


# Values that a change of units keeps apart: ties, mostly zeros, a fine grid, and outliers.
VALUES = [
    st.integers(0, 1),
    st.integers(-3, 3),
    st.sampled_from([0, 0, 0, 0, 0, -0.0, 0.5, 7]),
    st.integers(-200, 200).map(lambda k: k / 64),
    st.integers(-50, 50) | st.sampled_from([-2000, 1000]),
]
# The ends of float64, and neighbouring floats.
EXTREME_VALUES = [
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from([0, 5e-324, 1e-323, -5e-324, 1e-300]),
    st.sampled_from([np.finfo(float).min, -1e308, 0, 1e308, np.finfo(float).max]),
    st.integers(0, 4).map(lambda k: 1 + k * 2.0**-52),
]


def columns(n, extreme=False):
    """n values of one kind, each drawn by Hypothesis, which can then shrink them."""
    kinds = st.sampled_from(VALUES + EXTREME_VALUES if extreme else VALUES)
    return kinds.flatmap(lambda values: arrays(float, n, elements=values, fill=st.nothing()))


def row_orders(n):
    return st.permutations(range(n)).map(np.array)


@st.composite
def pairs(draw, smallest=4, largest=60, extreme=False):
    """Two columns, of which the second is unrelated to the first, or follows it in most rows."""
    n = draw(st.integers(smallest, largest))
    x, y = draw(columns(n, extreme)), draw(columns(n, extreme))
    if draw(st.booleans()):
        y = np.where(np.arange(n) % 4, x, y)
    return x, y


def dependent(n, strength=0.3, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, n))
    return x, strength * x**2 + noise


def around_the_orbit(module, test, x):
    """`test` of each shift of 20 rows along the one whole cycle that 19 resamples make."""
    plan, generators, results = module.free_design, [], []

    def recorded(*arguments):
        design = plan(*arguments)
        assert (design.rounds, design.per_round) == (1, 20)
        generators.append(literal.permutations(design, 20)[1])
        return design

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "free_design", recorded)
        for _ in range(20):
            results.append(test(x))
            x = x[generators[0]]
    return results


def recorded_components(monkeypatch, x, y, **options):
    """The sample's value of each statistic of the omnibus test, by its two transforms."""
    build, found = permuted._problem, {}

    def recorded(*arguments):
        problem, components = build(*arguments)
        f, g = (features.at(np.arange(features.n)) for features in (problem.x, problem.y))
        values = problem.statistics([(f[a] @ g[b].T)[:, :, None] for a, b in problem.subtables])
        for each, value in zip(components, values[:, 0], strict=True):
            found[each.component.x, each.component.y] = value
        return problem, components

    monkeypatch.setattr(permuted, "_problem", recorded)
    monkeypatch.setattr(permuted, "swapped", lambda *_: False)
    mwmc.independence_test(x, y, n_resamples=1, **options)
    return found


def on_strict_device(values):
    """NumPy refuses to convert these, and arrays on the default device do not mix with them."""
    return array_api_strict.asarray(values, device=array_api_strict.Device("device1"))


def gpu_or_skip(values):
    """On the last GPU, which is not the current one if there are several."""
    cupy = pytest.importorskip("cupy", reason="no GPU")
    if not cupy.cuda.is_available():
        pytest.skip("no GPU")
    with cupy.cuda.Device(cupy.cuda.runtime.getDeviceCount() - 1):
        return cupy.asarray(values)


def assert_level(pvalues, alpha=0.05):
    """No more rejections than 3 standard errors above alpha."""
    assert np.mean(np.array(pvalues) <= alpha) <= alpha + 3 * np.sqrt(alpha / len(pvalues))
