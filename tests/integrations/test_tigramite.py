import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
from tigramite.data_processing import DataFrame
from tigramite.pcmci import PCMCI

import mwmc


@pytest.fixture(scope="module")
def series():
    values = np.random.default_rng(0).normal(size=(400, 3))
    for t in range(2, len(values)):
        values[t] += 0.5 * values[t - 1, 0], 0.6 * values[t - 1, 0] ** 2, np.cos(values[t - 2, 1])
    return values


@pytest.mark.parametrize("method", ["run_pcmci", "run_pcmciplus"])
def test_pcmci_finds_nonlinear_lagged_links(series, method):
    search = PCMCI(DataFrame(series), mwmc.integrations.tigramite_test(rng=0))
    found = getattr(search, method)(tau_max=2, pc_alpha=0.01)
    assert np.argwhere(found["p_matrix"] <= 0.002).tolist() == [[0, 0, 1], [0, 1, 1], [1, 2, 2]]


def test_a_copy_gives_our_value_and_pvalue(series):
    test = pickle.loads(pickle.dumps(copy.deepcopy(mwmc.integrations.tigramite_test(rng=2))))
    x, y, z = series[1:, :1], series[1:, 2:], series[:-1]
    for given in (None, z):
        ours = mwmc.independence_test(x, y, given=given, rng=2)
        assert test.run_test_raw(x, y, given) == (ours.coefficient, ours.pvalue)
    array = np.hstack([x, y, z]).T
    assert test.get_shuffle_significance(array, np.array([0, 1, 2, 2, 2]), 0.0) == ours.pvalue


def test_masks_and_discrete_variables_are_honoured(series):
    values = np.column_stack([series[:, :2], np.random.default_rng(1).integers(20, size=400)])
    mask, kinds = np.zeros(values.shape, dtype=bool), np.zeros(values.shape, dtype=int)
    mask[:100], kinds[:, 2] = True, 1
    test = mwmc.integrations.tigramite_test(mask_type="y", rng=0)
    test.set_dataframe(DataFrame(values, mask=mask, data_type=kinds))
    x, y, z = values[100:].T
    ours = mwmc.independence_test(x, y, strata=z, rng=0)
    assert test.run_test([(0, 0)], [(1, 0)], [(2, 0)])[1] == ours.tail_pvalue


def test_the_libraries_stay_optional():
    program = """
import sys
sys.modules.update(dict.fromkeys(["tigramite", "causallearn", "pgmpy", "dowhy", "sklearn"]))
import mwmc
mwmc.integrations.tigramite_test()
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "this adapter needs tigramite: pip install tigramite" in run.stderr


def test_the_level_can_be_left_to_tigramite():
    series = np.random.default_rng(0).normal(size=(150, 2))
    series[1:, 1] += series[:-1, 0] ** 2
    search = PCMCI(DataFrame(series), mwmc.integrations.tigramite_test(n_resamples=99, rng=0))
    assert (0, -1) in search.run_pc_stable(pc_alpha=None)[1]
    criterion = search.cond_ind_test.get_model_selection_criterion
    assert criterion(1, [(0, -1)], 1) < criterion(1, [(0, -1), (1, -1)], 1) < criterion(1, [], 1)


def test_errors_name_the_series():
    series = np.random.default_rng(0).normal(size=(12, 2))
    test = mwmc.integrations.tigramite_test()
    test.set_dataframe(DataFrame(series, var_names=["rain", "flow"]))
    with pytest.raises(ValueError, match="rain at lag 1 and flow at lag 0 given flow at lag 1"):
        test.run_test([(0, -1)], [(1, 0)], [(1, -1)], tau_max=1)
