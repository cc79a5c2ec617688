"""Clustered rows, panels and series, and what a result says about its rows."""

import array_api_strict
import numpy as np
import pytest
from scipy import stats

import mwmc
from benchmarks.designs.clusters import DESIGNS, Study, sizes_of
from benchmarks.designs.series import DRIVERS, LINKS, PLAIN, ar, driven
from mwmc._core.units.jackknife import Sums
from mwmc._core.units.lagged import _bartlett, _spectrum
from mwmc._core.units.seasons import periods

run = mwmc.independence_test


def assert_level(pvalues):
    assert np.sum(np.array(pvalues) <= 0.05) <= stats.binom.ppf(0.999, len(pvalues), 0.05)


def study(seed=0, clusters=30, unequal=True):
    rng = np.random.default_rng(seed)
    return Study(rng, sizes_of(rng, clusters, unequal))


def test_the_jackknife_is_that_of_refitting_without_each_unit():
    u, v = np.random.default_rng(0).normal(size=(2, 12, 5))
    one = np.ones(1)
    sums = Sums(
        products=(u * v).sum(axis=1)[None, :, None, None],
        squares=(u * u).sum(axis=1)[None, :, None],
        response_squares=one,
        ranks=np.ones((2, 1)),
        variance=one,
        freedom=one,
        skewness=np.zeros((1, 1, 1)),
        leverages=np.zeros(12),
        units=12 * one,
    )

    def slope(units):
        return np.linalg.lstsq(u[units].reshape(-1, 1), v[units].ravel())[0][0]

    whole = slope(slice(None))
    variance = 11 / 12 * sum((slope(np.arange(12) != g) - whole) ** 2 for g in range(12))
    assert sums._jackknife()[0] == pytest.approx(2 * stats.t.sf(abs(whole) / variance**0.5, 11))


def test_the_working_variance_of_series_is_the_sum_over_all_shifts():
    u, v = ar(np.random.default_rng(0).normal(size=(2, 37)))
    u, v = u - u.mean(), v - v.mean()
    expected = np.sum(np.correlate(u, v, "full") ** 2)
    power = np.abs(_spectrum(v[None])[0]) ** 2
    assert _bartlett(_spectrum(u[None]), power) == pytest.approx(expected, rel=1e-3)


def test_clusters_hold_the_level():
    pvalues = []
    for seed, design in enumerate([*DESIGNS.values()] * 4):
        drawn = study(seed, 20)
        x, y, z = (*design(drawn), None)[:3]
        pvalues.append(run(x, y, given=z, cluster=drawn.codes).pvalue)
    assert_level(pvalues)


@pytest.mark.parametrize(
    "link",
    [lambda x, e: x + e, lambda x, e: x**2 + e, lambda x, e: 2 * np.sin(3 * x) + e, np.multiply],
)
@pytest.mark.parametrize("share", [0.2, 1])
def test_dependence_is_found_within_and_between_clusters(link, share):
    drawn = study(clusters=60)
    x = drawn.mixed(share)
    result = run(x, link(x, drawn.mixed()), cluster=drawn.codes)
    assert (result.method, result.n_clusters) == ("cluster", 60)
    assert result.pvalue < 0.01


def test_a_treatment_of_whole_subjects_needs_clusters():
    drawn = study()
    treated, age = drawn.treated(), drawn.between()
    table = {"arm": treated, "y": 2 * treated + age**2 + drawn.mixed(), "id": drawn.codes}
    result = run("arm", "y", given={"age": age}, cluster="id", data=table)
    assert result.pvalue < 0.001
    assert 0 < result.slope.low < 2 < result.slope.high
    with pytest.raises(ValueError, match=r"arm is constant within every stratum of id.*cluster="):
        run("arm", "y", strata="id", data=table)
    with pytest.raises(ValueError, match="too few clusters: arm has 2"):
        run("id", "y", cluster="arm", data=table)


