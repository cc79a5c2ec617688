"""The FFT engine against explicitly permuted samples, and the exactness of its designs."""

import itertools
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare, rankdata

from mwmc._core.bases.feature_maps import centred_within, mean_and_covariance, tabulated
from mwmc._core.bases.ranks import mid_ranks, rank_bins
from mwmc._core.execution import Execution
from mwmc._core.nulls.permutation.designs import (
    Cycles,
    Design,
    free_design,
    stratified_design,
)
from mwmc._core.nulls.permutation.engine import Problem, resample
from mwmc._core.nulls.permutation.lengths import Workload, cheapest_length
from mwmc._core.nulls.permutation.orderings import keyed_shuffle, stored
from mwmc._core.nulls.permutation.ranking import inverse_pvalues
from tests import literal
from tests.samples import MARGINS, columns, pairs, row_orders, seeds

WORKLOAD = Workload(3, 6)


def every_entry(n, rng):
    """A problem whose statistics are its whole table."""
    f, g = rng.normal(size=(3, n)), rng.normal(size=(2, n))
    sides = (tabulated(np.arange(n), table) for table in (f, g))
    whole = [(slice(None), slice(None))]
    return f, g, Problem(*sides, whole, lambda tables: tables[0].reshape(6, -1), 6)


@pytest.mark.parametrize(
    ("n", "draws"), [(4, 50), (97, 97), (100, 101), (211, 30), (307, 700), (1009, 100)]
)
@pytest.mark.parametrize("execution", [Execution(), Execution(threads=2, chunk=700)])
def test_every_shift_is_the_explicitly_permuted_sample(n, draws, execution):
    f, g, problem = every_entry(n, np.random.default_rng(n))
    design, again = (free_design(f[0], draws, WORKLOAD, np.random.default_rng(1)) for _ in range(2))
    found = resample(problem, design, execution)
    orders = literal.permutations(again, n)
    assert len(orders) == draws
    assert (orders[0] == np.arange(n)).all()
    assert (np.sort(orders) == np.arange(n)).all()
    expected = np.array([(f[:, order] @ g.T).ravel() for order in orders]).T
    np.testing.assert_allclose(found.statistics, expected, atol=1e-9)
    np.testing.assert_allclose(found.tables[0], f @ g.T, atol=1e-9)


@given(st.lists(st.integers(1, 70), min_size=1, max_size=6), st.integers(2, 60), seeds, st.data())
def test_stratified_shifts_stay_in_their_strata(sizes, draws, seed, data):
    rng = np.random.default_rng(seed)
    strata = np.repeat(np.arange(len(sizes) + 1), [*sizes, 2])
    strata = strata[data.draw(row_orders(len(strata)))]
    f, g, problem = every_entry(len(strata), rng)
    design, again = (
        stratified_design(f[0], draws, WORKLOAD, np.random.default_rng(seed), strata=strata)
        for _ in range(2)
    )
    orders = literal.permutations(again, len(strata))
    assert (strata[orders] == strata).all()
    assert (np.sort(orders) == np.arange(len(strata))).all()
    problem = replace(problem, y=centred_within(problem.y, strata, Execution(chunk=50)))
    for stratum in np.unique(strata):
        g[:, strata == stratum] -= g[:, strata == stratum].mean(axis=1, keepdims=True)
    expected = np.array([(f[:, order] @ g.T).ravel() for order in orders]).T
    np.testing.assert_allclose(
        resample(problem, design, Execution()).statistics, expected, atol=1e-9
    )


@settings(max_examples=15)
@given(pairs(8, 14), st.integers(2, 4), st.integers(1, 3), st.data())
def test_pvalues_over_a_whole_orbit_hold_every_level(pair, length, rounds, data):
    """With ties, rows left over and cosets: each member of the orbit in turn is the sample."""
    x, y = pair
    n, count = len(x), len(x) // length - 1
    fixed = Cycles(length * count, 1, n - length * count, np.zeros((1, length), dtype=int))
    parts = (Cycles(0, length, count, np.arange(length)[None]), fixed)
    starts = [np.arange(n), *(data.draw(row_orders(n)) for _ in range(rounds - 1))]
    sides = [np.array([v, np.abs(v - v.mean())]) for v in (x, y)]
    pvalues = []
    for first, shift in itertools.product(range(rounds), range(length)):
        sample = starts[first].copy()
        cycles = sample[: length * count].reshape(count, length)
        cycles[:] = np.roll(cycles, shift, axis=1)
        others = [np.argsort(sample)[start] for i, start in enumerate(starts) if i != first]
        cosets = stored(np.array(others), x)
        order = stored(np.arange(n)[None], x)
        design = Design(parts, order, lambda _, c=cosets: c, rounds, np.arange(0))
        of_x, of_y = tabulated(sample, sides[0]), tabulated(np.arange(n), sides[1])
        whole = [(slice(None), slice(None))]
        problem = Problem(of_x, of_y, whole, lambda tables: tables[0].reshape(4, -1), 4)
        combined = inverse_pvalues(resample(problem, design, Execution()).statistics).sum(axis=0)
        pvalues.append(np.mean(combined >= combined[0] - 1e-9))
    for alpha in pvalues:
        assert np.mean(np.array(pvalues) <= alpha) <= alpha + 1e-12


