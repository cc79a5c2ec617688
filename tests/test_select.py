"""`select`."""

import array_api_strict as xp
import numpy as np
import polars as pl
import pytest

import mwmc


@pytest.fixture(scope="module")
def data():
    """The blanket is a curved cause, a child and the child's other parent."""
    cause, spouse, *noise = np.random.default_rng(0).normal(size=(25, 300))
    y = cause**2 + noise[0]
    columns = {"y": y, "cause": cause, "child": y + 2 * spouse + noise[1], "spouse": spouse}
    columns |= {"proxy": cause + 0.5 * noise[2], "copy": 2 * cause, "constant": np.ones(300)}
    return pl.DataFrame(columns | {f"n{j}": each for j, each in enumerate(noise[3:])})


def test_the_markov_blanket_is_found_with_the_tests_own_pvalues(data):
    found = mwmc.select(data, target="y", rng=0)
    assert found["column"].to_list() == ["cause", "child", "spouse"]
    ours = mwmc.independence_test("spouse", "y", given=["cause", "child"], data=data)
    assert found["pvalue"][2] == pytest.approx(ours.pvalue)
    assert found["trend_high"][2] < 0 < found["trend_low"][1]


def test_a_column_that_enters_first_leaves_once_it_is_redundant():
    a, b, e, f = np.random.default_rng(0).normal(size=(4, 300))
    columns = {"a": a, "b": b, "mix": a + b + 0.7 * f}
    assert mwmc.select(columns, target=a + b + e, max_columns=1)["column"].to_list() == ["mix"]
    on_device = {name: xp.asarray(v, device=xp.Device("device1")) for name, v in columns.items()}
    assert sorted(mwmc.select(on_device, target=a + b + e)["column"]) == ["a", "b"]


def test_given_columns_are_allowed_for_and_noise_is_not_chosen(data):
    found = mwmc.select(data.drop("child"), target="y", given="cause", rng=0)
    assert (found.height, found.columns[:4]) == (0, ["column", "pvalue", "n", "strength"])


def test_a_target_that_the_chosen_columns_determine_ends_the_search():
    a, b, c = np.random.default_rng(0).random((3, 300)) < 0.4
    target = np.where(a | b, "ill", "well")
    assert sorted(mwmc.select({"a": a, "b": b, "c": c}, target=target)["column"]) == ["a", "b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Y"}, "did you mean 'y'"),
        ({"target": ["y", "cause"]}, "target has 2 columns"),
        ({"target": None}, "not None"),
        ({"target": "y", "given": "y"}, "both the target and given"),
        ({"target": "y", "max_columns": 0}, "max_columns must be"),
        ({"target": "y", "alpha": 0}, "alpha must be"),
        ({"target": np.arange(9)}, "300 rows but target has 9"),
        ({"target": "y", "cluster": np.arange(300) % 3}, "too few clusters"),
    ],
)
def test_bad_options_are_refused(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mwmc.select(data, **options)
