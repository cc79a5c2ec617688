import pickle

import networkx as nx
import numpy as np
import pytest
from dowhy import gcm
from dowhy.gcm.falsify import FalsifyConst, validate_lmc

import mwmc

TEST = pickle.loads(pickle.dumps(mwmc.integrations.dowhy_test(rng=0)))  # as joblib sends it
TESTS = {"independence_test": TEST, "conditional_independence_test": TEST}


@pytest.mark.parametrize(
    ("edges", "verdict"), [(["ac", "bc", "cd"], "NOT_REJECTED"), (["ac", "cb", "cd"], "REJECTED")]
)
def test_only_a_wrong_graph_is_refuted(frame, edges, verdict):
    result, _ = gcm.refute_causal_structure(nx.DiGraph(edges), frame, **TESTS)
    assert result.name == verdict


@pytest.mark.parametrize(
    ("edges", "violations"), [(["ac", "bc", "cd"], 0), (["ac", "cd", "cb"], 1)]
)
def test_local_markov_conditions(frame, edges, violations):
    summary = validate_lmc(nx.DiGraph(edges), frame, significance_level=0.01, n_jobs=1, **TESTS)
    assert summary[FalsifyConst.N_VIOLATIONS] == violations


def test_a_matrix_of_numbers_and_text_is_read_column_by_column(frame):
    mixed = frame.assign(g=np.random.default_rng(0).choice(["1", "2", "3"], len(frame)))
    typed = mixed.astype({"g": "category"})
    ours = mwmc.independence_test("a", ["b", "g"], data=typed, rng=0)
    assert TEST(mixed.a.values, mixed[["b", "g"]].values) == ours.pvalue
    ours = mwmc.independence_test("a", "d", given=["c", "g"], data=typed)
    assert TEST(mixed.a.values, mixed.d.values, mixed[["c", "g"]].values) == ours.pvalue
