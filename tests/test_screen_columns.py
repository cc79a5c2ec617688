"""Sparse tables, many categories, rounding error, names that are not text, and effect sizes."""

import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import mwmc
from benchmarks.screen_given_level import factor
from mwmc._api.screen import effects, run
from mwmc._cli import main
from mwmc._core.bases.ties import tied
from tests.samples import on_strict_device
from tests.test_screen import TABLE, assert_same, screen

RNG = np.random.default_rng(0)
DEPTH = RNG.lognormal(size=120)
COUNTS = RNG.poisson(DEPTH[:, None] / 2, (120, 4)) * 1.0
COUNTS[:, 1] += COUNTS[:, 0]
COUNTS[5, 2] = np.nan


class Annotated:
    """What is used of an AnnData."""

    X = obs = var_names = None

    def __init__(self, names="abcd", **obs):
        self.X, self.var_names = sparse.csr_matrix(COUNTS), pd.Index(list(names))
        self.obs = pd.DataFrame({"depth": DEPTH, **obs})


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_gives_what_its_dense_form_does(kind):
    assert_same(screen(kind(COUNTS)), screen(COUNTS))
    assert_same(*(screen(each, target=0, given=3, rng=0) for each in (kind(COUNTS), COUNTS)))


def test_annotated_data_has_names_and_its_annotations_are_not_screened():
    named = dict(zip("abcd", COUNTS.T, strict=True))
    found = screen(Annotated(), given=pl.col("depth").log())
    assert_same(found, screen(named, given=np.log(DEPTH)))
    assert_same(screen(dict(zip("abcd", sparse.csr_array(COUNTS.T), strict=True))), screen(named))
    alone = mwmc.independence_test("a", "b", given=pl.col("depth").log(), data=Annotated())
    assert found.row(0, named=True)["pvalue"] == pytest.approx(alone.pvalue)
    assert screen(Annotated(a=DEPTH), target="obs.a")["x"].sort().to_list() == [*"bcd", "var.a"]
    with pytest.raises(ValueError, match="two columns are named 'a'"):
        screen(Annotated("abca"))


