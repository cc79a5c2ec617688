"""`tail_pvalue`, against tails that are known exactly."""

from math import comb, factorial

import numpy as np
import pytest
from scipy import stats

import mwmc
from mwmc._core.nulls.tails import log_quadratic_tail, stratified_deviance


def tail(x, y, **options):
    return mwmc.independence_test(x, y, rng=0, **options).tail_pvalue


@pytest.mark.parametrize(("degrees", "value"), [(1, 30), (4, 60), (200, 400)])
def test_the_saddlepoint_follows_chi_squared(degrees, value):
    found = log_quadratic_tail(2 * value, np.full(degrees, 2.0))
    assert found == pytest.approx(stats.chi2.logsf(value, degrees), abs=0.1)


def test_the_deviance_of_a_crosstab_is_g_with_yates_correction():
    table = np.array([[300, 100], [150, 450]])
    x, y = (np.repeat(each, table.ravel()) * 1.0 for each in ([0, 0, 1, 1], [0, 1, 0, 1]))
    g = stats.chi2_contingency(table, lambda_="log-likelihood").statistic
    assert stratified_deviance(x, y, None) == pytest.approx(g, rel=0.01)


@pytest.mark.parametrize(("n", "events", "shared"), [(2000, 20, 8), (10_000, 2, 1), (40, 20, 19)])
def test_it_is_above_fishers_p_value_and_near_it(n, events, shared):
    x, y = np.arange(n) < events, np.roll(np.arange(n) < events, events - shared)
    exact = stats.hypergeom.sf(shared - 1, n, events, events)
    assert exact <= tail(x, y) <= exact**0.7


def test_it_is_above_the_chance_of_a_perfect_order():
    assert 2 / factorial(15) < tail(np.arange(15), np.arange(15)) < 1e-4


def test_in_pairs_it_is_above_the_sign_test():
    x, agree = np.arange(100) % 2, np.arange(100) // 2 < 45
    exact = 2 * sum(comb(50, k) for k in range(45, 51)) / 2**50
    assert exact <= tail(x, x == agree, strata=np.arange(100) // 2) <= exact**0.7


def test_it_is_the_p_value_unless_that_is_at_its_floor():
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    result = mwmc.independence_test(x, y, rng=0)
    assert result.tail_pvalue == result.pvalue > 0.001
    assert tail(x, x * y) < 1e-4


def test_outliers_that_meet_by_chance_do_not_outrank_overwhelming_evidence():
    cells = mwmc.datasets.sachs()
    for x, y in (("pip2", "pip3"), ("erk", "pka"), ("plc", "pip2")):
        assert tail(cells[x], cells[y]) < 1e-8
