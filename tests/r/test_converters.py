"""`to_polars` and `to_r`, and through them that R and Python give the same results."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import mwmc
from mwmc.rbridge import to_polars, to_r

EVERY_TYPE = """data.frame(
    double = c(1.5, NA), integer = c(NA, 2L), logical = c(TRUE, NA), text = c("größe", NA),
    factor = factor(c(NA, "NA")), ordered = ordered(c("low", NA), c("low", "high")),
    date = as.Date(c("1969-12-31", NA)),
    time = as.POSIXct(c("2024-03-01 09:00:00.25", NA), "Asia/Tokyo"),
    duration = as.difftime(c(NA, 90), units = "secs"))"""
AS_POLARS = pl.DataFrame(
    [
        pl.Series("double", [1.5, None]),
        pl.Series("integer", [None, 2], pl.Int32),
        pl.Series("logical", [True, None]),
        pl.Series("text", ["größe", None]),
        pl.Series("factor", [None, "NA"], pl.Categorical),
        pl.Series("ordered", ["low", None], pl.Enum(["low", "high"])),
        pl.Series("date", [date(1969, 12, 31), None]),
        pl.Series("time", [datetime(2024, 3, 1, 9, 0, 0, 250000, ZoneInfo("Asia/Tokyo")), None]),
        pl.Series("duration", [None, timedelta(seconds=90)]),
    ]
)
MIXED = """
    set.seed(2)
    a <- rnorm(200)
    d <- data.frame(
      a, b = a^2 + rnorm(200), count = rpois(200, exp(a)), flag = a + rnorm(200) > 0,
      group = factor(sample(c("u", "v", "w"), 200, TRUE), c("w", "unused", "v", "u")),
      grade = cut(a + rnorm(200), 4, ordered_result = TRUE), text = ifelse(a > 1, "yes", "no"),
      day = as.Date("2020-01-01") + round(50 * a)
    )
    for (j in 1:8) d[j, j] <- NA
    d
"""


def assert_same(r, first, second):
    verdict = r("as.character(all.equal(x, y, tolerance = 1e-9))", x=first, y=second)
    assert list(verdict) == ["TRUE"]


@pytest.mark.parametrize("rows", [0, 2])
def test_every_type_goes_both_ways(r, rows):
    frame = r(f"head({EVERY_TYPE}, {rows})")
    assert_frame_equal(to_polars(frame), AS_POLARS.head(rows))
    assert_frame_equal(to_polars(to_r(AS_POLARS.head(rows))), AS_POLARS.head(rows))
    assert r(f"identical(x, {EVERY_TYPE})", x=to_r(AS_POLARS))[0]


def test_wide_integers_units_tibbles_and_matrices(r):
    frame = r("""tibble::tibble(
        id = bit64::as.integer64(c("9007199254740993", NA)),
        wait = as.difftime(1:2, units = "weeks")
    )""")
    assert to_polars(frame).rows() == [(2**53 + 1, timedelta(7)), (None, timedelta(14))]
    assert to_polars(r("diag(2)")).to_dict(as_series=False) == {"V1": [1, 0], "V2": [0, 1]}
    assert r("identical(x$n, c(2^40, NA))", x=to_r(pl.DataFrame({"n": [2**40, None]})))[0]


@given(st.lists(st.tuples(st.none() | st.text().filter(lambda t: "\0" not in t), st.floats())))
def test_any_text_and_number_survive(r, rows):
    frame = pl.DataFrame(rows, {"text": pl.String, "number": pl.Float64}, orient="row")
    assert_frame_equal(to_polars(to_r(frame)), frame.fill_nan(None), check_exact=True)


def test_what_cannot_be_converted_is_named(r):
    with pytest.raises(TypeError, match="k is a list column"):
        to_polars(r("tibble::tibble(k = list(1, 2))"))
    with pytest.raises(TypeError, match="must be a data frame"):
        to_polars(r("1:3"))
    with pytest.raises(TypeError, match="k has type Binary"):
        to_r(pl.DataFrame({"k": [b"a"]}))
    with pytest.raises(TypeError, match="not str"):
        to_r("text")


@pytest.mark.parametrize(
    ("code", "function", "x", "y", "options"),
    [
        ("mwmc_test(b ~ a", "independence_test", "a", "b", {}),
        ("mwmc_test(grade ~ group + day", "independence_test", ["group", "day"], "grade", {}),
        ("mwmc_test(count ~ text | a", "independence_test", "text", "count", {"given": "a"}),
        ("mwmc_test(b ~ a, strata = flag", "independence_test", "a", "b", {"strata": "flag"}),
        ("mwmc_test(b ~ a, serial = TRUE", "independence_test", "a", "b", {"serial": True}),
        ("wit_test(grade ~ day, level = 1", "wit", "day", "grade", {"level": 1}),
        ("conditional_rv_test(b ~ group | a", "conditional_rv_test", "group", "b", {"given": "a"}),
    ],
)
def test_r_gets_the_result_that_python_gets(r, code, function, x, y, options):
    # Polars' Categorical has no order of levels, so Python reports them alphabetically.
    frame = r("transform(d, group = factor(as.character(group)))", d=r(MIXED))
    result = getattr(mwmc, function)(x, y, data=to_polars(frame), rng=5, **options)
    from_r = r(f"{code}, data = d, rng = 5)", d=frame)
    assert_same(r, from_r, to_r(result))
    assert r("x$p.value", x=from_r)[0] == result.pvalue
    np.testing.assert_allclose(r("x$null_distribution", x=from_r), result.null_distribution)
    if function == "independence_test":
        regions = to_polars(r("mwmc_regions(x, 0.5)", x=from_r))
        assert_frame_equal(regions, result.regions_at(0.5), check_dtypes=False)


def test_r_gets_the_tables_that_python_gets(r):
    frame = r(MIXED)
    table = to_polars(frame)
    assert_frame_equal(
        to_polars(r("mwmc_screen(d)", d=frame)), mwmc.screen(table), check_dtypes=False
    )
    graph = r("mwmc_discover(d, max_depth = 0, rng = 5)", d=frame)
    assert_same(r, graph, to_r(mwmc.discover(table, max_depth=0, rng=5)))


def test_attach_again_changes_nothing(r):
    before = list(r("search()"))
    mwmc.rbridge.attach()
    assert list(r("search()")) == before
