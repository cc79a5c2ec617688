"""Dates and times in the usual spellings."""

import re
from collections.abc import Sequence
from datetime import date

import polars as pl

from .._core.messages import Message, Option
from .request import Request
from .stacks import CELL, COLUMN, VALUE, Remarks, Stack, by_column

ENGLISH = "january february march april may june july august september october november december"
MONTHS = {name[:n]: str(i + 1) for i, name in enumerate(ENGLISH.split()) for n in (3, 4, 9)}
MONTH = f"(?:{'|'.join(MONTHS)})"
YEAR, SHORT = r"(?:[0-9]{4}|[0-9]{2})", r"[0-9]{1,2}"
DAY = "|".join(
    [
        rf"[0-9]{{4}}[-/.]{SHORT}[-/.]{SHORT}",
        rf"{SHORT}[-/]{SHORT}[-/]{YEAR}",
        rf"{SHORT}\.{SHORT}\.[0-9]{{4}}|[0-9]{{2}}\.[0-9]{{2}}\.[0-9]{{2}}",  # 1.2.10 is a version
        rf"[0-9]{{4}}[- /]{MONTH}[- /]{SHORT}",
        rf"{SHORT}[- /]?{MONTH}[- /]?{YEAR}",
        rf"{MONTH} {SHORT},? [0-9]{{4}}",
    ]
)
CLOCK = (
    r"(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])(?::(?<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r" ?(?<half>[ap]m)? ?(?:z|utc|(?<zone>[+-][0-9]{2}):?(?<zone_minute>[0-9]{2})?)?"
)
DATE = rf"(?i)^(?:(?:{DAY})$|(?:(?:{DAY})[ T])?{CLOCK}$)"
ORDERS = ("dmy", "mdy", "ymd")
# POSIX reads 69 as 1969, and 68 as 2068.
POSIX_LATEST_YEAR = 2068


def read_dates(stack: Stack, request: Request) -> tuple[pl.DataFrame, Remarks]:
    """The cells with a `value` in UTC, null for no date, and the errors of columns in doubt.

    Each column takes the order of day, month and year under which most of its cells are dates.
    """
    cells = _under_each_order(stack.cells.drop_nulls().unique(maintain_order=True), request)
    orders = [order for order in ("given", *ORDERS) if order in cells]
    moment, future = pl.col("moment"), pl.col("moment").dt.year() > date.today().year + 1
    readings = (
        cells.unpivot(
            orders, index=["column", "cell", "short"], variable_name="order", value_name="moment"
        )
        .drop_nulls("moment")
        .group_by("column", "order", maintain_order=True)
        .agg(
            count=pl.len(),
            moments=moment.hash().sum(),
            span=moment.max() - moment.min(),
            future=CELL.filter(future & pl.col("short")).first(),
        )
        .filter(pl.col("count") == pl.col("count").max().over("column"))
        .filter((pl.col("order") == "given") | (pl.col("order") != "given").all().over("column"))
        # 31/01/24 is not in 2031, if that reading also scatters the dates more widely.
        .filter(
            pl.col("future").is_null() | (pl.col("span") == pl.col("span").min().over("column"))
        )
        .unique(["column", "moments"], keep="first", maintain_order=True)
    )
    doubts: dict[str, str] = {}
    found = by_column(readings, orders=pl.col("order"), future=pl.col("future").first())
    for j, possible, late in found.iter_rows():
        name = stack.names[j]
        if len(possible) > 1:
            differing = cells.filter(COLUMN.eq(j), pl.col(possible[0]) != pl.col(possible[1]))
            doubts[name] = _order_in_doubt(name, differing["day"][0], possible)
        elif late and request.latest_year is None:
            doubts[name] = Message(
                f"{name!r} holds dates such as {late!r}, whose century is not written; pass the "
                "latest year that they can be in, as in ",
                Option("latest_year", date.today().year),
            )
    chosen = cells.join(found.select(COLUMN, order=pl.col("orders").list.first()), on="column")
    value = pl.coalesce(pl.when(pl.col("order") == order).then(order) for order in orders)
    values = chosen.select(COLUMN, CELL, value=value, clock_only=pl.col("day") == "")
    return stack.cells.join(values, ["column", "cell"], "left", maintain_order="left"), doubts


