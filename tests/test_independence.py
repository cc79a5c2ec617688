"""`independence_test` on numbers, categories, vectors, strata, series and confounders."""

import pickle
from datetime import datetime
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from scipy.stats import chi2_contingency, kruskal, rankdata

import mwmc
from benchmarks.scenarios import SHAPES, VECTORS
from mwmc import independence_test as run
from mwmc._core.bases.ties import tied
from mwmc._core.components import Component, Transform
from mwmc._core.omnibus import permuted
from tests import literal
from tests.samples import (
    around_the_orbit,
    assert_level,
    dependent,
    pairs,
    recorded_components,
    seeds,
)


def rate(draw, replicates=20, **options):
    rng = np.random.default_rng(0)
    return np.mean([run(*draw(rng), rng=rng, **options).pvalue <= 0.05 for _ in range(replicates)])


def test_the_statistics_are_their_slow_formulas(monkeypatch):
    x, y = dependent(150)
    u, v = (np.interp(rankdata(values), [1, 150], [-1, 1]) for values in (x, y))

    def orthonormal(*functions):
        return np.linalg.qr(np.column_stack([np.ones(150), *functions]))[0][:, 1:]

    def nested(t):
        hats = (literal.phi(k * t - m, "linear") for k in (2, 4) for m in range(1 - k, k, 2))
        return orthonormal(t, np.abs(t), *hats)

    def wave(k):
        knots = np.linspace(-1, 1, 33)
        parts = (np.interp(u, knots, f(k * np.pi * knots / 2)) for f in (np.cos, np.sin))
        return 149 * sum(np.corrcoef(part, v)[0, 1] ** 2 for part in parts) - 2 * np.log(k)

    found, order = recorded_components(monkeypatch, x, y), np.arange(1, 9)
    smooth = 149 * np.sum((nested(u).T @ nested(v)) ** 2 / np.outer(order, order))
    parabolas = orthonormal(x, x**2)[:, 1] @ orthonormal(y, y**2)[:, 1]
    assert found[Transform.SMOOTH, Transform.SMOOTH] == pytest.approx(smooth, rel=1e-9)
    assert found[Transform.PARABOLA, Transform.PARABOLA] == pytest.approx(
        149 * parabolas**2, rel=1e-9
    )
    assert found[Transform.CURVES, Transform.LINE] == pytest.approx(
        max(map(wave, range(2, 25))), rel=1e-9
    )


def test_categories_give_chi_squared_and_kruskal_and_wallis(monkeypatch):
    rng = np.random.default_rng(0)
    a, b = rng.choice(list("abc"), 90), rng.choice(list("uvwx"), 90)
    counts = [[np.sum((a == i) & (b == j)) for i in "abc"] for j in "uvwx"]
    chi2 = chi2_contingency(counts).statistic
    assert recorded_components(monkeypatch, a, b)[
        Transform.TREND, Transform.TREND
    ] == pytest.approx(chi2 * 89 / 90)
    y = rng.normal(size=90)
    kruskal_wallis = kruskal(*(y[a == i] for i in "abc")).statistic
    table = [(Component("", k, k), 1) for k in (Transform.LINE, Transform.WAVELETS)]
    monkeypatch.setattr(permuted, "weighted_components", lambda _: table)
    assert recorded_components(monkeypatch, a, y)[Transform.LINE, Transform.LINE] == pytest.approx(
        kruskal_wallis
    )


@given(pairs(extreme=True))
def test_the_effect_size_is_the_rank_scaled_coefficient(pair):
    pair = list(map(tied, pair))  # neighbouring floats are read as equal
    result = run(*pair, n_resamples=1)
    expected = literal.level_coefficients(*pair, scaling="rank")
    np.testing.assert_allclose(result.level_coefficients, expected, atol=1e-8)
    assert result.coefficient == pytest.approx(expected.max(), abs=1e-8)


def test_binning_a_long_sample_hardly_moves_the_effect_size():
    x, y = dependent(50_000)
    assert run(x, y).coefficient == pytest.approx(mwmc.coefficient(x, y, scaling="rank"), abs=1e-4)


@settings(max_examples=8)
@given(pairs(20, 20, extreme=True), seeds)
def test_pvalues_over_the_groups_orbit_hold_every_level(pair, seed):
    x, y = pair
    results = around_the_orbit(permuted, lambda x: run(x, y, n_resamples=19, rng=seed), x)
    pvalues = np.array([result.pvalue for result in results])
    for alpha in pvalues:
        assert np.mean(pvalues <= alpha) <= alpha
    assert sum(len(result.regions) > 0 for result in results) <= 1


@pytest.mark.parametrize("name", ["cross", "seasons", "subgroup", "clusters"])
def test_shapes_are_found(name):
    assert rate(SHAPES[name]) >= 0.6


