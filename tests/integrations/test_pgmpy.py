import pandas as pd
import pytest
from pgmpy.base import DAG
from pgmpy.causal_discovery import PC
from pgmpy.metrics import FisherC, ImpliedCIs

import mwmc


@pytest.mark.parametrize(
    "options", [{"variant": "stable"}, {"variant": "parallel"}, {"orient_rule": "pvalue"}]
)
def test_pc_finds_the_network(frame, options):
    test = mwmc.integrations.pgmpy_test(frame, rng=0)
    search = PC(ci_test=test, significance_level=0.01, show_progress=False, n_jobs=2, **options)
    assert sorted(search.fit(frame).causal_graph_.edges) == [("a", "c"), ("b", "c"), ("c", "d")]


def test_pvalues_are_ours_with_categories_and_numbered_columns(frame):
    coded = frame.assign(c=pd.cut(frame.c, 4, labels=list("pqrs")).astype(str))
    test = mwmc.integrations.pgmpy_test(coded.set_axis(range(4), axis=1), rng=5)
    ours = mwmc.independence_test("b", "d", given="c", data=coded, rng=5)
    assert test(1, 3, (2,), significance_level=0.05) == (ours.pvalue > 0.05)
    assert (test.p_value_, test.effect_size_) == (ours.tail_pvalue, ours.coefficient)


def test_any_level_works_and_another_table_is_refused(frame):
    test = mwmc.integrations.pgmpy_test(frame)
    assert not test("a", "c", [], significance_level=1e-6)
    with pytest.raises(ValueError, match="no column 'z'"):
        test("a", "z")


def test_text_that_looks_like_numbers_is_a_category(frame):
    coded = frame.assign(c=(frame.index % 30).astype(str))
    test = mwmc.integrations.pgmpy_test(coded, rng=0)
    ours = mwmc.independence_test("a", "b", strata=frame.index.to_numpy() % 30, data=frame, rng=0)
    assert test.run_test("a", "b", ["c"])[1] == ours.pvalue


def test_arrays_and_metrics_work(frame):
    matrix = frame.to_numpy()[:, [0, 2]]
    search = PC(ci_test=mwmc.integrations.pgmpy_test(matrix, rng=0), show_progress=False)
    assert search.fit(matrix).skeleton_.has_edge("x0", "x1")
    test, wrong = mwmc.integrations.pgmpy_test(frame, rng=0), DAG(["ab", "bc", "cd"])
    assert FisherC(test, show_progress=False).evaluate(frame, wrong) < 1e-3
    assert len(ImpliedCIs(test, show_progress=False).evaluate(frame, wrong)) == 3


def test_errors_name_the_columns(frame):
    with pytest.raises(ValueError, match="a, d have 0 complete rows"):
        mwmc.integrations.pgmpy_test(frame.assign(d=float("nan")))("a", "d")
    with pytest.raises(ValueError, match="test of a and b given c, d: too few rows"):
        mwmc.integrations.pgmpy_test(frame[:12])("a", "b", ["c", "d"])
