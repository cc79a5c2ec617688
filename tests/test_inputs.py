"""Awkward input, through both tests."""

import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given

import mwmc
from tests.samples import dependent, pairs, seeds

both = pytest.mark.parametrize("test", [mwmc.wit, mwmc.independence_test])

RNG = np.random.default_rng(0)
WHOLE = RNG.integers(0, 100, 60)
Y = np.sin(WHOLE / 15) + 2 * RNG.normal(size=60)
DAYS = np.datetime64("2020-01-01") + WHOLE
LEVELS = [f"level {100 - i}" for i in range(100)]


def assert_same(result, expected):
    assert (result.pvalue, result.n) == (expected.pvalue, expected.n)
    assert result.statistic == pytest.approx(expected.statistic, rel=1e-7)


def read_only(values):
    values.flags.writeable = False
    return values


SAME_VALUES = {
    **{name: WHOLE.astype(name) for name in ("i1", "u1", "i4", "u8", "f2", "f4", "g", ">f8", "O")},
    "list": WHOLE.tolist(),
    "column": WHOLE[:, None],
    "strided": np.repeat(WHOLE * 1.0, 2)[::2],
    "read-only": read_only(WHOLE * 1.0),
    "int8 to its ends": (WHOLE * 2 - 100).astype("i1"),
    "nanoseconds": WHOLE + 1_700_000_000_000_000_000,
    "uint64 top": WHOLE.astype("u8") + np.uint64(2**64 - 200),
    "int64 range": (WHOLE - 50) * 2**57,
    "huge integers": [10**30 + int(v) for v in WHOLE],
    "near 1e308": (WHOLE - 50) * 3e306,
    "near 1e-300": WHOLE * 1e-302,
    "decimals": [Decimal(int(v)) / 100 for v in WHOLE],
    "polars decimals": pl.Series(WHOLE).cast(pl.Decimal(20, 2)),
    "polars int128": pl.Series(WHOLE).cast(pl.Int128),
    "decimals with an offset": [10**14 + Decimal(int(v)) / 1000 for v in WHOLE],
    "negative offset": WHOLE - 2**62,
    "timestamps": list(pd.to_datetime(WHOLE + 1_700_000_000_000_000_000)),
    "periods": pd.Series(DAYS).dt.to_period("D"),
    "months": WHOLE.astype("m8[M]"),
    "days": DAYS,
    "dates": DAYS.tolist(),
    "durations": WHOLE.astype("m8[s]"),
    "timedeltas": [timedelta(hours=int(v)) for v in WHOLE],
    "aware": [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(int(v)) for v in WHOLE],
    "polars dates": pl.Series(DAYS),
    "polars times": pl.Series(WHOLE * 10**9).cast(pl.Time),
    "pandas zone": pd.Series(DAYS).dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"),
    "pandas nullable": pd.Series(WHOLE, dtype="Int64", index=range(60, 0, -1)),
    "pandas index": pd.Index(WHOLE),
    "pandas ordered": pd.Categorical.from_codes(WHOLE, LEVELS, ordered=True),
    "polars enum": pl.Series([LEVELS[v] for v in WHOLE], dtype=pl.Enum(LEVELS)),
    "arrow": pa.array(WHOLE),
    "lazy frame": pl.LazyFrame({"a": WHOLE}),
    "text": [f" {v}.0" for v in WHOLE],
    "decimal commas": pl.Series([f"{v},5" for v in WHOLE]),
}


@both
@pytest.mark.parametrize("form", SAME_VALUES)
def test_every_form_gives_the_result_of_its_values(test, form):
    assert_same(test(SAME_VALUES[form], Y, rng=1), test(WHOLE * 1.0, Y, rng=1))


@both
def test_booleans_are_zeros_and_ones(test):
    expected = test(1.0 * (WHOLE > 40), Y, rng=1)
    for form in (WHOLE > 40, (WHOLE > 40).tolist(), pl.Series(WHOLE > 40)):
        assert_same(test(form, Y, rng=1), expected)


@pytest.mark.parametrize("huge", [1e20, -(2**63)])
def test_one_huge_value_leaves_the_others_apart(huge):
    expected = mwmc.independence_test(np.array(with_gap(huge), dtype=float), Y, rng=1)
    for form in (with_gap(huge), np.array(with_gap(huge)), list(map(str, with_gap(huge)))):
        assert_same(mwmc.independence_test(form, Y, rng=1), expected)


