"""`discover` on data."""

import html
import json
import re
from types import SimpleNamespace

import array_api_strict as xp
import matplotlib.pyplot as plt
import numpy as np
import polars as pl
import pytest
from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.cit import CIT
from polars.testing import assert_frame_equal

import mwmc
from benchmarks.discover_networks import random_dag, score, simulate, undirected
from mwmc._api import tables
from mwmc._core.conditional import pairs
from tests.graphs import arrows_of, skeleton_of, table

TRUTH = {("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    a, b, *noise = rng.normal(size=(5, 400))
    c = a + np.abs(b) * 1.5 + 0.5 * noise[0]
    d = np.tanh(c - 1) + 0.4 * noise[1]
    return pl.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": d**2 + 0.4 * noise[2]})


@pytest.fixture(scope="module")
def graph(data):
    return mwmc.discover(data, alpha=0.01, rng=1)


def assert_same(found, expected):
    assert_frame_equal(found.edges[:, :4], expected.edges[:, :4])
    assert_frame_equal(found.separating_sets, expected.separating_sets)


def test_a_nonlinear_network_is_recovered(graph):
    assert arrows_of(graph) == TRUTH
    assert graph.edges.columns[:5] == ["source", "target", "directed", "pvalue", "strength"]
    assert graph.edges["directed"].all()
    assert "a -> c" in repr(graph)
    assert "rng=1" in repr(graph)


def test_the_default_is_independence_test_on_mixed_columns(data):
    mixed = data.with_columns(
        pl.col("a") > 0, c=pl.format("bin {}", pl.col("c").clip(-1, 2).floor())
    )
    methods = set()

    def plain(x, y, given, data):
        result = mwmc.independence_test(x, y, given=given, data=data, rng=3)
        methods.add(result.method)
        return SimpleNamespace(pvalue=result.tail_pvalue, testable=result.testable)

    assert_same(mwmc.discover(mixed, method="pc", rng=3), mwmc.discover(mixed, test=plain))
    assert methods == {"permutation", "stratified", "regression"}


@pytest.mark.parametrize("regression", ["linear", "spline"])
def test_wit_is_wit(data, regression):
    def plain(x, y, given, data, level):
        how = regression if given else None
        return mwmc.wit(x, y, given=given, regression=how, level=level, data=data, rng=3)

    found = mwmc.discover(
        data, test=mwmc.wit, test_options={"level": 1, "regression": regression}, rng=3
    )
    assert_same(found, mwmc.discover(data, test=plain, test_options={"level": 1}))
    assert found.depth > 0


@pytest.mark.parametrize("seed", range(8))
def test_fishers_z_gives_causal_learns_skeleton(seed):
    rng = np.random.default_rng(seed)
    matrix = simulate(random_dag(9, 15, rng), 9, 150, "linear", rng)
    fisher = CIT(matrix, "fisherz")

    def test(x, y, given, data):
        return fisher(int(x), int(y), [int(z) for z in given or ()])

    theirs = np.argwhere(pc(matrix, stable=True, show_progress=False).G.graph)
    found = skeleton_of(mwmc.discover(matrix, test=test))
    assert found == undirected(theirs.astype(str).tolist())


def test_the_published_recall_on_sachs():
    options = {"test": "wit", "test_options": {"level": 1}, "max_depth": 0, "rng": 0}
    found = skeleton_of(mwmc.discover(mwmc.datasets.sachs(), **options))
    result = score(found, undirected(mwmc.datasets.sachs_network().rows()))
    assert result.recall == pytest.approx(0.5294, abs=1e-4)
    assert result.f1 == pytest.approx(0.67, abs=0.03)


def test_order_container_and_threads_change_nothing(data, graph, monkeypatch):
    monkeypatch.setattr("mwmc._inputs.running.SMALL_JOB", 0)
    turned = data.select(reversed(data.columns))
    for form in (turned.lazy(), turned.to_pandas(), turned.to_arrow(), turned.to_dict()):
        found = mwmc.discover(form, alpha=0.01, rng=1, workers=3)
        assert_same(found, graph)
        assert found.nodes == tuple("edcba")
    found = mwmc.discover(turned.to_numpy(), alpha=0.01, rng=1)
    assert sorted(found.edges["pvalue"]) == sorted(graph.edges["pvalue"])


def test_another_device_gives_the_same_graph(data, graph):
    on_device = {c.name: xp.asarray(c.to_numpy(), device=xp.Device("device1")) for c in data}
    assert_same(mwmc.discover(on_device, alpha=0.01, rng=1), graph)


def test_the_recorded_seed_repeats_a_run(data):
    first = mwmc.discover(data, max_depth=0)
    assert_same(mwmc.discover(data, max_depth=0, rng=first.seed), first)


def test_each_variable_is_fitted_once_on_each_set(data, monkeypatch):
    fits, fit = [], pairs.features

    def counted(variable, box):
        fits.append((variable.responses[0].values.tobytes(), box.design.axes.tobytes()))
        return fit(variable, box)

    monkeypatch.setattr(pairs, "features", counted)
    found = mwmc.discover(data.drop("b"), method="pc", rng=0)  # a chain: no collider is in doubt
    assert len(fits) == len(set(fits)) < 2 * (found.n_tests - 6)


def test_a_small_memory_budget_changes_nothing(data, graph, monkeypatch):
    monkeypatch.setattr(tables, "HELD_BYTES", 1)
    assert_same(mwmc.discover(data, alpha=0.01, rng=1), graph)


@pytest.mark.parametrize("copy", [pl.col("c"), 3.7 * pl.col("c") + 2, -pl.col("c")])
def test_a_copy_shares_its_columns_edges_and_disturbs_nothing(data, graph, copy):
    found = mwmc.discover(data.with_columns(twin=copy), alpha=0.01, rng=1)
    assert found.copies == (("c", "twin"),)
    assert arrows_of(found) == TRUTH | {("a", "twin"), ("b", "twin"), ("twin", "d")}
    assert frozenset(("c", "twin")) in skeleton_of(found)
    for frame in ("edges", "separating_sets"):
        ours, theirs = getattr(found, frame), getattr(graph, frame)
        ends = theirs.columns[:2]
        assert_frame_equal(
            ours.join(theirs, on=ends, how="semi").sort(ends).select(*ends, "pvalue"),
            theirs.select(*ends, "pvalue"),
        )


def test_constant_columns_are_isolated_and_incomplete_rows_counted(data, graph):
    extra = pl.DataFrame({"a": [None], "b": [1.0], "c": [1.0], "d": [1.0], "e": [1.0]})
    gappy = pl.concat([data, extra]).with_columns(k=pl.col("a").is_null(), one=1, text=pl.lit("t"))
    found = mwmc.discover(gappy, alpha=0.01, rng=1)
    assert_frame_equal(found.edges, graph.edges)
    assert (found.n, found.n_dropped, found.copies) == (400, 1, ())
    assert "k, one, text" in repr(found)
    for test in ("independence_test", lambda x, y, given, data: 1.0):
        with pytest.raises(ValueError, match="a is missing in row 400"):
            mwmc.discover(gappy, test=test, nan_policy="raise")


def test_knowledge_may_be_a_frame_and_a_tier_one_name(data):
    required = pl.DataFrame({"cause": ["b"], "effect": ["a"]})
    found = mwmc.discover(data, required=required, tiers=["e", ["d"]], rng=0)
    assert {("b", "a"), ("e", "d")} <= arrows_of(found)


@pytest.mark.parametrize("method", ["order", "pc"])
def test_a_level_below_the_permutations_floor_still_finds_an_edge(data, method):
    found = mwmc.discover(data.select("a", "c"), alpha=1e-6, n_resamples=99, method=method, rng=0)
    assert found.edges.height == 1


def test_wit_takes_more_permutations_at_a_small_alpha(data):
    found = mwmc.discover(data.select("a", "c"), alpha=1e-3, test="wit", max_depth=0, rng=0)
    assert (found.n_resamples, found.edges["pvalue"].to_list()) == (9999, [1e-4])


def test_progress_reaches_the_end(data, capsys):
    mwmc.discover(data, max_depth=1, rng=0, progress=True)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1}, "alpha must be"),
        ({"max_depth": -1}, "max_depth must be"),
        ({"test": "wit", "max_depth": 0, "alpha": 0.001, "n_resamples": 99}, "every edge would go"),
        ({"test": "wit", "max_depth": 0, "alpha": 1e-300}, "every edge would go"),
        ({"method": "ges"}, "method must be one of"),
        ({"method": "order", "max_depth": 1}, 'max_depth applies only to method="pc"'),
        ({"n_subsamples": -1}, "n_subsamples must be"),
        ({"test": lambda x, y, given, data: 0.5, "n_subsamples": 2}, "needs the default test"),
        ({"test": "wit", "max_depth": 0, "strata": "a"}, "strata needs the default test"),
        ({"cluster": np.arange(400) % 3}, "too few clusters"),
        ({"test": "kci"}, "test must be one of"),
        ({"test": "wit"}, "needs max_depth=0, or a regression"),
        ({"test": "wit", "max_depth": 0, "test_options": {"regression": "linear"}}, "nothing is"),
        ({"test": "wit", "max_depth": 0, "test_options": {"levels": 1}}, "not 'levels'"),
        ({"test": "wit", "max_depth": 0, "test_options": {"level": 99}}, "level must be"),
        ({"test_options": {"level": 1}}, "has no test_options"),
        ({"test_options": "level"}, "must be a dict"),
        ({"test": lambda x, y, given, data: 0.5, "rng": 0}, "rng does not apply"),
        ({"test": lambda x, y, given, data: np.nan}, "returned nan for 'a' and 'b'"),
        ({"test": lambda x, y, given, data: True}, "must return a p-value"),
        ({"required": [("a", "C")]}, "no column 'C'; did you mean 'c'"),
        ({"required": ("a", "b")}, "pairs of two different columns"),
        ({"forbidden": [("a", "a")]}, "pairs of two different columns"),
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "also forbidden"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"required": [("a", "b"), ("b", "c")], "tiers": [["c"], ["a"]]}, "cycle"),
        ({"tiers": [["a"], ["a", "b"]]}, "'a' in two tiers"),
        ({"tiers": {"a", "b"}}, "has no order"),
        ({"required": [{"a", "b"}]}, "pairs of two different columns"),
        ({"tiers": {"a": 0}}, "list of lists"),
    ],
)
def test_bad_options_are_refused(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mwmc.discover(data, **options)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"a": range(9)}, "has 1 columns"),
        (np.zeros((5, 1001)), "has 1,001 columns"),
        ("cells.csv", "must be a frame"),
        ({"a": range(9), "b": range(8)}, "9 rows but b has 8"),
        ({"a": [None, 1, 2, 3, 4], "b": [None] * 5}, "b has most gaps"),
        ({"a": range(3), "b": range(3)}, "at least 4"),
        ({"a": range(5), "b": [1, 2, 3, 4, np.inf]}, "b is infinite"),
        ({1: range(9), "1": range(9)}, "read the same"),
        ({"a": range(9), "b": np.eye(9)}, "b has several columns"),
    ],
)
def test_bad_data_are_refused(bad, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mwmc.discover(bad)


def test_too_few_rows_to_condition_on_names_the_way_out():
    rng = np.random.default_rng(0)
    tiny = np.arange(12)[:, None] + rng.normal(size=(12, 3))
    with pytest.raises(ValueError, match=r"cannot condition on \d.*max_depth=0.*too few rows"):
        mwmc.discover(tiny, method="pc", rng=0)


def test_wit_refuses_categories(data):
    coded = data.with_columns(g=pl.Series(list("pqrs") * 100))
    with pytest.raises(ValueError, match="g holds categories"):
        mwmc.discover(coded, test="wit", max_depth=0)


def test_networkx_has_every_node_and_both_arcs_of_an_undirected_edge():
    def test(x, y, given, data):
        return 0.01 if x + y == "ab" else 1.0

    exported = mwmc.discover(table("abc"), test=test).to_networkx()
    assert list(exported) == ["a", "b", "c"]
    assert dict(exported.edges) == {
        arc: {"directed": False, "pvalue": 0.01} for arc in [("a", "b"), ("b", "a")]
    }


def test_an_empty_graph_keeps_its_types(graph):
    empty = mwmc.discover(table("ab"), test=lambda x, y, given, data: 1.0)
    assert empty.edges.schema == graph.edges.schema
    assert empty.to_polars().is_empty()


NAMES = ['a" -> "b', "ends in \\", "$x^$", "温度 =1", "node", "<b>&amp;", "two\nlines"]


def test_names_stay_text_in_dot():
    found = mwmc.discover(table(NAMES), test=lambda x, y, given, data: 0.0, max_depth=0)
    text = re.compile(r'"(?:[^"\\]|\\.)*"')  # a quoted string, as Graphviz scans it
    statements = text.sub("T", found.to_dot()).splitlines()
    nodes, edges = ["  T [label=T];"] * 7, ["  T -> T [dir=none, tooltip=T];"] * 21
    assert statements == ["digraph {", *nodes, *edges, "}"]
    labels = text.findall(found.to_dot())[1:14:2]
    assert [html.unescape(json.loads(label)) for label in labels] == NAMES


def test_the_plot_draws_each_edge_between_its_nodes(graph):
    ax = mwmc.plot.graph(graph)
    places = {tuple(text.xy): text.get_text() for text in ax.texts if text.get_text()}
    drawn = {(places[t.xyann], places[t.xy]) for t in ax.texts if t.arrow_patch}
    assert drawn == TRUTH
    odd = mwmc.discover(table(NAMES[:3]), test=lambda x, y, given, data: 1.0)
    mwmc.plot.graph(odd).figure.canvas.draw()  # "$x^$" is not valid mathematics
    plt.close("all")
