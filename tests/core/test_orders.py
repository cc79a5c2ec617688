"""The parts of the search for an order, against slow and obvious versions."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression

from mwmc._core.graphs import Knowledge
from mwmc._core.graphs.directions import supported_arrows
from mwmc._core.graphs.ordering import best_order, fitted
from mwmc._core.graphs.scores import Score
from mwmc._core.graphs.scores.discrete import regret
from mwmc._core.graphs.scores.entropy import Negentropy
from mwmc._core.graphs.scores.grow_shrink import members
from mwmc._core.graphs.scores.numeric import Misfit
from mwmc._core.graphs.separation import directed, separators
from tests.graphs import colliders, dags, equivalent

examples = settings(max_examples=25)


def numbered(dag):
    dag = nx.convert_node_labels_to_integers(dag)
    return dag, {node: set(dag.predecessors(node)) for node in nx.topological_sort(dag)}


def exact_score(dag):
    """The gains of a linear normal model on this graph, from its true covariance."""
    weights = nx.to_numpy_array(dag) * np.random.default_rng(0).uniform(0.5, 1, (len(dag),) * 2)
    mixing = np.linalg.inv(np.eye(len(dag)) - weights)
    covariance = mixing.T @ mixing

    def score(node, allowed):
        others = members(allowed)
        slopes = np.linalg.solve(covariance[others][:, others], covariance[others, node])
        parents = [j for j, slope in zip(others, slopes, strict=True) if abs(slope) > 1e-9]
        left = 1 - slopes @ covariance[others, node] / covariance[node, node]
        return -1e7 * np.log(left) - 5 * len(parents), sum(1 << j for j in parents)

    return score


@examples
@given(dags(5))
def test_an_exact_score_gives_the_true_graph_and_its_compelled_arrows(dag):
    dag, _ = numbered(dag)
    score, nothing = exact_score(dag), Knowledge.of(list(dag), [], [], {})
    order = best_order(score, list(dag), nothing.before, 12)
    total, found = fitted(score, order)
    assert total == pytest.approx(max(fitted(score, o)[0] for o in permutations(dag)), abs=0.01)
    parents = {node: set(members(own)) for node, own in found.items()}
    arrows = supported_arrows(parents, score, lambda *_: Misfit(), set(dag), nothing, 7.7)
    assert arrows == set.intersection(*(arrows for arrows, _ in equivalent(dag)))


@pytest.mark.parametrize("edges", ["01 02 13 23", "03 01 04 31 34 32 42", "14 10 21 24 30 40"])
def test_arrows_where_a_simple_turn_would_close_a_cycle(edges):
    dag, parents = numbered(nx.DiGraph(edges.split()))
    nothing = Knowledge.of(list(dag), [], [], {})
    arrows = supported_arrows(parents, exact_score(dag), lambda *_: Misfit(), set(dag), nothing, 8)
    assert arrows == set.intersection(*(arrows for arrows, _ in equivalent(dag)))


@examples
@given(dags(6), st.integers(0, 2))
def test_separators_are_found_whenever_measured_ones_exist(dag, hidden):
    dag, parents = numbered(dag)
    measured = set(range(hidden, len(dag)))
    for x, y in combinations(measured, 2):
        rest = measured - {x, y}
        subsets = (set(z) for size in range(len(rest) + 1) for z in combinations(rest, size))
        found = separators(parents, x, y, measured)
        assert bool(found) == any(nx.is_d_separator(dag, x, y, z) for z in subsets)
        assert all(z <= rest and nx.is_d_separator(dag, x, y, z) for z in found)
        assert not found or nx.is_minimal_d_separator(dag, x, y, found[1])


@examples
@given(dags(5))
def test_undirected_edges_get_the_directions_of_an_equivalent_graph(dag):
    dag, _ = numbered(dag)
    adjacent = set(map(frozenset, dag.edges))
    kept = {(end, m) for x, m, y in colliders(dag.edges, adjacent) for end in (x, y)}
    found = directed({b: {a for a in dag if (a, b) in kept} for b in dag}, set(dag.edges) - kept)
    assert {(a, b) for b in found for a in found[b]} in [arrows for arrows, _ in equivalent(dag)]


@pytest.mark.parametrize("law", [stats.norm, stats.uniform, stats.laplace, stats.expon])
def test_negentropy_is_near_the_laws_own(law):
    truth = stats.norm(scale=law.std()).entropy() - law.entropy()
    found = Negentropy(20_000, 1)(law.rvs(size=20_000, random_state=0)) / 20_000
    assert found == pytest.approx(truth, rel=0.1, abs=1e-9)


def test_a_lines_gain_is_that_of_the_extended_bic():
    a, b, c, e = np.random.default_rng(0).normal(size=(4, 500))
    y = a + b + e
    left = np.linalg.lstsq(np.column_stack([a, b, np.ones(500)]), y)[1][0] / (500 * y.var())
    gain, parents = Score([y, a, b, c], [False] * 4).best(0, 0b1110)
    assert parents == 0b0110
    assert gain == pytest.approx(-498 / 2 * np.log(left) - np.log(500) - 2 * np.log(4))


def test_a_tables_gain_is_the_same_either_way_and_its_regret_is_right():
    rng = np.random.default_rng(0)
    a = rng.integers(3, size=400)
    score = Score([1.0 * a, 1.0 * ((a + rng.poisson(0.5, 400)) % 4)], [True, True])
    assert score.best(0, 0b10)[0] == pytest.approx(score.best(1, 0b01)[0]) != 0
    k = np.arange(401)
    exact = np.log(stats.binom.pmf(k, 400, k / 400).sum())
    assert regret(np.array(2.0), 400) == pytest.approx(exact, rel=0.1)


def test_a_binary_nodes_gain_is_that_of_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    y = 1.0 * (x + rng.logistic(size=500) > 1)
    odds = LogisticRegression(C=1e9).fit(x[:, None], y).predict_proba(x[:, None])
    ratio = stats.bernoulli.logpmf(y, odds[:, 1]).sum() - stats.bernoulli.logpmf(y, y.mean()).sum()
    gain = Score([y, x], [False, False]).best(0, 0b10)[0]
    assert gain == pytest.approx(ratio - np.log(500) / 2 - np.log(2), abs=0.05)
