"""A screen's p-values against exact permutation laws and simulation."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

import mwmc
from benchmarks.screen_level import KINDS, shares_of_levels
from mwmc._core.nulls import large_deviations
from mwmc._core.screening import crosstabs


def exact_levels(sizes, ones, nominal=False):
    """Every table of a column with these group sizes and a binary one: p, and its true level."""
    n, groups = sum(sizes), np.repeat(np.arange(len(sizes)), sizes)
    ranges = [range(min(size, ones) + 1) for size in sizes[1:]]
    tables = [(ones - sum(t), *t) for t in product(*ranges) if 0 <= ones - sum(t) <= sizes[0]]
    place = np.arange(n) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    columns = place[:, None] < np.array(tables).T[groups]
    target = pl.Series(groups).cast(pl.String).cast(pl.Categorical) if nominal else groups
    found = mwmc.screen(columns, target=target)
    chances = stats.multivariate_hypergeom.pmf(tables, sizes, ones)[found["x"].cast(pl.Int64)]
    p = found["pvalue"].to_numpy()
    return p, np.cumsum(chances)[np.searchsorted(p, p * (1 + 1e-9), side="right") - 1]


@pytest.mark.parametrize(
    ("sizes", "ones", "nominal"),
    [
        ((995, 5), 5, False),
        ((980, 20), 40, False),
        ((900, 100), 500, False),
        ((100, 100), 100, False),
        ((15, 15), 15, False),
        ((900, 60, 40), 30, False),
        ((40, 920, 40), 20, False),
        ((20, 20, 20), 30, False),
        ((900, 90, 10), 30, True),
        ((20, 20, 20), 30, True),
        ((200, 30, 10, 3), 12, True),
    ],
)
def test_no_table_is_less_rare_than_its_pvalue_says(sizes, ones, nominal):
    p, level = exact_levels(sizes, ones, nominal)
    assert p.min() < 1e-6
    assert np.all(level[p > 1e-30] <= 1.05 * p[p > 1e-30])


def test_two_binary_columns_lose_little_against_the_exact_test():
    p, level = exact_levels((700, 300), 200)
    assert np.all(level[p > 1e-12] > p[p > 1e-12] / 4)


@pytest.mark.parametrize("n", [15, 200])
@pytest.mark.parametrize("kind", KINDS)
def test_independent_columns_reach_small_pvalues_no_more_often_than_they_should(kind, n):
    columns = 60 if "40" in kind else 150
    levels = np.array([0.5, 0.05, 0.005, 0.0005])
    expected = levels * columns * (columns - 1) / 2
    shares = shares_of_levels(KINDS[kind], n, columns, levels, np.random.default_rng(n))
    assert np.all(shares * expected / levels <= expected + 3.5 * np.sqrt(expected))


def test_the_level_of_continuous_columns_is_mostly_used():
    levels = np.array([0.05, 0.005])
    shares = shares_of_levels(KINDS["continuous"], 300, 250, levels, np.random.default_rng(0))
    assert np.all(shares > 0.6 * levels)


def test_the_rows_that_are_missing_may_depend_on_the_values():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    others = rng.lognormal(size=(2000, 300))
    others[x < 1] = np.nan  # only the top sixth of x is ever seen with them
    p = mwmc.screen(others, target=x)["pvalue"]
    assert (p < 0.05).mean() < 0.08
    assert p.min() > 1e-4


def test_one_coincidence_of_sparse_columns_is_little_evidence_given_confounders():
    rng = np.random.default_rng(0)
    x, others = np.zeros(1000), np.zeros((1000, 60))
    x[:5], others[4:9] = rng.normal(size=5), rng.normal(size=(5, 60))
    # One such coincidence has a chance of 1 in 40, and none can be rarer than 1 in 1000.
    assert mwmc.screen(others, target=x, given=rng.normal(size=1000))["pvalue"].min() > 1e-3


@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")  # SLSQP before SciPy 1.16
def test_information_is_the_least_that_reaches_the_correlation():
    rng = np.random.default_rng(0)
    (a, b), (p, q) = np.sort(rng.normal(size=(2, 4))), rng.dirichlet([3] * 4, 2)
    a, b = ((v - v @ w) / np.sqrt(v**2 @ w - (v @ w) ** 2) for v, w in ((a, p), (b, q)))
    free = np.outer(p, q)

    def gaps(cells):
        law = cells.reshape(4, 4)
        return [*law.sum(axis=1) - p, *(law.sum(axis=0) - q)[1:], a @ law @ b - 0.5]

    slow = optimize.minimize(
        lambda cells: cells @ np.log(cells / free.ravel()),
        free.ravel(),
        method="SLSQP",
        bounds=[(1e-12, 1)] * 16,
        constraints={"type": "eq", "fun": gaps},
        tol=1e-12,
    )
    fast = large_deviations.least_information(*(v[:, None] for v in (a, p, b, q)), np.array([0.5]))
    assert fast[0] == pytest.approx(slow.fun, rel=1e-5)


def test_four_points_keep_the_extremes_and_five_moments():
    rng = np.random.default_rng(0)
    values, shares = rng.lognormal(size=(32, 1)), rng.dirichlet(np.ones(32))[:, None]
    points, weights, _ = large_deviations.lobatto_rule(values, shares)
    scores = values - np.sum(values * shares)
    scores /= np.sqrt(np.sum(scores**2 * shares))
    np.testing.assert_allclose(points[[0, -1], 0], [scores.min(), scores.max()])
    for power in range(6):
        assert np.sum(weights * points**power) == pytest.approx(
            np.sum(shares * scores**power), abs=1e-8
        )


@pytest.mark.parametrize(("row", "column", "n"), [(1, 9, 30), (12, 40, 300), (400, 900, 5000)])
def test_the_mean_of_a_cell_of_g_is_the_hypergeometric_one(row, column, n):
    x = np.arange(1, row + 1)
    slow = stats.hypergeom.pmf(x, n, row, column) @ (x * np.log(x))
    fast = crosstabs.expected_x_log_x(*np.array([[row], [column], [n]], dtype=float))
    assert fast[0] == pytest.approx(slow, abs=5e-3)


def test_the_chi_squared_tail_goes_on_where_it_underflows():
    values = np.linspace(1300, 1600, 31)
    np.testing.assert_allclose(
        large_deviations.log_chi2_tail(values, np.array(1.0)),
        large_deviations.log_normal_tails(values),
        atol=1e-2,
    )
