"""Formats that carry types and labels. R's own files are tested from R."""

import io
import sys
from datetime import date

import pandas as pd
import polars as pl
import pyreadstat
import pytest
from polars.testing import assert_frame_equal

import mwmc

from .test_read_table import read

SURVEY = pl.DataFrame(
    {
        "age": [31.0, 45.0, -8.0, 62.0, 28.0],
        "health": [3.0, 1.0, 2.0, 9.0, 1.0],
        "town": ["Bern", "Wien", "", "Bern", "Bern"],
        "weight": [70.5, None, 81.25, 64.0, 90.0],
    }
)
HEALTH = {1: "poor", 2: "fair", 3: "good", 9: "refused"}
PLAIN = SURVEY.cast({"age": pl.Int64, "health": pl.Int64}).with_columns(
    pl.col("town").replace("", None)
)


@pytest.fixture
def saved(tmp_path):
    def save(kind, table=SURVEY, **options):
        getattr(pyreadstat, f"write_{kind}")(table, str(tmp_path / "survey"), **options)
        return tmp_path / "survey"

    return save


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("dta", {}),
        ("dta", {"version": 10}),
        ("sav", {}),
        ("sav", {"compress": True}),
        ("por", {}),
        ("xport", {}),
        ("xport", {"file_format_version": 5}),
    ],
)
def test_the_content_tells_the_package(saved, kind, options):
    assert_frame_equal(mwmc.read_table(saved(kind, **options)).rename(str.lower), PLAIN)


@pytest.mark.parametrize(
    ("measure", "dtype", "first"),
    [
        ("ordinal", pl.Enum(["poor", "fair", "good"]), "good"),
        ("nominal", pl.Categorical, "good"),
        ("scale", pl.Int64, 3),
    ],
)
def test_spss_labels_and_missing_codes(saved, measure, dtype, first):
    path = saved(
        "sav",
        variable_value_labels={"health": HEALTH},
        variable_measure={"health": measure},
        missing_ranges={"health": [9], "age": [{"lo": -9, "hi": -1}]},
    )
    found = mwmc.read_table(path)
    assert (found["health"].dtype, found["health"][0], found["health"][3]) == (dtype, first, None)
    assert found["age"].to_list() == [31, 45, None, 62, 28]


def test_stata_labels_dates_and_missing_codes(saved):
    table = pd.DataFrame({"health": [1, "a", 3], "day": [date(2024, 1, k) for k in (1, 2, 3)]})
    labels = {"health": {1: "poor", 3: "good", "a": "refused"}}
    path = saved("dta", table, variable_value_labels=labels, missing_user_values={"health": ["a"]})
    assert mwmc.read_table(path).to_dict(as_series=False) == {
        "health": ["poor", None, "good"],
        "day": list(table["day"]),
    }


@pytest.mark.parametrize("missing", ["-8", "don't know"])
def test_a_labelled_code_among_measurements_is_pointed_out(saved, missing):
    path = saved("sav", variable_value_labels={"age": {-8: "don't know"}})
    with pytest.warns(UserWarning, match="""'age' has -8 for "don't know".*missing="-8"""):
        assert mwmc.read_table(path)["age"][2] == -8
    assert mwmc.read_table(path, missing=missing)["age"][2] is None


def test_what_cannot_be_read_says_why(saved, monkeypatch):
    content = saved("sav").read_bytes()
    with pytest.raises(ValueError, match="damaged"):
        read(content[:200])
    with pytest.raises(ValueError, match="rows= does not apply"):
        read(content, rows="2-3")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(ImportError, match="needs pyreadstat, of the formats extra"):
        read(content)


@pytest.mark.parametrize(
    ("writer", "options"),
    [("to_parquet", {}), ("to_parquet", {"row_group_size": 2}), ("to_feather", {})],
)
def test_ordered_categories_keep_their_order(writer, options):
    grades, levels = ["mid", "high", None, "low"] * 2, ["low", "mid", "high"]
    table = pd.DataFrame(
        {"grade": pd.Categorical(grades, levels, ordered=True), "site": pd.Categorical(grades)}
    )
    stream = io.BytesIO()
    getattr(table, writer)(stream, **options)
    found = read(stream.getvalue())
    assert found.dtypes == [pl.Enum(levels), pl.Categorical]
    assert found["grade"].to_list() == grades