def test_pandas_ways_to_list_columns():
    frame = pd.DataFrame(np.c_[WHOLE, WHOLE % 7, Y])
    expected = mwmc.independence_test(frame[[0, 1]], Y, rng=1)
    for names in ([0, 1], frame.columns[:2]):
        assert_same(mwmc.independence_test(names, 2, given=[], data=frame, rng=1), expected)


TABLE = {"a b": WHOLE, "^y.*$": Y, "other": [None] * 60}


@both
@pytest.mark.parametrize("frame", [dict, pl.DataFrame, pl.LazyFrame, pd.DataFrame, pa.table])
def test_names_and_expressions_are_looked_up(test, frame):
    expected, data = test(WHOLE, Y, rng=1), frame(TABLE)
    result = test("a b", ["^y.*$"], data=data, rng=1)
    assert (result.x, result.y) == (("a b",), ("^y.*$",))
    assert_same(result, expected)
    assert_same(test(pl.col("a b") * 2, Y, data=data, rng=1), expected)
    assert_same(test(pl.col("a b") * 2, "^y.*$", data=data, rng=1), expected)
    with pytest.raises(ValueError, match="no column 'A  b'; did you mean 'a b'"):
        test("A  b", Y, data=data)


def with_gap(gap, values=WHOLE):
    return [gap, *values.tolist()[1:]]


GAPS = {
    "nan": np.array(with_gap(np.nan)),
    "none": with_gap(None),
    "pandas na": with_gap(pd.NA),
    "masked": np.ma.masked_invalid(with_gap(np.inf)),
    "nat": np.array(with_gap(None, DAYS), dtype="M8[D]"),
    "polars null": pl.Series(with_gap(None, WHOLE + 2**62)),
    "polars nan": pl.Series(with_gap(np.nan, WHOLE * 1.0)),
    "pandas nullable": pd.Series(with_gap(None, WHOLE + 2**62), dtype="Int64"),
    "text": with_gap("NA", WHOLE.astype(str)),
    "nan in text": with_gap(np.nan, WHOLE.astype(str)),
    "nan among huge": with_gap(np.nan, WHOLE + 2**62),
}


@both
@pytest.mark.parametrize("form", GAPS)
def test_incomplete_rows_are_dropped_and_counted_or_refused(test, form):
    result = test(GAPS[form], Y, rng=1)
    assert_same(result, test(WHOLE[1:], Y[1:], rng=1))
    assert "59 used, 1 dropped" in str(result)
    with pytest.raises(ValueError, match="x is missing in row 0"):
        test(GAPS[form], Y, nan_policy="raise")


@both
@pytest.mark.parametrize("x", [[3.0] * 8, [1, 1, 1, 1, 1, 1, 1, 9], ["a"] * 8])
def test_a_constant_has_no_dependence(test, x):
    result = test(x, [0, 1, 2, 3, 4, 5, 6, np.nan])
    assert (result.pvalue, result.level_coefficients.max()) == (1, 0)
    assert np.isfinite([result.statistic, *result.null_distribution]).all()
    assert "nan" not in str(result)


@both
@pytest.mark.parametrize("half", [4, 3000])
def test_when_every_permutation_ties_p_is_one(test, half):
    assert test([1] * (2 * half - 1) + [9], [0] * half + [1] * half).pvalue == 1


@both
def test_p_is_never_zero(test):
    assert test(range(25), range(25), n_resamples=100, rng=0).pvalue == 1 / 101


@both
@given(pairs(extreme=True), seeds)
def test_swapping_the_variables_changes_nothing(test, pair, seed):
    assert_same(
        test(*pair, n_resamples=150, rng=seed), test(*pair[::-1], n_resamples=150, rng=seed)
    )


@both
def test_the_recorded_seed_repeats_a_run_and_nothing_else_is_touched(test):
    x, y = dependent(40, 0)
    before, state = x.copy(), np.random.get_state()[1].copy()  # noqa: NPY002
    for rng in (None, np.random.default_rng(3)):
        first = test(x, y, rng=rng)
        again = test(x, y, rng=first.seed)
        np.testing.assert_array_equal(first.null_distribution, again.null_distribution)
    assert (x == before).all()
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


