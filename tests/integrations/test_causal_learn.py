import json

import numpy as np
import pytest
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.utils.cit import CIT

import mwmc

NAME = mwmc.integrations.causal_learn_test()


def test_pc_finds_the_network(frame):
    graph = pc(frame.to_numpy(), 0.01, NAME, show_progress=False, rng=0).G
    assert sorted(map(str, graph.get_graph_edges())) == ["X1 --> X3", "X2 --> X3", "X3 --> X4"]


def test_fci_finds_the_network(frame):
    _, edges = fci(frame.to_numpy(), NAME, 0.01, show_progress=False, rng=0)
    assert sorted(map(str, edges)) == ["X1 o-> X3", "X2 o-> X3", "X3 --> X4"]


def test_pvalues_are_ours_with_gaps_in_either_order(frame):
    gappy = frame.assign(d=frame.d.mask(frame.index % 7 == 0))
    test = CIT(gappy.to_numpy(), NAME, rng=4, n_resamples=199)
    ours = mwmc.independence_test("a", "b", data=gappy, rng=4, n_resamples=199)
    assert test(1, 0) == test(0, 1, []) == ours.pvalue
    assert test(3, 0, (2,)) == mwmc.independence_test("a", "d", given="c", data=gappy).pvalue


def test_categorical_columns_have_no_order(frame):
    codes = np.random.default_rng(0).integers(20, size=len(frame))
    matrix = np.column_stack([frame.a, frame.b, codes])
    ours = mwmc.independence_test(frame.a, frame.b, strata=codes, rng=0)
    assert CIT(matrix, NAME, categorical=[2], rng=0)(0, 1, [2]) == ours.pvalue
    with pytest.raises(ValueError, match="categorical must be from 0 to 2"):
        CIT(matrix, NAME, categorical=[3])


def test_an_unknown_option_is_refused(frame):
    with pytest.raises(TypeError, match="kernelX"):
        CIT(frame.to_numpy(), NAME, kernelX="Gaussian")


def test_a_cache_serves_only_the_same_options_and_data(frame, tmp_path):
    def pvalue(matrix, **options):
        test = CIT(matrix, NAME, cache_path=str(path), rng=0, **options)
        found = test(0, 1)
        path.write_text(json.dumps(test.pvalue_cache))
        return found, len(test.pvalue_cache)

    path, matrix = tmp_path / "cache.json", frame.to_numpy().copy()
    first, size = pvalue(matrix)
    assert pvalue(matrix) == (first, size)
    assert (
        pvalue(matrix, n_resamples=19)[0] == CIT(matrix, NAME, rng=0, n_resamples=19)(0, 1) != first
    )
    matrix[10:-10, 1] = matrix[10:-10, 0]  # causal-learn hashes only the ends of the data
    assert pvalue(matrix)[0] < 1e-6
