"""The pair estimators against the poster's formulas, written out."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mwmc._core.execution import Execution
from mwmc._core.groups import Groups
from mwmc._core.regression.confounders import prepare
from mwmc._core.rv import covariance, search
from mwmc._core.rv.coordinates import Space
from mwmc._core.rv.graph import Neighbours
from mwmc._core.rv.lack_of_fit import resemblance
from mwmc._core.rv.quadratic import allowance, quadratic

SHAPES = {
    "uniform": np.ones_like,
    "triangular": lambda t: 1 - t,
    "epanechnikov": lambda t: 1 - t**2,
}
# The dimension that a space claims decides how it is searched.
SEARCHES = {"tree": 1, "tiles": 100}
SMALL_CHUNKS = Execution(threads=2, chunk=400)


def neighbours(z, norm="euclidean", how="tree"):
    return Neighbours(Space(z.T, 1.0, SEARCHES[how], ()), norm, SMALL_CHUNKS)


def lengths(z, norm="euclidean"):
    i, j = np.triu_indices(len(z), 1)
    return np.linalg.norm(z[i] - z[j], search.ORDERS[norm], axis=1)


def equation_9(u, v, weights):
    i, j = np.triu_indices(len(u), 1)
    return np.einsum("k,ka,kb->ab", weights, u[i] - u[j], v[i] - v[j]) / (2 * weights.sum())


def nearest_weights(distances, count):
    last = np.sort(distances)[count - 1]
    nearer, tied = distances < last, distances == last
    return nearer + tied * (count - nearer.sum()) / tied.sum()


def assert_matches(graph, u, weights):
    expected = equation_9(u, u, weights)
    np.testing.assert_allclose(covariance.paired(u.T, graph, 50), expected, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(graph.laplacian(u.T) @ u, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("how", SEARCHES)
@pytest.mark.parametrize("norm", search.ORDERS)
@pytest.mark.parametrize("kernel", SHAPES)
def test_nearest_pairs_and_radius(how, norm, kernel):
    rng = np.random.default_rng(0)
    u, z = rng.standard_normal((90, 3)), rng.standard_normal((90, 4))
    near, distances = neighbours(z, norm, how), lengths(z, norm)
    for count in (2, 180, len(distances)):
        last = np.sort(distances)[count - 1]
        weights = (distances <= last) * SHAPES[kernel](distances / last)
        graph = near.nearest(count, kernel)
        assert_matches(graph, u, weights)
        assert graph.radius == pytest.approx(last)
    graph = near.within(1.5, kernel)
    assert_matches(graph, u, (distances <= 1.5) * SHAPES[kernel](distances / 1.5))
    assert graph.count == np.sum(distances <= 1.5)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    z=arrays(float, st.tuples(st.integers(4, 40), st.integers(1, 3)), elements=st.integers(0, 4)),
    share=st.floats(0, 1),
    norm=st.sampled_from(list(search.ORDERS)),
    how=st.sampled_from(list(SEARCHES)),
)
def test_lattices_in_any_unit(z, share, norm, how):
    u, distances = np.random.default_rng(1).standard_normal((len(z), 2)), lengths(z, norm)
    count = max(1, int(share * len(distances)))
    near = neighbours(0.1 * z + 7, norm, how)
    assert_matches(near.nearest(count, "uniform"), u, nearest_weights(distances, count))
    radius = np.sort(distances)[count - 1]
    assert_matches(near.within(0.1 * radius, "uniform"), u, 1.0 * (distances <= radius))


def test_ties_give_the_mean_over_all_ways_to_break_them():
    u, z = np.random.default_rng(2).standard_normal((5, 2)), np.array([[0.0, 0, 1, 2, 5]]).T
    distances = lengths(z)
    ways = [
        equation_9(u, u, 1.0 * np.isin(np.arange(10), [0, *two]))
        for two in combinations(np.flatnonzero(distances == 1), 2)
    ]
    for order in map(list, list(permutations(range(5)))[::17]):
        found = covariance.paired(u[order].T, neighbours(z[order]).nearest(3, "uniform"), 50)
        np.testing.assert_allclose(found, np.mean(ways, axis=0), rtol=1e-9)


@pytest.mark.parametrize("how", SEARCHES)
@pytest.mark.parametrize("spread", [1e-3, 1e-9])
def test_a_dense_cluster_far_from_the_rest(how, spread):
    rng = np.random.default_rng(3)
    u, z = rng.standard_normal((300, 2)), rng.standard_normal((300, 2))
    z[:40] = 50 + spread * z[:40]
    for count in (600, 1000):
        graph = neighbours(z, how=how).nearest(count, "uniform")
        assert_matches(graph, u, nearest_weights(lengths(z), count))


def test_soft_weights_when_every_pair_is_at_the_radius():
    u, z = np.random.default_rng(4).standard_normal((9, 1)), np.arange(9.0)[:, None]
    assert_matches(neighbours(z).nearest(5, "triangular"), u, 1.0 * (lengths(z) == 1))


@pytest.mark.parametrize("how", SEARCHES)
def test_too_many_pairs(how, monkeypatch):
    monkeypatch.setattr(search, "MOST_FOUND", 1000)
    z = np.random.default_rng(5).standard_normal((200, 2))
    with pytest.raises(ValueError, match="smaller radius"):
        neighbours(z, how=how).within(3.0, "uniform")


def test_the_allowance_removes_products_and_keeps_shared_noise():
    rng = np.random.default_rng(6)
    z, noise = rng.standard_normal((800, 40)), rng.standard_normal((1, 800))
    graph = Neighbours(Space(z.T, 1.0, 40, ()), "euclidean", Execution()).nearest(1600, "uniform")
    terms = quadratic(prepare(list(z.T), [False] * 40))
    allowed = allowance(terms, graph, rng)

    def kept(variable):
        left = terms.span.residuals(variable)
        return 1 - np.sum(left * allowed(left)) / np.sum(left * graph.laplacian(left))

    assert abs(kept(z.T[:20] * z.T[20:])) < 0.15
    assert kept(noise) > 0.9


def test_resemblance_is_the_correlation_of_pairs_in_a_cell():
    rng = np.random.default_rng(11)
    labels = rng.integers(40, size=100) * 1.0
    values = np.sin(labels) + rng.standard_normal(100)
    same = (labels[:, None] == labels) & ~np.eye(100, dtype=bool)
    paired = same.any(axis=1)
    neighbours = same[paired] @ values / same[paired].sum(axis=1)
    expected = values[paired] @ neighbours / np.sum(values[paired] ** 2)
    assert resemblance(values, Groups.of([labels]))[0] == pytest.approx(expected)