@pytest.mark.parametrize("name", ["XOR of 2 in 20", "XOR of 3 in 4", "rotated circle"])
def test_dependence_that_no_pair_of_columns_shows_is_found(name):
    assert rate(VECTORS[name]) >= 0.6


def mixed(rng, n=90):
    return {"a": rng.choice(list("pqr"), n), "b": rng.normal(size=n), "c": rng.random(n) < 0.3}


def test_the_level_holds_for_mixed_vectors():
    rng = np.random.default_rng(0)
    assert_level([run(mixed(rng), mixed(rng), n_resamples=39, rng=rng).pvalue for _ in range(200)])


def test_categories_interact():
    a, b = np.random.default_rng(0).integers(3, size=(2, 200))
    names = np.array(list("pqr"))
    assert run({"a": names[a], "b": names[b]}, names[(a + b) % 3], rng=0).pvalue == 0.001


def test_a_hundred_columns_a_side():
    x, y = np.random.default_rng(0).normal(size=(2, 300, 100))
    y[:, 40] += x[:, 7] ** 2
    result = run(x, y, n_resamples=99, rng=0)
    assert result.pvalue <= 0.02
    assert result.regions.select("x", "y").row(0) == ("x[7]", "y[40]")


def test_names_and_the_order_of_columns_and_variables_change_nothing():
    rng = np.random.default_rng(0)
    x, y, groups = mixed(rng), mixed(rng), rng.integers(3, size=90)
    renamed = {"c": x["c"], "b": x["b"], "a": [{"p": "z", "q": "", "r": "="}[v] for v in x["a"]]}
    for first, second in (({}, {}), ({"strata": groups}, {"strata": (7 - groups).astype(str)})):
        expected, result = run(x, y, rng=1, **first), run(y, renamed, rng=1, **second)
        np.testing.assert_allclose(result.null_distribution, expected.null_distribution)


def test_k_samples_that_differ_in_spread():
    groups = np.repeat(list("abc"), 60)
    values = np.random.default_rng(0).normal(size=180) * np.where(groups == "b", 3, 1)
    result = run(groups, values, rng=0)
    assert result.pvalue == 0.001
    assert result.regions["x_range"][0] == "x = b"


def in_strata(sizes, link):
    def draw(rng):
        strata = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        offset, scale = 5 * rng.normal(size=len(sizes)), rng.lognormal(size=len(sizes))
        x, e = rng.normal(size=(2, len(strata)))
        return [offset[strata] + scale[strata] * v for v in (x, link(x, strata) + e)], strata

    return draw


@pytest.mark.parametrize("sizes", [[2] * 12, [1, 3, 70, 9], [40, 40]])
def test_the_level_holds_within_strata(sizes):
    rng, results = np.random.default_rng(0), []
    for _ in range(150):
        pair, strata = in_strata(sizes, lambda x, _: 0)(rng)
        results.append(run(*pair, strata=strata, n_resamples=59, rng=rng))
    assert_level([result.pvalue for result in results])
    assert_level([1 - len(result._regions(0.05, most=1).pvalue) for result in results])


@pytest.mark.parametrize(
    ("sizes", "link"),
    [
        ([2] * 150, lambda x, _: 0.7 * x),
        ([15] * 20, lambda x, _: 0.4 * x**2),
        ([60] * 4, lambda x, strata: 0.5 * x * (-1) ** strata),
    ],
)
def test_dependence_within_strata_is_found(sizes, link):
    pair, strata = in_strata(sizes, link)(np.random.default_rng(0))
    assert run(*pair, strata=strata, rng=0).pvalue <= 0.01


def test_regions_find_a_patch_in_the_datas_units():
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 100, 5000), rng.uniform(0, 1, 5000)
    patch = (x > 50) & (x < 75) & (y < 0.25)
    y[patch] = (x[patch] - 50) / 100
    days = np.datetime64("2020-01-01", "s") + (x * 86400).astype(int)
    top = run(x, y, rng=0).regions.row(0, named=True)
    assert 50 < top["x_low"] < top["x_high"] < 75
    assert top["y_high"] < 0.25
    assert top["observed"] > 3 * top["expected"]
    assert top["pvalue"] == 0.001
    assert datetime(2020, 2, 20) < run(y, days).regions["y_low"][0] < datetime(2020, 3, 16)


def test_regions_keep_their_schema_when_empty_and_survive_pickling():
    found, none = run(*dependent(200, 1), rng=0), run(*dependent(200, 0), rng=0)
    assert none.regions.is_empty()
    assert none.regions.schema == found.regions.schema
    assert 11 < len(none.regions_at(1)) <= 11 * 11
    assert pickle.loads(pickle.dumps(found)).regions.equals(found.regions)


