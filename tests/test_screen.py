"""`screen`: its rows against slow references, its options, and its input."""

import sys
from functools import partial
from itertools import combinations

import array_api_strict
import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import mwmc
from mwmc._api.screen import run
from mwmc._core.screening import discoveries, spearman, tables

matplotlib.use("Agg")

# Effect sizes have tests of their own, and would take most of the time.
screen = partial(mwmc.screen, effects=False)


def mixed_table(n=240, seed=0):
    rng = np.random.default_rng(seed)
    x, noise = rng.normal(size=n), rng.normal(size=(4, n))

    def gaps(values, share):
        return pl.Series(values).scatter(np.flatnonzero(rng.random(n) < share), None)

    return pl.DataFrame(
        {
            "x": x,
            "square": x**2 + 0.5 * noise[0],
            "rounded": np.round(x + noise[1]),
            "flag": noise[2] > 1.5,
            "zeros": (rng.random(n) < 0.2) * rng.lognormal(size=n),
            "patchy": gaps(np.exp(x + noise[3]), 0.2),
            "patchy ties": gaps(rng.poisson(1, n), 0.3),
            "group": np.array(list("abcd"))[np.digitize(np.abs(x) + noise[2] / 3, [0.3, 0.7, 1.2])],
            "patchy group": gaps(rng.choice(list("uvw"), n), 0.1),
        }
    )


def by_pair(found):
    """With each pair's names in alphabetical order, and the pairs too."""
    names = {"x": pl.min_horizontal("x", "y"), "y": pl.max_horizontal("x", "y")}
    return found.with_columns(**names).sort("x", "y")


def assert_same(left, right):
    assert_frame_equal(by_pair(left), by_pair(right), rel_tol=1e-8, abs_tol=1e-11)
    np.testing.assert_allclose(by_pair(left)["pvalue"], by_pair(right)["pvalue"], rtol=1e-8)


TABLE = mixed_table()


@pytest.fixture(scope="module")
def found():
    return screen(TABLE)


def test_every_pair_has_one_row_and_the_strongest_come_first(found):
    assert found.columns[:6] == ["x", "y", "n", "coefficient", "pvalue", "qvalue"]
    assert sorted(found.select("x", "y").rows()) == sorted(combinations(TABLE.columns, 2))
    assert found["pvalue"].is_sorted()
    significant = set(found.filter(pl.col("qvalue") < 1e-4).select("x", "y").rows())
    assert {("x", "square"), ("x", "rounded"), ("x", "patchy"), ("x", "group")} <= significant
    assert not any({"zeros", "patchy ties", "patchy group"} & set(pair) for pair in significant)


def test_correlations_are_those_of_the_pairs_complete_rows(found):
    for row in found.iter_rows(named=True):
        pair = TABLE.select(row["x"], row["y"]).drop_nulls()
        assert row["n"] == len(pair)
        if "group" in row["x"] + row["y"]:
            assert (row["pearson"], row["spearman"]) == (None, None)
        else:
            x, y = pair.to_numpy().astype(float).T
            assert row["pearson"] == pytest.approx(stats.pearsonr(x, y).statistic, abs=1e-12)
            assert row["spearman"] == pytest.approx(stats.spearmanr(x, y).statistic, abs=1e-12)


def test_the_coefficient_is_that_of_independence_test(found):
    for x, y, coefficient in found.select("x", "y", "coefficient").rows():
        alone = mwmc.independence_test(x, y, data=TABLE, n_resamples=1, rng=0).coefficient
        assert coefficient == pytest.approx(alone, abs=0.06 if "patchy" in x + y else 1e-7)


@pytest.mark.parametrize("fdr", ["bh", "by"])
def test_qvalues_are_scipys_and_count_the_pairs_that_are_not_kept(fdr, monkeypatch):
    monkeypatch.setattr(discoveries, "CPU_CHUNK", 7)
    every = screen(TABLE, fdr=fdr)
    np.testing.assert_allclose(
        every["qvalue"], stats.false_discovery_control(every["pvalue"], method=fdr)
    )
    assert_same(screen(TABLE, fdr=fdr, top=17), every.head(17))
    assert_same(screen(TABLE, fdr=fdr, max_qvalue=0.05), every.filter(pl.col("qvalue") <= 0.05))
    assert screen(TABLE, fdr=fdr, max_qvalue=0).schema == every.schema


@pytest.mark.parametrize("target", ["x", "patchy", "group"])
def test_a_target_gives_the_rows_of_its_pairs(found, target):
    against = screen(TABLE, target=target)
    assert against["y"].unique().to_list() == [target]
    own = found.filter((pl.col("x") == target) | (pl.col("y") == target))
    assert_same(against.drop("qvalue"), own.drop("qvalue"))


