import pandas as pd
import pytest
from pgmpy.causal_discovery import PC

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
    assert (test.p_value_, test.effect_size_) == (ours.pvalue, ours.coefficient)


def test_an_unreachable_level_and_another_table_are_refused(frame):
    test = mwmc.integrations.pgmpy_test(frame)
    with pytest.raises(ValueError, match="more n_resamples"):
        test("a", "b", [], significance_level=1e-4)
    with pytest.raises(ValueError, match="no column 'z'"):
        test("a", "z")