def test_confounders_choose_their_method():
    cars = mwmc.datasets.auto_mpg().with_columns(pl.col("origin").cast(str).cast(pl.Categorical))

    def test(**options):
        return run("mpg", "modelyear", data=cars, rng=0, **options)

    assert test(given="origin").method == "stratified"
    assert test(given="origin").pvalue == test(strata="origin").pvalue
    assert test(given="cylinders", strata="origin").method == "stratified"
    for regressed in (test(given=["weight", "origin"]), test(given="weight", strata="origin")):
        assert regressed.method == "regression"
        assert 0 < regressed.pvalue < 1e-6
        assert regressed.regions["x_range"][0].startswith("adjusted mpg")


def test_a_confounder_that_cannot_be_fitted_is_said_to_cost_power():
    z, e, f = np.split(np.random.default_rng(0).normal(size=(7, 300)), [5, 6])
    rough = 2 * np.sin(3 * z[0] * z[1]) + 2 * np.sign(z[2] * z[3] + z[4])
    assert "caution" in str(run(rough + e[0], rough + f[0], given=z.T))
    assert "caution" not in str(run(z[0] + e[0], z[0] + f[0], given=z.T))


def test_a_fast_wave_in_a_confounder_neither_feigns_nor_hides_dependence():
    z, e, f = np.random.default_rng(0).uniform(size=(3, 1000))
    assert run(np.sin(300 * z) + e, np.sin(300 * z) + f, given=z).pvalue > 0.05
    data = {"x": np.sin(300 * z) + e, "y": np.sin(300 * z) + e + f, "z": z}
    assert run("x", "y", given="z", data=data).pvalue < 1e-6
    assert mwmc.discover(data, required=[("z", "x"), ("z", "y")], rng=0).separating_sets.is_empty()


def test_one_coincidence_of_sparse_columns_is_little_evidence_given_confounders():
    rng = np.random.default_rng(0)
    x, others, z = np.zeros(1000), np.zeros((60, 1000)), rng.normal(size=1000)
    x[:5], others[:, 4:9] = rng.normal(size=5), rng.normal(size=(60, 5))
    assert min(run(x, y, given=z).pvalue for y in others) > 0.01  # it has a chance of 1 in 40


def test_a_confounder_of_arbitrary_repeated_numbers_is_compared_within_them():
    rng = np.random.default_rng(0)
    z = rng.integers(150, size=600)
    x, noise = rng.normal(size=150)[z] + rng.normal(size=(2, 600))
    data = {"x": x, "y": x + noise, "z": z}
    result = run("x", "y", given="z", data=data, rng=0)
    assert result.pvalue < 1e-20
    assert run(x, noise, given=z, rng=0).pvalue > 0.05
    assert {"x", "y"} in [set(edge[:2]) for edge in mwmc.discover(data, rng=0).edges.rows()]


def test_a_region_has_a_surplus_where_points_crowd():
    x = np.random.default_rng(0).uniform(size=4000)
    for end in (0, 1):
        y = np.random.default_rng(1).uniform(size=4000)
        y[np.abs(x - end) < 0.1] *= 0.4
        top = run(x, y, rng=0).regions.filter(y_level=0).row(0, named=True)
        assert top["x_level"] > 0
        assert (top["observed"] > top["expected"]) == (top["y_low"] < 0.01)


def test_rare_categories_of_a_long_sample_stay_apart():
    codes = np.repeat(np.arange(102), [9700, *[6] * 100, 9700])
    result = run(np.char.add("c", codes.astype(str)), codes == 50, n_resamples=99, rng=0)
    assert result.coefficient == pytest.approx(1)
    assert result.regions["x_range"][0] == "x = c50"


def test_the_coefficient_within_strata_is_that_of_the_whole_strata():
    (x, y), strata = dependent(99), np.arange(99) % 3
    values = [run(x, y, strata=strata, rng=seed).coefficient for seed in range(3)]
    assert values == pytest.approx([values[0]] * 3)
    assert run(x, x, strata=strata).coefficient == pytest.approx(1)


def test_the_order_of_collinear_confounders_changes_nothing():
    a, b, x, y = np.random.default_rng(0).normal(size=(4, 200))
    for measure in (lambda **z: run(x + a, y, **z).pvalue, partial(mwmc.conditional_rv, x + a, y)):
        expected = measure(given=np.c_[a, b, a + b])
        assert measure(given=np.c_[-3 * (a + b), b, a]) == pytest.approx(expected)


X, Y = dependent(2400)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"serial": True, "strata": X > 0}, "does not combine"),
        ({"max_lag": 2}, "needs serial"),
        ({"serial": True, "max_lag": 900}, "max_lag"),
        ({"strata": X}, "different value in every row"),
        ({"x": [f"g{i // 2}" for i in range(2400)]}, "1,200 columns and categories"),
        ({"x": np.ones((2400, 600)), "y": np.ones((2400, 600))}, "product is limited"),
    ],
)
def test_what_does_not_combine_or_fit_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        run(**{"x": X, "y": Y, **arguments})