def test_a_target_may_be_an_array_a_list_an_expression_a_number_or_several():
    expected = screen(TABLE, target="rounded").drop("y")
    rest, values = TABLE.drop("rounded"), TABLE["rounded"]
    for data, target in [
        (rest, values.to_numpy()),
        (rest, values.cast(int).to_list()),
        (TABLE, values),
        (TABLE, pl.col("rounded") * 2),
    ]:
        assert_frame_equal(screen(data, target=target).drop("y"), expected)
    matrix = TABLE.select("x", "square", "zeros").to_numpy()
    assert screen(matrix, target=0).select("x", "y").rows() == [("1", "0"), ("2", "0")]
    assert len(screen(TABLE, target=["x", "group"])) == 2 * 7
    assert len(screen(rest.rename({"x": "target"}), target=values.to_numpy())) == 8


@pytest.mark.parametrize("given", ["x", ["patchy", "group"]])
def test_given_confounders_a_row_is_the_regression_test(given):
    table = TABLE.select("x", "square", "rounded", "patchy", "patchy group", "group")
    rows = screen(table, given=given)
    assert not {*rows["x"], *rows["y"]} & {*np.atleast_1d(given)}
    for row in rows.iter_rows(named=True):
        alone = mwmc.independence_test(row["x"], row["y"], given=given, data=table)
        assert row["n"] == alone.n
        assert (row["pvalue"], row["coefficient"]) == pytest.approx(
            (alone.pvalue, alone.coefficient)
        )


def test_a_pair_with_too_few_rows_has_no_evidence():
    x = np.arange(40.0)
    table = {"early": np.where(x < 21, x, np.nan), "late": np.where(x > 17, x, np.nan)}
    table["empty"] = np.full(40, np.nan)
    for given in (None, np.sin(x)):
        rows = screen(table, given=given)
        assert sorted(rows["n"]) == [0, 0, 3]
        assert rows["pvalue"].to_list() == [1, 1, 1]


def test_the_order_of_columns_and_the_threads_change_nothing(found):
    assert_frame_equal(by_pair(screen(TABLE[:, ::-1])), by_pair(found), check_exact=True)
    wide = np.random.default_rng(0).poisson(2, size=(60, 300))
    assert_frame_equal(screen(wide, workers=3), screen(wide, workers=1), check_exact=True)
    renamed = {"x": 299 - pl.col("x").cast(int), "y": 299 - pl.col("y").cast(int)}
    flipped = screen(wide[:, ::-1]).with_columns(**renamed)
    assert_same(flipped, screen(wide).cast({"x": int, "y": int}))


def test_tiles_and_stretches_of_rows_change_nothing(found, monkeypatch):
    monkeypatch.setattr(run, "CPU_WIDTH", 2)
    monkeypatch.setattr(tables, "EXACT_ROWS", 50)
    monkeypatch.setattr(spearman, "HELD_RANKS", 1)
    assert_same(screen(TABLE), found)


def test_the_order_of_rows_changes_nothing(found):
    assert_same(screen(TABLE.sort("square")), found)


@pytest.mark.parametrize("given", [None, "x"])
def test_tiles_run_on_another_device(given):
    table = TABLE[: 240 if given else 1200].drop("flag", "zeros") if given else mixed_table(1200)
    device = array_api_strict.Device("device1")
    moved = {
        c.name: c
        if c.dtype == pl.String
        else array_api_strict.asarray(c.cast(float).to_numpy(), device=device)
        for c in table
    }
    assert_same(screen(moved, given=given), screen(table, given=given))


def test_every_kind_of_table_gives_the_same(found):
    for table in (
        TABLE.lazy(),
        TABLE.to_pandas(),
        TABLE.to_arrow(),
        TABLE.to_dict(as_series=False),
    ):
        assert_same(screen(table), found)
    matrix = TABLE[:, :3].to_numpy()
    for table in (matrix.tolist(), pd.DataFrame(matrix), np.ma.array(matrix)):
        assert_same(screen(table), screen(matrix))


def test_one_strong_pair_among_half_a_million_is_found():
    rng = np.random.default_rng(0)
    table = rng.normal(size=(100, 1000))
    table[:, ::7] = np.round(table[:, ::7])
    table[:, 900] = np.cos(2 * table[:, 3]) + 0.3 * rng.normal(size=100)
    (row,) = screen(table, max_qvalue=0.05).rows(named=True)
    assert (row["x"], row["y"]) == ("3", "900")
    assert abs(row["spearman"]) < 0.3 < 0.7 < row["coefficient"]


def test_constant_duplicate_and_extreme_columns():
    x = np.random.default_rng(0).normal(size=3000)
    offset = (x * 1e6).astype(np.int64) + 2**62
    table = {"x": x, "huge": x * 1e307, "tiny": x * -1e-300, "offset": offset, "one": np.ones(3000)}
    table["one with x"] = np.where(x > 0, 1.0, np.nan)
    rows = screen(table)
    constant = pl.col("y").str.starts_with("one")
    assert rows.filter(constant)[:, 3:8].unique().rows() == [(0, 1, 1, 0, 0)]
    copies = rows.filter(~constant)
    np.testing.assert_allclose(np.abs(copies.select("coefficient", "pearson", "spearman")), 1)
    assert copies["pvalue"].to_list() == [sys.float_info.min] * 6