@pytest.mark.parametrize(
    "plan", [free_design, partial(stratified_design, strata=np.array([0, 1, 0, 1, 1]))]
)
def test_the_samples_rank_is_uniform_when_rounds_are_cut_short(plan):
    rng, weights, ranks = np.random.default_rng(0), 5.0 ** np.arange(5), Counter()
    for _ in range(1400):
        design = plan(weights, 7, WORKLOAD, rng)
        x = literal.permutations(replace(plan(weights, 7, WORKLOAD, rng), dropped=[]), 5)[-1]
        statistics = x[literal.permutations(design, 5)] @ weights + rng.random(7)
        ranks[int(np.sum(statistics > statistics[0]))] += 1
    assert len(ranks) == 7
    assert chisquare(list(ranks.values())).pvalue > 0.001


@given(st.integers(4, 10**7), st.integers(2, 10**5), st.sampled_from([81, 10**5]))
def test_few_rows_are_left_out_of_the_cycles(n, draws, cells):
    length = cheapest_length(n, draws, Workload(9, cells))
    assert n % length <= 0.01 * n
    assert length * cells <= 2**23


@given(st.integers(4, 5000), seeds)
def test_keyed_shuffle_is_a_permutation_however_it_is_read(n, seed):
    rows = keyed_shuffle(np.zeros(n), np.random.default_rng(seed))
    assert (np.sort(rows(0, n)[0]) == np.arange(n)).all()
    assert (np.hstack([rows(0, n // 3), rows(n // 3, n)]) == rows(0, n)).all()


def test_keyed_shuffle_leaves_no_trace_of_the_order():
    n = 70_001
    rows = keyed_shuffle(np.zeros(n), np.random.default_rng(0))(0, n)[0]
    for before in (np.arange(n), *(np.roll(rows, lag) for lag in (1, 2, 256, 1000))):
        assert chisquare(np.histogram2d(before, rows, 30)[0].ravel(), ddof=58).pvalue > 1e-4


@given(pairs(extreme=True))
def test_mid_ranks_are_scipys(pair):
    np.testing.assert_array_equal(mid_ranks(pair[0]) + 1, rankdata(pair[0]))


@pytest.mark.parametrize("margin", MARGINS)
@pytest.mark.parametrize("n", [50, 9000])
def test_bins_ascend_and_keep_ties_together(margin, n):
    values = MARGINS[margin](np.random.default_rng(0), n)
    bins = rank_bins(values)
    assert (np.bincount(bins.codes) == bins.counts).all()
    assert (bins.lowest[bins.codes] <= values).all()
    assert (values <= bins.highest[bins.codes]).all()
    assert (bins.highest[:-1] < bins.lowest[1:]).all()
    assert np.abs(bins.ranks[bins.codes] + 1 - rankdata(values)).max() <= n / 1000


def test_moments_pool_over_chunks():
    table = 1e6 + np.random.default_rng(0).normal(size=(3, 1000))
    features, execution = tabulated(np.arange(1000), table), Execution(chunk=200)
    mean, covariance = mean_and_covariance(features, execution)
    np.testing.assert_allclose(mean, table.mean(axis=1))
    np.testing.assert_allclose(covariance, np.cov(table), atol=1e-9)
    np.testing.assert_allclose(
        mean_and_covariance(features, execution, diagonal=True)[1], np.diag(covariance)
    )


@given(st.sampled_from([20, 120]), st.data())  # a tail is fitted from 21 draws
def test_inverse_pvalues_treat_all_permutations_alike(draws, data):
    statistics = np.array([data.draw(columns(draws)) ** 2 for _ in range(2)])
    order = data.draw(row_orders(draws))
    inverse = inverse_pvalues(statistics)
    np.testing.assert_array_equal(inverse_pvalues(statistics[:, order]), inverse[:, order])
    counted = draws / rankdata(-statistics, "max", axis=1)
    np.testing.assert_allclose(inverse[counted < 50], counted[counted < 50])
    assert (np.diff(np.take_along_axis(inverse, statistics.argsort(), 1)) >= 0).all()