@both
@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (with_gap(np.inf), {}, "x is infinite in row 0"),
        (WHOLE[1:], {}, "x has 59 rows but y has 60"),
        ([1, 2, 3] + [None] * 57, {}, "3 complete rows once 57"),
        ([None] * 60, {}, "0 complete rows"),
        (np.zeros((60, 2, 2)), {}, "3 dimensions"),
        (np.zeros((60, 0)), {}, "no columns"),
        (3.0, {}, "0 dimensions"),
        (WHOLE * 1j, {}, "complex"),
        ([[1], *([1, 2] for _ in range(59))], {}, "nested"),
        (iter(WHOLE), {}, "must be an array"),
        ("name", {}, "data="),
        (["a", "b"], {}, "x has 2 rows but y has 60"),
        (pl.col("name"), {}, "data="),
        (pl.col("nope"), {"data": TABLE}, "nope"),
        ("a b", {"data": [1]}, "data must be a frame"),
        (with_gap("twelve", WHOLE.astype(str)), {}, "'twelve'"),
        ([f"1,{v:03}" for v in WHOLE], {}, "cannot be read as one for certain"),
        ([f"{v // 9}%" for v in WHOLE], {}, "%' cannot be read"),
        ((DAYS - WHOLE % 9).astype(str), {}, "'2020-.*' cannot be read"),
        ([f"id{i}" for i in range(60)], {}, "nearly all distinct, such as 'id0'"),
        (pd.DataFrame(np.c_[WHOLE, Y], columns=["a", "a"]), {}, "two columns are named 'a'"),
        (WHOLE, {"n_resamples": 0}, "n_resamples"),
        (WHOLE, {"n_resamples": 10**12}, "n_resamples"),
        (WHOLE, {"n_resamples": 9.5}, "whole number"),
        (WHOLE, {"nan_policy": "propagate"}, "nan_policy"),
        (WHOLE, {"backend": "torch"}, "backend"),
        (WHOLE, {"workers": 0}, "workers"),
        (WHOLE, {"rng": "seed"}, "rng"),
        (WHOLE, {"progress": "yes"}, "progress"),
    ],
)
def test_bad_input_names_its_cause(test, x, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        test(x, Y, **options)


@pytest.mark.parametrize("function", [mwmc.wit, mwmc.coefficient])
@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (WHOLE, {"level": 40}, "level must be from 0 to"),
        (WHOLE, {"kappa": -1}, "kappa"),
        (WHOLE, {"kappa": np.nan}, "kappa"),
        (WHOLE, {"wavelet": "db4"}, "wavelet"),
        (WHOLE, {"scaling": "log"}, "scaling"),
        (np.c_[WHOLE, WHOLE], {}, "independence_test takes vectors"),
        (list("abc") * 20, {}, "categories without an order"),
    ],
)
def test_what_the_papers_test_cannot_take(function, x, options, message):
    with pytest.raises(ValueError, match=message):
        function(x, Y, **options)


def test_supports_are_in_the_datas_units():
    span = mwmc.wit(WHOLE, Y).strongest.x
    dated = mwmc.wit(DAYS, Y).strongest.x
    assert dated.low == datetime(2020, 1, 1) + timedelta(span.low)
    assert dated.high.date() == date(2020, 1, 1) + timedelta(span.high)


@both
def test_a_result_is_frozen_and_makes_one_row(test):
    result = test(WHOLE, Y, rng=4)
    row = result.to_polars().row(0, named=True)
    assert (row["x"], row["pvalue"], row["seed"]) == ("x", result.pvalue, 4)
    assert (row["pvalue_low"], row["pvalue_high"]) == result.pvalue_interval
    with pytest.raises(AttributeError):
        result.pvalue = 0


def test_arrays_need_no_frame_library():
    code = (
        "import sys, mwmc, numpy as np; x = np.arange(99.0) % 7; z = np.sin(np.arange(99));"
        "print(mwmc.wit(x, list(z)), mwmc.independence_test(x, list('abc' * 33), given=z));"
        "assert not {'polars', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("data", "x", "name"),
    [
        ({"a": pl.Series("other", WHOLE), "b": Y}, "a", "a"),
        (pd.DataFrame({0: WHOLE, "b": Y}), "0", "0"),
        ({"0": WHOLE, "b": Y}, np.int64(0), "0"),
        ({"a": WHOLE, "b": Y}, pd.Index(["a"]), "a"),
        ({"b": Y}, ["low" if v < 40 else "high" for v in WHOLE], None),
    ],
)
def test_a_test_and_a_screen_find_the_same_column(data, x, name):
    assert mwmc.independence_test(x, "b", data=data).x == (name or "x",)
    assert mwmc.screen(data, target=x).select("x", "y").rows() == [("b", name or "target")]