def test_a_column_that_is_constant_only_in_the_shared_rows():
    x = np.arange(50.0)
    rows = screen({"a": np.maximum(x, 30.1) / 7, "b": np.where(x < 30, np.sin(x), np.nan)})
    assert rows[:, 2:8].rows() == [(30, 0, 1, 1, 0, 0)]


@pytest.mark.parametrize("far", [1e5, 1e9, 1e200])
def test_values_in_rows_that_are_dropped_do_not_blur_pearsons_correlation(far):
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    dropped = np.arange(50) < 30
    rows = screen({"a": x + far * dropped, "b": np.where(dropped, np.nan, x + noise)})
    assert rows["pearson"].item() == pytest.approx(np.corrcoef(x[30:], (x + noise)[30:])[0, 1])


def test_pairs_whose_pvalues_underflow_keep_their_order():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    rows = screen({"a": x + 2 * noise, "b": x + noise / 2, "c": x + noise}, target=x)
    assert rows["x"].to_list() == ["b", "c", "a"]


def test_more_categories_than_bins_are_screened():
    rng = np.random.default_rng(0)
    codes = rng.integers(100, size=2000)
    table = {"town": [f"t{k}" for k in codes], "price": np.sin(codes) + rng.normal(size=2000)}
    assert screen(table)["pvalue"].item() < 1e-10


def test_columns_that_cannot_be_screened_are_named_in_one_warning(found):
    labels = [f"row {k}" for k in range(len(TABLE))]
    table = TABLE.with_columns(
        id=pl.Series(labels),
        key=pl.Series(labels, dtype=pl.Categorical),
        nested=pl.Series([[1, 2]] * len(TABLE)),
        typo=pl.Series(["oops", *map(str, range(len(TABLE) - 1))]),
    )
    with pytest.warns(
        mwmc.ColumnsLeftOutWarning, match="(?s)id .*key .*nested .*typo .*oops"
    ) as heard:
        assert_same(screen(table), found)
    assert [warning.filename for warning in heard] == [__file__]
    for role in ("target", "given"):
        for name in ("id", "key"):
            with pytest.raises(ValueError, match=f"^{name} "):
                screen(table, **{role: name})


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TABLE, {"target": "sqare"}, "no column 'sqare'; did you mean 'square'"),
        (TABLE, {"given": ["x", "nope"]}, "no column 'nope'"),
        (TABLE, {"target": "x", "given": "x"}, "x is both the target and given"),
        (TABLE, {"target": []}, "target has no columns"),
        (TABLE, {"target": np.arange(7)}, "has 240 rows but target has 7"),
        (TABLE, {"nan_policy": "raise"}, "patchy is missing in row"),
        (TABLE, {"fdr": "holm"}, "fdr must be one of"),
        (TABLE, {"top": 0}, "top must be from 1"),
        (TABLE, {"max_qvalue": 5}, "max_qvalue must be"),
        (TABLE, {"executor": "dask"}, "executor must be a Dask Client"),
        (TABLE, {"progress": "yes"}, "progress must be True or False"),
        (TABLE[:3, :2], {}, "data has 3 rows"),
        (TABLE[:9, :3], {"given": "x"}, "too few rows to condition"),
        (TABLE[:, :1], {}, "too few columns"),
        ({"a": [1, 2, 3, np.inf], "b": [1, 2, 3, 4]}, {}, "a is infinite in row 3"),
        (np.arange(9), {}, "give a matrix"),
        ("table.csv", {}, "data must be a frame"),
        (np.zeros((5, 5000)), {}, "top=.*max_qvalue="),
        (np.zeros((5, 40_000)), {"top": 5}, "the limit is 500,000,000"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        screen(data, **options)


def test_only_long_runs_show_progress_unasked(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    screen(TABLE)
    assert not capsys.readouterr().err
    monkeypatch.setattr(run, "LONG_RUN", 10)
    screen(TABLE)
    assert "100%" in capsys.readouterr().err
    screen(TABLE, progress=False)
    assert not capsys.readouterr().err


def test_the_heat_map_shows_each_pair_under_its_names():
    from matplotlib import pyplot

    rows = screen(TABLE.rename({"x": r"$\oops$"}))
    ax = mwmc.plot.heatmap(rows)
    ax.figure.canvas.draw()
    names = [label.get_text().replace(r"\$", "$") for label in ax.get_xticklabels()]
    cells = ax.images[0].get_array()
    for x, y, coefficient in rows.select("x", "y", "coefficient").rows():
        assert cells[names.index(x), names.index(y)] == coefficient
    assert len(ax.collections[0].get_offsets()) == 2 * (rows["qvalue"] <= 0.05).sum()
    assert "first 4 of 9" in mwmc.plot.heatmap(rows, value="qvalue", max_columns=4).get_title()
    strip = mwmc.plot.heatmap(screen(TABLE, target="x"), value="spearman")
    assert strip.images[0].get_array().shape == (8, 1)
    with pytest.raises(ValueError, match="no rows"):
        mwmc.plot.heatmap(rows.clear())
    pyplot.close("all")
