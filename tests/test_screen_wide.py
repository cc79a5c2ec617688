"""Wide tables given confounders, whose columns are each fitted once."""

from concurrent.futures import ThreadPoolExecutor

import array_api_strict
import numpy as np
import polars as pl
import pytest

import mwmc
from benchmarks.screen_given_level import CASES, factor
from mwmc._api.screen import fitted, retests, run
from mwmc._core.conditional import crossing, mixed_model, panels
from mwmc._core.linalg import Span, standardised
from mwmc._core.regression import confounders
from tests.test_screen import assert_same, by_pair, screen

RNG = np.random.default_rng(0)
N = 150
Z = np.round(RNG.normal(size=N), 2)
NOISE = RNG.normal(size=(7, N)) + np.sin(2 * Z)
TABLE = {
    "a": NOISE[0],
    "b": NOISE[0] + NOISE[1],
    "c": np.exp(NOISE[2]),
    "counts": RNG.poisson(np.exp(NOISE[3] - 1)),
    "flag": NOISE[4] + NOISE[0] > 1,
    "group": factor(np.digitize(NOISE[5], [-0.5, 0.5])),
    "one": np.ones(N),
    "of z": Z**2,
}


@pytest.fixture(scope="module")
def pair_by_pair():
    return screen(TABLE, given=Z)


@pytest.fixture
def wide(monkeypatch):
    """Every table counts as wide, and no pair is tested again."""
    monkeypatch.setattr(run, "FEW_PAIRS", 0)
    monkeypatch.setattr(retests, "RETESTED_QVALUE", -1)


@pytest.mark.usefixtures("wide")
def test_complete_columns_get_the_pvalue_of_one_test(pair_by_pair, monkeypatch):
    monkeypatch.setattr(crossing, "_FEW_PAIRS", 0)
    monkeypatch.setattr(crossing, "_FEW_ENTRIES", 0)
    assert_same(screen(TABLE, given=Z), pair_by_pair)
    assert pair_by_pair["testable"].sum() == 28 - 6


@pytest.mark.usefixtures("wide")
def test_memory_and_executors_change_only_how_often_a_column_is_fitted(pair_by_pair, monkeypatch):
    fits, read = [], panels._read
    monkeypatch.setattr(panels, "_read", lambda *a, **k: fits.append(1) or read(*a, **k))
    monkeypatch.setattr(run, "CPU_WIDTH", 4)
    assert_same(screen(TABLE, given=Z), pair_by_pair)
    assert len(fits) == len(TABLE)
    monkeypatch.setattr(fitted, "HELD_BYTES", 1)
    assert_same(screen(TABLE, given=Z), pair_by_pair)
    assert len(fits) > 2 * len(TABLE)
    with ThreadPoolExecutor(1) as executor:
        assert_same(screen(TABLE, given=Z, executor=executor), pair_by_pair)


@pytest.mark.usefixtures("wide")
def test_gaps_and_boxes_run_on_another_device(monkeypatch):
    monkeypatch.setattr(confounders, "BOX_ROWS", 100)
    table = {"a": TABLE["a"], "b": np.where(np.quantile(Z, 0.55) > Z, np.nan, TABLE["b"])}
    device = array_api_strict.Device("device1")
    moved = {name: array_api_strict.asarray(each, device=device) for name, each in table.items()}
    found = screen(table, given=Z)
    assert found["pvalue"].item() < 1e-6
    assert_same(screen(moved, given=Z), found)


def test_missing_rows_are_filtered_as_if_they_were_not_there():
    rng = np.random.default_rng(1)
    z, present = rng.random(120), rng.random(120) < 0.8
    rows = standardised((2 * np.sin(25 * z) + rng.normal(size=120))[None, present])
    spectrum = mixed_model.Spectrum.of(confounders.prepare([z], [False]))
    found = spectrum.at(present).filtered(rows, [Span(rows[:0])] * 2, np.ones(1))
    scores = spectrum._functions(found.scores)[0]
    # Generalised least squares on the rows that are present, by the best ratio of variances.
    basis = spectrum.coordinates(np.eye(120))[present]
    kernel = (basis * (spectrum.eigenvalues @ spectrum.bands)) @ basis.T
    direct = [
        np.linalg.solve(np.eye(len(kernel)) + a * kernel, rows[0]) for a in 2.0 ** np.arange(8)
    ]
    assert np.corrcoef(scores[present], direct)[0, 1:].max() > 0.99
    assert np.sum(scores[~present] ** 2) < 0.01 * np.sum(scores**2)


