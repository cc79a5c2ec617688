"""The default search of `discover`, on data."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest

import mwmc
from benchmarks.discover_networks import score, undirected
from tests.graphs import arrows_of, skeleton_of


def links(graph):
    """Without the effect sizes, which take as long as the search."""
    return {f"{e.source}{'>' if e.directed else '-'}{e.target}" for e in graph._edges}


def noise(count, n=300, seed=0):
    return np.random.default_rng(seed).normal(size=(count, n))


def test_near_copies_do_not_cut_the_edges_of_their_causes():
    light = mwmc.datasets.light_tunnel()[:400, ["red", "green", "blue", "ir_1", "ir_2", "vis_3"]]
    truth = [e for e in mwmc.datasets.light_tunnel_network().rows() if set(e) <= set(light.columns)]
    found = undirected(edge[:2] for edge in mwmc.discover(light, rng=0)._edges)
    assert score(found, undirected(truth)).f1 > 0.9


def test_an_arrow_is_drawn_only_where_the_data_support_it():
    a, e, f = noise(3, 600)
    flat = np.random.default_rng(0).uniform(-1, 1, (2, 600))
    assert links(mwmc.discover({"a": a, "b": a + e, "c": a + e + f})) == {"a-b", "b-c"}
    assert links(mwmc.discover({"a": a, "b": a + e + f, "c": e})) == {"a>b", "c>b"}
    assert links(mwmc.discover({"a": a**2 + e, "b": a})) == {"b>a"}
    assert links(mwmc.discover({"a": flat[0], "b": flat.sum(axis=0)})) == {"a>b"}
    assert links(mwmc.discover({"a": a > 0, "b": a + e > 0, "c": a + e + f > 3})) <= {"a-b", "b-c"}


def test_knowledge_is_honoured_against_the_data():
    a, e, c = noise(3)
    data = {"a": a, "b": a**2 + e, "c": c}
    assert links(mwmc.discover(data, forbidden=[("a", "b")], required=[("c", "a")])) == {
        "b>a",
        "c>a",
    }
    assert links(mwmc.discover(data, forbidden=[("a", "b"), ("b", "a")])) == set()


def test_the_test_adds_an_edge_that_the_score_cannot_see():
    a, b, flip = noise(3, 600) > [[0], [0], [1.5]]
    c = a ^ b ^ flip
    found = mwmc.discover({"a": a, "b": b, "c": c}, required=[("a", "c")], tiers=[["a", "b"], "c"])
    assert links(found) == {"a>c", "b>c"}


@pytest.mark.parametrize("method", ["order", "pc"])
def test_a_set_that_determines_an_end_removes_no_edge(method):
    rng = np.random.default_rng(0)
    a, b = rng.random((2, 1000)) < 0.1
    scan = rng.random(1000) < np.where(a | b, 0.98, 0.05)
    data = {"a": a, "b": b, "illness": a | b, "scan": scan}
    assert frozenset(("illness", "scan")) in skeleton_of(mwmc.discover(data, method=method, rng=0))
    level = rng.integers(3, size=300)
    data = {f"is {k}": level == k for k in range(3)} | {"y": 2 * level + rng.normal(size=300)}
    found = mwmc.discover(data, method=method, tiers=[list(data)[:3], "y"], rng=0)
    assert {f"is {k}>y" for k in range(3)} <= links(found)


def test_an_edge_has_the_pvalue_and_effects_of_its_test():
    a, b, e = noise(3)
    data = {"a": a, "b": b, "c": a + b**2 + e}
    changing = {name: values.copy() for name, values in data.items()}
    graph = mwmc.discover(changing, rng=0)
    changing["a"] *= 2
    graph = pickle.loads(pickle.dumps(graph))
    edge = graph.edges.row(0, named=True)
    assert edge["pvalue"] == mwmc.independence_test("a", "c", given="b", data=data).pvalue
    assert edge["slope_low"] < 1 < edge["slope_high"] < 1.3
    apart = mwmc.independence_test(a, b, rng=0).pvalue
    assert graph.separating_sets.rows() == [("a", "b", [], apart)]


def test_stability_tells_a_firm_edge_from_a_fragile_one():
    a, e, c, f = noise(4)
    data = {"a": a, "b": a + e, "c": c, "d": 0.2 * c + f}
    graph = mwmc.discover(data, n_subsamples=6, rng=0)
    firm, fragile = graph.edges["stability"]
    assert firm == 1 > fragile > 0
    assert "stability 1.00" in repr(graph)


def test_strata_and_clusters_make_no_edges():
    site = np.repeat(np.arange(12), 25)
    a, b, c = noise(3) + 2 * noise(3, 12, 4)[:, site]
    data = pl.DataFrame({"a": a, "b": b, "c": c + a, "site": site})
    assert len(links(mwmc.discover(data.drop("site"), rng=0))) > 1
    for role in ("strata", "cluster"):
        graph = mwmc.discover(data, rng=0, **{role: "site"})
        assert (skeleton_of(graph), graph.nodes) == ({frozenset("ac")}, tuple("abc"))
    with pytest.raises(ValueError, match="b is constant within every stratum"):
        mwmc.discover(data.with_columns(b=site % 2), strata="site")


def test_a_dozen_rows_give_a_graph():
    tiny = np.arange(12)[:, None] + noise(3, 12).T
    assert 2 <= len(links(mwmc.discover(tiny, rng=0))) <= 3


def test_exports_keep_undirected_edges_and_the_plot_lays_out_tiers():
    a, e, f = noise(3)
    data = {'a "1"': a, "b": a + e, "c": a + e + f, "d": noise(1, seed=1)[0]}
    graph = mwmc.discover(data, tiers=[['a "1"', "b"], "c"], rng=0)
    assert arrows_of(graph) == {("b", "c")}
    assert graph.to_dagitty().split("\n")[0::5] == ["pdag {", '  "a \\"1\\"" -- "b"']
    assert graph.to_bnlearn().rows() == [('a "1"', "b"), ("b", 'a "1"'), ("b", "c")]
    across = {t.get_text(): t.xy[0] for t in mwmc.plot.graph(graph).texts if hasattr(t, "xy")}
    assert across['a "1"'] == across["b"] < across["c"] < across["d"]
    plt.close("all")
