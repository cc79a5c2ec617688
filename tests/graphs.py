"""Slow and obvious facts about graphs."""

from itertools import combinations, permutations

import networkx as nx
from hypothesis import strategies as st


@st.composite
def dags(draw, most=7):
    names = draw(st.permutations("abcdefghij"[: draw(st.integers(2, most))]))
    graph = nx.DiGraph()
    graph.add_nodes_from(sorted(names))
    graph.add_edges_from(pair for pair in combinations(names, 2) if draw(st.booleans()))
    return graph


def oracle(dag):
    return lambda x, y, given, data: float(nx.is_d_separator(dag, x, y, set(given or ())))


def table(names):
    """A function is all that `discover` consults, so the values play no part."""
    return {name: [0.0] for name in names}


def colliders(arrows, adjacent):
    return {
        (x, m, y)
        for (x, m), (y, other) in combinations(sorted(arrows), 2)
        if m == other and frozenset((x, y)) not in adjacent
    }


def equivalent(dag):
    """The arrows of each DAG with this skeleton and these colliders, with a causal order."""
    adjacent = set(map(frozenset, dag.edges))
    wanted = colliders(dag.edges, adjacent)
    for order in permutations(dag):
        arrows = {tuple(sorted(pair, key=order.index)) for pair in adjacent}
        if colliders(arrows, adjacent) == wanted:
            yield arrows, order


def arrows_of(result):
    return set(result.edges.filter("directed").select("source", "target").rows())


def skeleton_of(result):
    return set(map(frozenset, result.edges.select("source", "target").rows()))