@pytest.mark.parametrize("case", ["smooth, 50% gaps", "5 sites, 20% gaps", "rough, gaps by row"])
def test_the_level_holds_and_a_planted_pair_is_found(case):
    rng = np.random.default_rng(2)
    noise = rng.normal(size=(400, 45))
    noise[:, 1] = (noise[:, 1] + 2 * noise[:, 0]) / 5**0.5
    values, z = CASES[case](noise, rng)
    found = screen(values, given=z)
    null = found.filter((pl.col("x") != "0") | (pl.col("y") != "1"))["pvalue"]
    assert (null <= 0.05).mean() < 0.06
    assert null.min() > 0.01 / len(null)
    assert found.row(0)[:2] == ("0", "1")


def test_genes_that_few_cells_have_give_no_tiny_pvalues():
    rng = np.random.default_rng(1)
    values, z = CASES["normalised counts"](rng.normal(size=(600, 450)), rng)
    seen = np.count_nonzero(values, axis=0)
    z["type"] = z["type"].cast(pl.String).cast(int)
    assert screen(values[:, (seen == 1) | (seen == 6)], given=z)["pvalue"].min() > 1e-4


@pytest.mark.usefixtures("wide")
def test_gaps_that_each_column_makes_in_the_other_are_no_dependence():
    x, y, z = np.random.default_rng(3).normal(size=(3, 2000))
    table = {"x": np.where(y > -0.3, x, np.nan), "y": np.where(x > -0.3, y, np.nan)}
    assert screen(table, given=z)["pvalue"].item() > 0.01


@pytest.mark.usefixtures("wide")
def test_too_few_rows_are_no_test():
    early, late = np.arange(N) < 80, np.arange(N) >= 75
    table = {"early": np.where(early, NOISE[0], np.nan), "late": np.where(late, NOISE[0], np.nan)}
    table["short"] = np.where(np.arange(N) < 8, NOISE[0], np.nan)
    assert screen(table, given=Z).select("pvalue", "testable").unique().rows() == [(1, False)]


def test_the_strongest_pairs_of_brief_fits_get_the_whole_test(pair_by_pair, monkeypatch):
    monkeypatch.setattr(run, "FEW_PAIRS", 0)
    monkeypatch.setattr(fitted, "MOST_DETAILED_VALUES", 0)
    found = screen(TABLE, given=Z)
    assert_same(found.head(2), pair_by_pair.head(2))
    brief, whole = (
        by_pair(each).filter(pl.col("pvalue") < 1)["pvalue"] for each in (found, pair_by_pair)
    )
    assert brief.to_list() != pytest.approx(whole.to_list())


@pytest.mark.parametrize(
    ("role", "is_wide"), [("cluster", False), ("strata", False), ("strata", True)]
)
def test_a_panel_gets_the_test_of_its_design(role, is_wide, monkeypatch):
    monkeypatch.setattr(run, "FEW_PAIRS", 0 if is_wide else 500)
    walks = np.random.default_rng(4).normal(size=(3, 25, 12)).cumsum(axis=2).reshape(3, -1)
    table = {"a": walks[0], "b": walks[1], "c": walks[0] + walks[2]}
    table["subject"] = [f"s{k // 12}" for k in range(300)]
    for row in mwmc.screen(table, **{role: "subject"}).iter_rows(named=True):
        alone = mwmc.independence_test(row["x"], row["y"], data=table, **{role: "subject"})
        assert alone.method == "cluster"
        assert (row["pvalue"], row["trend_low"]) == pytest.approx((alone.pvalue, alone.trend.low))


def test_too_few_clusters_are_refused():
    with pytest.raises(ValueError, match="too few clusters: group has 3"):
        screen(TABLE, cluster="group")
