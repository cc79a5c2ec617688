"""The PC algorithm, against every DAG of an equivalence class and under tests that err."""

import random
from itertools import permutations
from types import SimpleNamespace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mwmc
from mwmc._core.graphs import skeleton
from tests.graphs import arrows_of, colliders, dags, equivalent, oracle, skeleton_of, table

examples = settings(max_examples=100)


@examples
@given(dags())
def test_an_oracle_gives_the_true_cpdag(dag):
    found = mwmc.discover(table(dag), test=oracle(dag))
    assert skeleton_of(found) == set(map(frozenset, dag.edges))
    assert arrows_of(found) == set.intersection(*(arrows for arrows, _ in equivalent(dag)))
    assert not found.conflicts
    assert found.separating_sets.height + found.edges.height == len(dag) * (len(dag) - 1) // 2
    for x, y, separating, _ in found.separating_sets.rows():
        assert nx.is_d_separator(dag, x, y, set(separating))


@examples
@given(dags(6), st.randoms(use_true_random=False))
def test_true_knowledge_directs_all_that_it_implies(dag, rng):
    order = list(nx.topological_sort(dag))
    cut = rng.randrange(len(order))
    tiers = [[node for node in part if rng.random() < 0.4] for part in (order[:cut], order[cut:])]
    required = {edge for edge in dag.edges if rng.random() < 0.2}
    forbidden = {(b, a) for a, b in dag.edges if rng.random() < 0.2}
    agreeing = [
        arrows
        for arrows, order in equivalent(dag)
        if required <= arrows
        and not forbidden & arrows
        and all(order.index(a) < order.index(b) for a in tiers[0] for b in tiers[1])
    ]
    found = mwmc.discover(
        table(dag), test=oracle(dag), required=required, forbidden=forbidden, tiers=tiers
    )
    assert skeleton_of(found) == set(map(frozenset, dag.edges))
    assert arrows_of(found) == set.intersection(*agreeing)


def test_the_fourth_rule():
    dag = nx.DiGraph(["ab", "ac", "ad", "dc", "cb"])
    found = mwmc.discover(table(dag), test=oracle(dag), required=[("d", "c")])
    assert arrows_of(found) == {("d", "c"), ("c", "b"), ("a", "b")}


def erratic(seed):
    def test(x, y, given, data):
        return random.Random(f"{seed} {sorted((x, y))} {sorted(given or ())}").random() ** 20

    return test


@pytest.mark.parametrize("seed", range(60))
def test_erratic_tests_make_no_cycle_and_break_no_rule(seed):
    rng, names = random.Random(seed), list("abcdefgh")
    rng.shuffle(names)
    pairs = list(permutations(names, 2))
    required = {p for p in rng.sample(pairs, 5) if names.index(p[0]) < names.index(p[1])}
    forbidden = set(rng.sample(pairs, 15)) - required
    tiers = [names[:2], names[-2:]]
    known = {"required": required, "forbidden": forbidden, "tiers": tiers}
    found = mwmc.discover(table(names), test=erratic(seed), **known)
    arrows = arrows_of(found)
    assert required <= arrows
    assert not forbidden & set(found.to_networkx().edges)
    ordered = nx.DiGraph([*arrows, *((a, b) for a in tiers[0] for b in tiers[1])])
    assert nx.is_directed_acyclic_graph(ordered)


@pytest.mark.parametrize("seed", range(60))
def test_erratic_tests_invent_no_collider_whatever_the_names(seed):
    names, test = "abcdefgh", erratic(seed)
    found = mwmc.discover(table(names), test=test)
    separating = {(x, y): given for x, y, given, _ in found.separating_sets.rows()}
    for x, m, y in colliders(arrows_of(found), skeleton_of(found)):
        assert m not in separating[x, y]

    mirror = dict(zip(names, reversed(names), strict=True))

    def mirrored(x, y, given, data):
        return test(mirror[x], mirror[y], [mirror[z] for z in given or ()], data)

    other = mwmc.discover(table(names), test=mirrored)
    assert {(mirror[a], mirror[b]) for a, b in arrows_of(other)} == arrows_of(found)
    assert sorted(other.edges["pvalue"]) == sorted(found.edges["pvalue"])


