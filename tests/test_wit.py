"""`coefficient` and `wit` against the paper."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import mwmc
from benchmarks.scenarios import TABLE_1
from mwmc._core import wit as core
from tests import literal
from tests.samples import (
    MARGINS,
    around_the_orbit,
    assert_level,
    dependent,
    on_strict_device,
    pairs,
    row_orders,
    seeds,
)

options = st.fixed_dictionaries(
    {
        "level": st.integers(0, 3),
        "kappa": st.sampled_from([0.0, 0.01]),
        "wavelet": st.sampled_from(["linear", "haar", "cubic"]),
        "scaling": st.sampled_from(["range", "rank"]),
    }
)


@given(pairs(), options)
def test_equation_5(pair, chosen):
    expected = literal.level_coefficients(*pair, **chosen)
    result = mwmc.wit(*pair, **chosen, n_resamples=19, rng=0)
    np.testing.assert_allclose(result.level_coefficients, expected, atol=1e-9, rtol=0)
    assert result.statistic == pytest.approx(expected.max(), abs=1e-9)
    assert mwmc.coefficient(*pair, **chosen) == pytest.approx(expected.max(), abs=1e-9)


@pytest.mark.parametrize(("n", "n_resamples"), [(12, 40), (211, 29), (60, 59)])
def test_the_null_distribution_is_equation_8(monkeypatch, n, n_resamples):
    x, y = dependent(n)
    plan, orders = core.free_design, []

    def recorded(like, draws, workload, _):
        replica = plan(like, draws, workload, np.random.default_rng(5))
        orders.extend(literal.permutations(replica, n)[1:] if like is x else [])
        return plan(like, draws, workload, np.random.default_rng(5))

    monkeypatch.setattr(core, "free_design", recorded)
    monkeypatch.setattr(core, "swapped", lambda *_: False)
    result = mwmc.wit(x, y, n_resamples=n_resamples)
    expected = np.array([mwmc.coefficient(x[order], y) for order in orders])
    np.testing.assert_allclose(result.null_distribution, expected, atol=1e-9, rtol=0)
    assert result.pvalue == (1 + np.sum(expected >= result.statistic - 1e-12)) / (1 + n_resamples)


@given(pairs(extreme=True), options, st.data())
def test_the_coefficient_is_bounded_symmetric_and_blind_to_row_order(pair, chosen, data):
    x, y = pair
    value, order = mwmc.coefficient(x, y, **chosen), data.draw(row_orders(len(x)))
    assert 0 <= value <= 1
    for changed in ((y, x), (x[order], y[order])):
        assert mwmc.coefficient(*changed, **chosen) == pytest.approx(value, abs=1e-8)


@given(pairs(), options)
def test_the_coefficient_is_blind_to_units(pair, chosen):
    (x, y), value = pair, mwmc.coefficient(*pair, **chosen)
    # Haar's cells are closed on the left, so only the other families may be mirrored.
    slope = 0.1 if chosen["wavelet"] == "haar" else -0.1
    assert mwmc.coefficient(slope * x + 7, 1e3 * y - 2, **chosen) == pytest.approx(value, abs=1e-8)


@given(pairs(extreme=True), options)
def test_the_coefficient_grows_with_the_level(pair, chosen):
    values = [mwmc.coefficient(*pair, **{**chosen, "level": level}) for level in range(5)]
    assert np.all(np.diff(values) >= -1e-9)


@pytest.mark.parametrize("place", [np.asarray, on_strict_device])
def test_a_wavelet_whose_splines_nearly_cancel_keeps_its_digits(place):
    """One is 4e-6 times the indicator of y's middle value, and the splines in it reach 1/6."""
    x, y = place(1.0 * (np.arange(57) == 51)), place(np.repeat([0.0, 1, 2], [39, 13, 5]))
    options = {"level": 1, "wavelet": "cubic", "scaling": "rank"}
    for found in (mwmc.coefficient(x, y, **options), mwmc.wit(x, y, **options, rng=0).statistic):
        assert found == pytest.approx(np.sqrt(44 / (13 * 56)), abs=1e-10)


