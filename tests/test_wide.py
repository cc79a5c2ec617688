"""Wide variables and long samples: tiles, and float32."""

import numpy as np
import pytest

import mwmc
from benchmarks.timing import peak_megabytes
from mwmc._core.bases.ranks import rank_bins
from mwmc._core.execution import Execution
from mwmc._core.nulls.permutation.lengths import Workload
from mwmc._core.omnibus import permuted, vectors
from mwmc._core.omnibus.tiled import Side, tiled_statistics
from mwmc._core.omnibus.variables import Binned, seldom_tied
from tests import literal
from tests.samples import around_the_orbit, dependent, recorded_components


@pytest.mark.parametrize(
    ("n", "widths", "stratified", "single"),
    [(101, (3, 12), False, False), (60, (1, 5), True, False), (211, (6, 6), False, True)],
)
def test_tiles_give_the_statistics_of_explicitly_permuted_samples(n, widths, stratified, single):
    rng = np.random.default_rng(0)
    x, y = ([Binned.of(rng.normal(size=n), False) for _ in range(width)] for width in widths)
    y.append(Binned.of(rng.integers(3, size=n), True))
    exchange = permuted.Exchange(np.arange(n) // 7 if stratified else None)
    maps = permuted._feature_maps(x, y, exchange.strata, rng, Execution())
    problem, components = permuted._problem(maps, n - 1)
    design, again = (
        exchange.design(np.zeros(n), Workload(9, 9, tiled=True), 131, np.random.default_rng(1))
        for _ in range(2)
    )
    of_x = Side.of(problem.x, [each.x for each in components], single)
    of_y = Side.of(problem.y, [each.y for each in components], single)
    found = tiled_statistics(of_x, of_y, n - 1, design, Execution(threads=2, chunk=20_000))
    f, g = problem.x.at(np.arange(n)), problem.y.at(np.arange(n))
    tables = np.stack([f[:, order] @ g.T for order in literal.permutations(again, n)], axis=-1)
    expected = problem.statistics([tables[subtable] for subtable in problem.subtables])
    tolerance = 2e-5 if single else 1e-10
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def test_wide_pvalues_over_the_groups_orbit_hold_every_level(monkeypatch):
    monkeypatch.setattr(vectors, "MOST_PAIRS_WITH_WAVELETS", 0)
    x, y = np.arange(20) % 3, np.random.default_rng(0).integers(2, size=(20, 70))
    results = around_the_orbit(
        permuted, lambda x: mwmc.independence_test(x, y, n_resamples=19, rng=0), x
    )
    pvalues = np.array([result.pvalue for result in results])
    assert all(np.mean(pvalues <= alpha) <= alpha for alpha in pvalues)


@pytest.mark.parametrize("link", [np.positive, np.square])
def test_one_pair_is_found_and_named_where_wavelets_are_not_permuted(link):
    x, y = np.random.default_rng(0).normal(size=(2, 200, 130))
    y[:, 40] += link(x[:, 7])
    result = mwmc.independence_test(x, y, n_resamples=99, rng=0)
    assert result.pvalue == 0.01
    assert result.regions.select("x", "y").row(0) == ("x[7]", "y[40]")


def test_wavelets_as_features_give_what_their_matrix_does(monkeypatch):
    x, y = np.random.default_rng(0).normal(size=(2, 80, 4))
    x = {"x": x, "g": np.array(list("abcd"))[np.arange(80) % 4]}
    expected = recorded_components(monkeypatch, x, y, rng=0).copy()
    monkeypatch.setattr(vectors, "MOST_COLUMNS_IN_ONE_MATRIX", 0)
    assert recorded_components(monkeypatch, x, y, rng=0) == pytest.approx(expected)


def test_the_tail_of_many_products_takes_little_memory():
    x = np.random.default_rng(0).normal(size=(100, 100))
    result = mwmc.independence_test(x, x[:, 0] * x[:, 1], n_resamples=199, rng=0)
    assert peak_megabytes(lambda: result.tail_pvalue) < 100
    assert result.tail_pvalue < 1e-6


def test_float32_hardly_moves_the_null_of_a_long_sample(monkeypatch):
    x, y = dependent(5000, 0.02)
    double = mwmc.independence_test(x, y, rng=0)
    monkeypatch.setattr(permuted, "FEWEST_ROWS_IN_FLOAT32", 0)
    single = mwmc.independence_test(x, y, rng=0)
    assert single.pvalue == double.pvalue
    assert 0 < abs(single.coefficient - double.coefficient) < 1e-7
    np.testing.assert_allclose(single.null_distribution, double.null_distribution, atol=0.02)


def test_tied_columns_stay_in_float64():
    values = np.random.default_rng(0).normal(size=500)
    assert seldom_tied([Binned.of(values, False)])
    assert not seldom_tied([Binned.of(values, False), Binned.of(values.clip(0), False)])


@pytest.mark.parametrize("distinct", [1, 2, 3, 1000, 10**6])
def test_bisection_finds_each_values_bin(distinct):
    values = np.random.default_rng(0).integers(distinct, size=40_000)
    bins = rank_bins(values)
    assert (bins.codes == np.searchsorted(bins.lowest, values, side="right") - 1).all()