def test_a_sparse_matrix_is_not_made_dense_at_once(monkeypatch):
    monkeypatch.setattr(run, "CPU_WIDTH", 4)
    matrix = sparse.random_array((8000, 200), density=0.01, rng=np.random.default_rng(1))
    screen(COUNTS)  # imports
    tracemalloc.start()
    screen(matrix, target=0, top=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 8000 * 200


def test_the_command_line_reads_annotated_data_and_counts_all_findings(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "anndata", SimpleNamespace(read_h5ad=lambda _: Annotated()))
    assert main(["screen", "cells.h5ad", "--given", "depth", "--exclude", "c"]) == 0
    assert "given depth in 1 of the 3 pairs tested" in capsys.readouterr().out
    assert main(["screen", "example:auto_mpg", "--top", "2"]) == 0
    assert "in 28 of the 28 pairs tested" in capsys.readouterr().out


def test_hundreds_of_categories_keep_their_power_and_their_level():
    rng = np.random.default_rng(2)
    codes, noise = rng.integers(300, size=700), rng.normal(size=(700, 200))
    table = {
        "means": 0.6 * rng.normal(size=300)[codes] + noise[:, 0],
        "nested": factor(np.where(rng.random(700) < 0.3, codes // 3, rng.integers(100, size=700))),
        "stranger": factor(rng.integers(200, size=700)).shift(2),  # two gaps
    }
    found = dict(screen(table, target=factor(codes)).select("x", "pvalue").rows())
    assert max(found["means"], found["nested"]) < 1e-3 < 0.01 < found["stranger"]
    assert 0.005 < (screen(noise, target=factor(codes))["pvalue"] <= 0.05).mean() < 0.07


def change(low, high, steps, dtype=np.float64):
    rng = np.random.default_rng(3)
    before = np.round(rng.uniform(low, high, 3000), 1)
    return np.round(before + rng.choice(steps, 3000), 1).astype(dtype) - before.astype(dtype)


@pytest.mark.parametrize(
    "values",
    [
        change(1, 40, [-0.1, 0, 0.1, 0.2]),
        change(1e5, 1e7, [0, 0.1]),
        change(1, 40, [0.1]),
        change(1, 40, [-0.1, 0.1, 0.2], np.float32),
        change(1, 40, [-0.1, 0.1, 0.2]) * 2.2046,
        RNG.dirichlet(np.ones(5), 200).sum(axis=1),
    ],
)
def test_values_that_differ_by_rounding_error_are_tied(values):
    assert len(set(tied(values))) == len(set(values.round(3))) < len(set(values))
    assert tied(values) == pytest.approx(values, abs=1e-5)
    assert np.array_equal(
        np.from_dlpack(tied(on_strict_device(values)), device="cpu"), tied(values)
    )


@pytest.mark.parametrize(
    "values",
    [
        np.append(DEPTH * 1e-12, 1),
        np.append(10 ** -RNG.uniform(12, 19, 20), RNG.random(100).round(2)),
        1 + 1e-13 * DEPTH,
        1.7e9 + 86400 * RNG.integers(30, size=120) + DEPTH,
        np.append(RNG.integers(30000, 30020, 200) / 2**16, 9),
        np.array([5000.0, 5001, 9e12, 9e12 + 1]),
        np.array([-1.7e308, 0, 1, 1.7e308]),
    ],
)
def test_small_differences_that_are_real_stay(values):
    assert tied(values) is values


def test_rounding_error_is_no_signal_in_a_screen_with_gaps():
    before = np.round(np.random.default_rng(3).uniform(1, 40, 3000), 1)
    values = np.where(np.arange(3000) % 9, change(1, 40, [0, 0.1]), np.nan)
    found, rounded = (screen({"x": each, "y": before}) for each in (values, values.round(8)))
    assert found["pvalue"].item() == rounded["pvalue"].item() > 0.05


def test_names_of_pandas_need_not_be_text():
    days = pd.date_range("2020-01-01", periods=3)
    levels = pd.MultiIndex.from_tuples([("score", "pre"), ("score", "post"), ("age", "")])
    matrix = TABLE[:60, :3].to_numpy()
    expected = mwmc.independence_test(*matrix.T[:2], given=matrix[:, 2]).pvalue
    for names in (levels, days, [0.5, 1.5, 2.5]):
        frame, (x, y, z) = pd.DataFrame(matrix, columns=names), names
        assert mwmc.independence_test(x, y, given=[z], data=frame).pvalue == expected
        assert screen(frame, target=y, given=z)["pvalue"].item() == pytest.approx(expected)


@pytest.mark.parametrize("given", [None, "x"])
def test_effect_sizes_are_those_of_one_test(given):
    table = TABLE.select("x", "rounded", "patchy", "group")
    for row in mwmc.screen(table, given=given).iter_rows(named=True):
        alone = mwmc.independence_test(row["x"], row["y"], given=given, data=table, rng=0)
        assert row["strength"] == pytest.approx(alone.strength.estimate)
        assert row["slope_high"] == (alone.slope and pytest.approx(alone.slope.high))


def test_a_long_result_has_effect_sizes_for_its_first_findings(monkeypatch):
    monkeypatch.setattr(effects, "USUAL_PAIRS", 4)
    table = {
        "a": DEPTH,
        "b": DEPTH**2,
        "c": np.sin(np.arange(120)),
        "d": np.cos(np.arange(120) ** 2),
    }
    counts = [mwmc.screen(table, effects=e)["strength"].count() for e in (None, 2, True, False)]
    assert counts == [1, 2, 6, 0]


def test_repeated_rows_are_named():
    with pytest.warns(UserWarning, match="100 of 200 rows are exact repeats"):
        screen(np.tile(RNG.normal(size=(100, 3)), (2, 1)))


def test_hundreds_of_categories_keep_their_power_given_a_confounder():
    rng = np.random.default_rng(4)
    codes, z = rng.integers(150, size=800), rng.normal(size=800)
    y = z + 0.5 * rng.normal(size=150)[codes] + rng.normal(size=800)
    assert screen({"many": factor(codes), "y": y}, given=z)["pvalue"].item() < 1e-5