@pytest.mark.parametrize("name", ["sites", "visits", "subjects"])
def test_strata_beside_clusters_are_no_dependence(name):
    drawn = study(unequal=False)
    strata = {"sites": drawn.codes // 10, "visits": drawn.visit, "subjects": drawn.codes}[name]
    pairs = [[6 * np.sin(strata) + drawn.mixed() for _ in range(2)] for _ in range(8)]
    assert run(*pairs[0], cluster=drawn.codes).pvalue < 0.001
    assert_level([run(x, y, cluster=drawn.codes, strata=strata).pvalue for x, y in pairs])


@pytest.mark.parametrize("serial", [False, True])
def test_units_order_and_device_play_no_part(serial):
    drawn = study()
    x, e, z = (drawn.mixed() for _ in range(3))
    y, rows = 0.3 * x + z**2 + e, drawn.rng.permutation(len(x))

    def pvalue(x, y, z, codes):
        return run(x, y, given=z, **({"serial": True} if serial else {"cluster": codes})).pvalue

    expected = pytest.approx(pvalue(x, y, z, drawn.codes), rel=1e-5)
    assert pvalue(y * 1e-300, -1e300 * x, 5 - z, drawn.codes) == expected
    assert pvalue(*map(array_api_strict.asarray, (x, y, z, drawn.codes))) == expected
    assert serial or pvalue(x[rows], y[rows], z[rows], drawn.codes[rows]) == expected


@pytest.mark.parametrize("design", [{"serial": True}, {"cluster": np.arange(300) // 10}])
def test_degenerate_variables(design):
    x, y, z = np.random.default_rng(0).normal(size=(3, 300))
    constant = run(np.ones(300), y, **design)
    assert (constant.pvalue, constant.testable, constant.strength.estimate) == (1, True, 0)
    for determined in (z, np.exp(z), z > 0):
        assert not run(determined, y, given=z, **design).testable
    # One coincidence has a chance of 1 in 300.
    assert run(np.arange(300) == 55, np.arange(300) == 55, **design).pvalue > 1e-5
    letters = np.array(list("abc"))[np.digitize(x, [-1, 0])]
    assert run(letters, np.c_[y, x + z], **design).pvalue < 1e-6


@pytest.mark.parametrize(("count", "length"), [(30, 8), (3, 80)])
def test_strata_that_hold_series_give_no_false_finding(count, length):
    rng, strata = np.random.default_rng(0), np.tile(np.arange(count), length)
    walks = rng.normal(size=(20, 2, length, count)).cumsum(axis=2).reshape(20, 2, -1)
    results = [run(x, y, strata=strata, n_resamples=39, rng=0) for x, y in walks]
    assert_level([result.pvalue for result in results])
    assert all("follow each other" in result.caution for result in results)
    assert run(walks[0, 0], walks[0].sum(axis=0), strata=strata, rng=0).pvalue < 0.01


def test_a_sorted_table_keeps_the_exact_test():
    x, e = np.random.default_rng(0).normal(size=(2, 300))
    x.sort()
    result = run(x, x**2 + e, strata=np.arange(300) % 15, rng=0)
    assert (result.method, result.n_clusters, result.pvalue) == ("stratified", 0, 0.001)


def test_series_hold_the_level():
    rng, t = np.random.default_rng(0), np.arange(200)
    pairs = [[law(e, t) for e in rng.normal(size=(2, 200))] for law in [*PLAIN.values()] * 2]
    assert_level([run(x, y, serial=True).pvalue for x, y in pairs])
    samples = [driven(rng, 500, driver) for driver in DRIVERS.values()]
    assert_level([run(x, y, given=z, serial=True).pvalue for x, y, z in samples])
    assert np.median([run(x, y, serial=True).pvalue for x, y, _ in samples]) < 0.001


@pytest.mark.parametrize("link", ["linear", "quadratic", "sine"])
def test_the_lag_is_named_with_its_direction(link):
    rng = np.random.default_rng(0)
    x, y, z = driven(rng, 500, DRIVERS["wave"], lambda x, e: 4 * LINKS[link](x, e), memory=0)
    forward, backward = run(x, y, given=z, serial=True), run(y, x, given=z, serial=True)
    assert (forward.lag, backward.lag) == (2, -2)
    assert forward.pvalue < 1e-4
    np.testing.assert_allclose(forward.lag_pvalues, backward.lag_pvalues[::-1], rtol=1e-5)


def test_a_spread_that_follows_the_other_series_is_found():
    shocks, e = np.random.default_rng(0).normal(size=(2, 500))
    result = run(x := ar(shocks), ar(e * np.exp(np.roll(x, 2) / 3), 0.5), serial=True)
    assert (result.lag, result.pvalue < 0.001) == (2, True)


def test_lags_reach_across_missing_rows_and_stretches():
    x = np.random.default_rng(0).normal(size=17_008)
    short = run(np.where(np.arange(200) % 9, x[8:208], np.nan), x[:200], serial=True)
    assert (short.lag, short.max_lag) == (8, 8)
    assert short.pvalue < 1e-10
    assert run(x[2:], np.abs(x[:-2]), serial=True, max_lag=2).lag == 2


def test_an_effect_that_is_spread_over_lags_is_found():
    x, e = np.random.default_rng(0).normal(size=(2, 1000))
    result = run(x, np.convolve(x, np.r_[0, np.full(8, 0.1)])[:1000] + e, serial=True)
    assert result.pvalue < 0.001
    assert result.lag > 0


def test_periods_are_found_and_not_invented():
    t, noise = np.arange(700), np.random.default_rng(0).normal(size=(1, 700))
    assert periods(noise, t) == []
    assert sorted(periods(noise + (t % 7 > 4) + 2.0 * (t % 30 == 0), t)) == [7, 30]


def test_short_series_are_refused():
    with pytest.raises(ValueError, match="too few rows for a time series"):
        run(np.arange(9.0), np.arange(9.0) ** 2, serial=True)


def test_the_plot_shows_each_lag():
    x, e = np.random.default_rng(0).normal(size=(2, 200))
    result = run({"$rain": x}, {"flow": np.roll(x, 3) + e}, serial=True, max_lag=4)
    ax = mwmc.plot.lags(result)
    assert np.argmax([bar.get_height() for bar in ax.patches]) == 4 + 3
    assert ax.get_xlabel() == r"lag (positive: flow follows \$rain)"
    with pytest.raises(ValueError, match="serial=True"):
        mwmc.plot.lags(run(x, e, n_resamples=9))


def test_repeated_rows_are_named_unless_rounding_explains_them():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    rows = np.r_[np.arange(200), np.arange(60)]
    with pytest.warns(UserWarning, match="60 of 260 rows are exact repeats"):
        assert "cluster=" in run(x[rows], y[rows], n_resamples=9).caution
    with pytest.warns(UserWarning, match="exact repeats"):
        run(np.tile(x.round(1), 2), np.tile(y.round(1), 2), n_resamples=9)
    assert run(x[rows], y[rows], cluster=rows).caution is None
    for a, b in ((x.round(1), (x + y / 20).round(1)), (np.maximum(x, 0), y > 0)):
        assert run(a, b, n_resamples=9).caution is None


def test_the_columns_that_lose_most_rows_are_named():
    table = dict(zip("abc", np.random.default_rng(0).normal(size=(3, 100)), strict=True))
    table["c"][:70], table["a"][-5:] = np.nan, np.nan
    caution = run("a", "b", given="c", data=table).caution
    assert "75 of 100 rows were dropped: c is missing in 70, a in 5" in caution
    assert run("a", "b", data=table, n_resamples=9).caution is None