@given(pairs(), options)
def test_the_strongest_pair_attains_the_maximum_within_its_supports(pair, chosen):
    result = mwmc.wit(*pair, **chosen, n_resamples=1)
    if result.strongest is None:
        assert result.statistic == 0
        return
    functions = []
    for values, span in zip(pair, (result.strongest.x, result.strongest.y), strict=True):
        f = literal.mapping(values, span.level, span.shift, chosen["wavelet"], chosen["scaling"])
        under = values[np.abs(f) > 1e-9]
        assert values.min() <= span.low <= under.min() <= under.max() <= span.high <= values.max()
        functions.append(f / np.sqrt(literal.variance(f) + chosen["kappa"]))
    assert literal.covariance(*functions) == pytest.approx(result.strongest.correlation, abs=1e-9)
    assert abs(result.strongest.correlation) == pytest.approx(result.statistic, abs=1e-9)


@settings(max_examples=10)
@given(pairs(20, 20), options, seeds)
def test_pvalues_over_the_groups_orbit_hold_every_level(pair, chosen, seed):
    x, y = pair
    pvalues = around_the_orbit(
        core, lambda x: mwmc.wit(x, y, **chosen, n_resamples=19, rng=seed).pvalue, x
    )
    for alpha in pvalues:
        assert np.mean(np.array(pvalues) <= alpha) <= alpha


def test_the_interval_is_clopper_and_pearsons():
    result = mwmc.wit(*dependent(50, 0), rng=0)
    count = round(result.pvalue * 1000) - 1
    assert result.pvalue_interval == pytest.approx(tuple(binomtest(count, 999).proportion_ci()))


@pytest.mark.parametrize("test", [mwmc.wit, mwmc.independence_test])
@pytest.mark.parametrize(
    ("margin", "n"),
    [("cauchy", 211), ("poisson", 60), ("mostly zeros", 120), ("binary", 30), ("normal", 5)],
)
def test_the_level_holds_on_sorted_samples(test, margin, n):
    rng, pvalues = np.random.default_rng(n), []
    for _ in range(500):
        x, y = MARGINS[margin](rng, n), MARGINS[margin](rng, n)
        order = np.argsort(x + y)
        pvalues.append(test(x[order], y[order], n_resamples=99, rng=rng).pvalue)
    assert_level(pvalues)
    assert_level(pvalues, 0.3)


def test_level_1_reproduces_table_1():
    rng = np.random.default_rng(0)
    misses = [
        mwmc.wit(*draw(rng), level=1, rng=rng).pvalue > 0.05
        for draw in TABLE_1.values()
        for _ in range(200)
    ]
    assert np.mean(misses) == pytest.approx(0.116, abs=0.02)


def confounded(n, rng, mean=lambda z: z @ [1.0, -2.0]):
    z = rng.uniform(-2, 2, (n, 2))
    return mean(z) + rng.normal(size=n), mean(z) + rng.normal(size=n), z


def test_linear_regression_tests_the_least_squares_residuals():
    x, y, z = confounded(200, np.random.default_rng(0))
    left = [v - LinearRegression().fit(z, v).predict(z) for v in (x, y)]
    result, expected = mwmc.wit(x, y, given=z, regression="linear", rng=1), mwmc.wit(*left, rng=1)
    assert result.statistic == pytest.approx(expected.statistic, abs=1e-9)
    assert result.pvalue == expected.pvalue


@pytest.mark.parametrize("regression", ["spline", KNeighborsRegressor(10)])
def test_flexible_regressions_remove_a_curved_confounder_and_keep_a_link(regression):
    rng, found = np.random.default_rng(0), {"linear": [], "null": [], "linked": []}
    for _ in range(30):
        x, y, z = confounded(300, rng, lambda z: 2 * np.cos(2 * z[:, 0]))
        cases = {"linear": (y, "linear"), "null": (y, regression), "linked": (x + y, regression)}
        for case, (other, how) in cases.items():
            found[case].append(mwmc.wit(x, other, given=z[:, 0], regression=how, rng=rng).pvalue)
    assert max(found["linear"] + found["linked"]) < 0.05
    assert_level(found["null"])
    assert not hasattr(regression, "n_features_in_")


@pytest.mark.parametrize("regression", ["linear", "spline", LinearRegression()])
def test_exact_functions_of_the_confounder_are_not_rejected(regression):
    z = np.random.default_rng(0).normal(size=100)
    assert mwmc.wit(3 * z + 1, 3 * z + 1, given=z, regression=regression).pvalue == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"given": range(30)}, "independence_test"),
        ({"regression": "linear"}, "needs the confounders"),
        ({"given": range(30), "regression": "cubic"}, "regression must be one of"),
        ({"given": range(30), "regression": LinearRegression}, "an instance"),
    ],
)
def test_the_regression_must_be_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mwmc.wit(*dependent(30), **arguments)