def scripted(pvalues):
    """Keys are "xy|given"; all else is dependent."""
    return lambda x, y, given, data: pvalues.get(f"{x}{y}|{''.join(given or ())}", 0.0)


def test_the_better_supported_of_two_clashing_colliders_is_drawn():
    test = scripted({"ac|": 0.5, "ad|": 0.5, "bd|": 0.5, "bd|c": 0.01})
    found = mwmc.discover(table("abcd"), test=test)
    assert arrows_of(found) == {("a", "b"), ("c", "b")}
    assert found.conflicts == (("b", "c", "d"),)


def test_a_weak_chain_is_not_taken_for_a_collider():
    found = mwmc.discover(table("abc"), test=scripted({"ac|": 0.08, "ac|b": 0.6}))
    assert found.edges.height == 2
    assert not arrows_of(found)


def test_forbidding_an_edge_invents_no_collider():
    found = mwmc.discover(table("abc"), test=scripted({}), forbidden=[("a", "c"), ("c", "a")])
    assert found.edges.height == 2
    assert not arrows_of(found)


def test_a_forbidden_pair_that_is_separated_still_makes_its_collider():
    test, forbidden = scripted({"ac|": 0.5}), [("a", "c"), ("c", "a")]
    found = mwmc.discover(table("abc"), test=test, forbidden=forbidden)
    assert arrows_of(found) == {("a", "b"), ("c", "b")}


def test_a_cycle_that_forbidden_directions_force_loses_its_weakest_edge():
    forbidden = [("b", "a"), ("c", "b"), ("a", "c")]
    found = mwmc.discover(table("abc"), test=scripted({"bc|": 0.04}), forbidden=forbidden)
    assert found.edges[:, :4].rows() == [("a", "b", True, 0.0), ("c", "a", True, 0.0)]


def test_an_edge_carries_its_largest_pvalue_even_if_required():
    test = scripted({"ab|": 0.01, "ab|c": 0.03, "ac|": 0.02, "bc|a": 0.7})
    found = mwmc.discover(table("abc"), test=test, required=[("b", "c")])
    assert found.edges["pvalue"].to_list() == [0.03, 0.02, 0.7]
    assert found.separating_sets.is_empty()


def test_no_question_is_asked_twice_or_past_the_depth():
    asked = []

    def test(x, y, given, data):
        asked.append((x, y, *(given or ())))
        return 0.0

    found = mwmc.discover(table("abcde"), test=test, max_depth=2)
    assert found.n_tests == len(asked) == len(set(asked)) == 10 * (1 + 3 + 3)
    assert found.depth == 2


def test_too_many_tests_are_refused_before_they_start(monkeypatch):
    monkeypatch.setattr(skeleton, "MOST_TESTS_AT_ONE_DEPTH", 300)
    with pytest.raises(ValueError, match=r"depth 2 needs more than 300 tests.*max_depth=1"):
        mwmc.discover(table("abcdefg"), test=scripted({}))


def test_a_collider_is_not_checked_past_the_depth():
    found = mwmc.discover(table("abc"), test=scripted({"ac|": 0.08, "ac|b": 0.6}), max_depth=0)
    assert (arrows_of(found), found.n_tests) == ({("a", "b"), ("c", "b")}, 3)


def untestable(pvalues):
    """As `scripted`, where None is a test that cannot be made."""

    def test(x, y, given, data):
        pvalue = scripted(pvalues)(x, y, given, data)
        return SimpleNamespace(
            pvalue=1.0 if pvalue is None else pvalue, testable=pvalue is not None
        )

    return test


def test_a_test_that_cannot_be_made_creates_no_collider():
    found = mwmc.discover(table("abc"), test=untestable({"ac|": 0.5, "ac|b": None}))
    assert (found.edges.height, arrows_of(found)) == (2, set())


def test_a_test_that_cannot_be_made_does_not_end_the_search():
    found = mwmc.discover(table("abc"), test=untestable({"ac|": None, "ac|b": 0.5}))
    assert found.separating_sets.rows() == [("a", "c", ["b"], 0.5)]
    never = mwmc.discover(table("ab"), test=untestable({"ab|": None}))
    assert never.edges[:, :4].rows() == [("a", "b", False, None)]
