"""`check_graph`, and the graphs that it reads."""

import networkx as nx
import numpy as np
import polars as pl
import pytest

import mwmc
from mwmc._api.check_graph.call import holm
from mwmc._api.check_graph.drawing import read_claim
from mwmc._api.graphs.dagitty import parsed, written

TRUTH = [("a", "b"), ("b", "c"), ("d", "c")]


@pytest.fixture(scope="module")
def data():
    a, d, e, f = np.random.default_rng(0).normal(size=(4, 200))
    return pl.DataFrame({"a": a, "b": a**2 + e, "c": a**2 + e + np.abs(d) * 2 + f, "d": d})


def test_a_true_graph_passes_with_the_tests_own_pvalues(data):
    gappy = data.with_columns(d=pl.when(pl.int_range(200) >= 10).then("d"), note=None)
    found = mwmc.check_graph(gappy, TRUTH, rng=0)
    assert sorted(found["x", "y", "given", "n"].rows()) == [
        ("a", "c", ["b", "d"], 190),
        ("a", "d", [], 190),
        ("d", "b", ["a"], 190),
    ]
    assert found["adjusted_pvalue"].min() > 0.05
    for x, y, given, pvalue in found[:, :4].rows():
        assert pvalue == mwmc.independence_test(x, y, given=given, data=gappy, rng=0).tail_pvalue


def test_a_missing_edge_comes_first_with_its_strength(data):
    worst = mwmc.check_graph(data, [*TRUTH[:2], ("d",)], rng=0).row(0, named=True)
    assert (worst["x"], worst["y"], worst["given"]) == ("d", "c", ["b"])
    assert worst["adjusted_pvalue"] < 1e-6
    assert worst["strength_low"] > 0.4


def test_holm():
    assert holm(np.array([0.01, 0.02, 0.025, 0.6])) == pytest.approx([0.04, 0.06, 0.06, 0.6])


@pytest.mark.parametrize(
    "edges",
    [
        pl.DataFrame(TRUTH, orient="row"),
        nx.DiGraph(TRUTH),
        "a->b->c<-d",
        'dag {\nbb="0,0,1,1"\na [exposure,pos="-1.5,2"]\n"a" -> b [beta=-.5]; {b d} -> c\n}',
        "pdag { b -- a; b -> c <- d }",
        [*TRUTH, ("b", "a")],
    ],
)
def test_every_form_of_a_graph_is_read(edges):
    found = read_claim(edges, "abcd", None).parents
    assert found[2] == {1, 3}
    assert (found[0], found[1]) in [(set(), {0}), ({1}, set())]


def test_unmeasured_nodes_are_never_given(data):
    for edges, options in [
        ("a -> u -> c <- d", {}),
        ("a <-> c <- d", {}),
        ("a -> b -> c <- d; b [latent]", {}),
        (TRUTH, {"unmeasured": "b"}),
    ]:
        ((x, y, given),) = mwmc.check_graph(data, edges, **options)[:, :3].rows()
        assert ({x, y}, given) == ({"a", "d"}, [])
    assert mwmc.check_graph(data, "a <- u -> c").is_empty()
    with pytest.warns(UserWarning, match="did you mean 'b'"):
        mwmc.check_graph(data, "a -> B -> c")


def test_what_cannot_be_tested_has_no_pvalue(data):
    coded = data.select(a=pl.col("a") > 0, b=pl.col("a") > 0, c="c")
    found = mwmc.check_graph(coded, TRUTH[:2])
    assert found["pvalue", "adjusted_pvalue", "testable"].rows() == [(None, None, False)]


def test_names_survive_dagittys_language():
    names = ['a" -> "b', "back\\slash", "温度 =1", 'both \\"', "{", "dag"]
    drawing = parsed(written(names, [(names[0], names[1], True), (names[4], names[5], False)]))
    assert drawing.names() == sorted(names)
    assert drawing.links == [(names[0], "->", names[1]), ("{", "--", "dag")]
    assert parsed(written(["two\nlines", "end\\"], [])).nodes == ["two lines", "end\\ "]


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ("a -> b -> c -> a", "cycle a -> b -> c -> a"),
        ("a -> a -> b", "from 'a' to itself"),
        ("a -- b -- c -- d -- a", "cannot be directed"),
        ("dag { a -> b", "the text ends"),
        ("a => b", "'>' stands where a name"),
        ("pag { a -> b }", "only a dag or a pdag"),
        ("a -> b <- c; b [selected]", "marked as selected"),
        ("x -> y -> a", "data has 1 of the graph's 3 nodes"),
        (nx.Graph(TRUTH), "undirected graph"),
        (("a", "b"), "pairs of names"),
        ({"a": "b"}, "not dict"),
    ],
)
def test_bad_graphs_are_refused(data, edges, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mwmc.check_graph(data, edges)