def _under_each_order(cells: pl.DataFrame, request: Request) -> pl.DataFrame:
    day, clock = pl.col("day"), pl.col("clock").struct
    latest = request.latest_year or POSIX_LATEST_YEAR
    cells = cells.with_columns(
        day=CELL.str.replace(f"(?i)(?:^|[ T]){CLOCK}$", ""),
        clock=CELL.str.extract_groups(f"(?i)(?:^|[ T]){CLOCK}$"),
        valid=CELL.str.contains(DATE),
    ).with_columns(parts=day.str.to_lowercase().str.extract_all("[0-9]+|[a-z]+"))
    a, b, c = (pl.col("parts").list.get(i, null_on_oob=True) for i in range(3))

    def number(field: str) -> pl.Expr:
        return clock.field(field).cast(pl.Float64).fill_null(0)

    half = clock.field("half").str.to_lowercase()
    hour = (number("hour") % 12 + 12 * (half == "pm").cast(pl.Int8)).fill_null(number("hour"))
    east = pl.when(clock.field("zone").str.starts_with("-")).then(-1).otherwise(1)
    minutes = 60 * (hour - number("zone")) + number("minute") - east * number("zone_minute")
    time = ((60 * minutes + number("second")) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))

    def in_century(year: pl.Expr) -> pl.Expr:
        return latest - (latest - year) % 100

    def read(year: pl.Expr, month: pl.Expr, number: pl.Expr, allowed: pl.Expr) -> pl.Expr:
        digits, whole = year.str.len_bytes(), year.cast(pl.Int32, strict=False)
        full = pl.when(digits == 4).then(whole).when(digits == 2).then(in_century(whole))
        iso = pl.concat_str(full, month.replace(MONTHS), number, separator="-")
        iso = pl.when(day == "").then(pl.lit("1970-1-1")).when(allowed).then(iso)
        midnight = pl.when("valid").then(iso).str.to_date("%Y-%m-%d", strict=False)
        return midnight.cast(pl.Datetime("us")) + time

    cells = cells.with_columns(
        dmy=read(c, b, a, a.str.len_bytes() <= 2),
        mdy=read(c, a, b, ~day.str.contains(".", literal=True)),
        ymd=read(a, b, c, (c.str.len_bytes() <= 2) & day.str.contains("^[0-9]{4}|^[^a-zA-Z]+$")),
        short=(day != "") & ~day.str.contains("[0-9]{4}"),
    )
    if not (form := request.date_format):
        return cells
    own_clock = "%M" in form
    try:
        given = cells["cell" if own_clock else "day"].str.to_datetime(
            form, time_unit="us", strict=False
        )
    except pl.exceptions.PolarsError as error:
        cause = str(error).splitlines()[0]
        raise ValueError(
            Message(Option("date_format", form), f" is not a format ({cause})")
        ) from None
    moment = pl.lit(given).dt.replace_time_zone(None)
    if "%y" in form:
        moment = moment.dt.offset_by(
            pl.format("{}y", in_century(moment.dt.year()) - moment.dt.year())
        )
    return cells.with_columns(
        given=moment if own_clock else moment + time,
        short=pl.when(moment.is_null()).then("short").otherwise("%y" in form),
    )


def _order_in_doubt(name: str, example: str, orders: Sequence[str]) -> Message:
    mark, year = re.findall(r"\D", example)[0], "Y" if re.search(r"\d{4}", example) else "y"
    formats = (mark.join(f"%{part}" for part in order).replace("y", year) for order in orders)
    options = [part for form in formats for part in (" or ", Option("date_format", form))]
    return Message(
        f"{name!r} holds dates such as {example!r}, in which the order of day, month and year is "
        "not clear; pass ",
        *options[1:],
    )


def date_columns(stack: Stack, cells: pl.DataFrame) -> list[pl.Series]:
    """Each column as times of day, as dates if every time is midnight, or else as both."""
    midnight = VALUE.eq(VALUE.dt.truncate("1d")).all()
    found = by_column(
        cells, clock=pl.col("clock_only").all(), day=midnight, none=VALUE.count() == 0
    )
    return [
        column.cast(pl.Float64 if none else pl.Time if clock else pl.Date if day else column.dtype)
        for column, (_, clock, day, none) in zip(
            stack.split(cells["value"]), found.rows(), strict=True
        )
    ]
