"""Dates and times in the usual spellings."""

import re

import polars as pl

from .._core.messages import Message, Option

# Each shape of date, and the formats that it may have.
MONTH = r"[a-z]{3,9}"
SHAPES = {
    r"\d{4}([-/.])\d\d?\1\d\d?": ("%Y{0}%m{0}%d",),
    r"\d\d?([-/])\d\d?\1\d{4}": ("%d{0}%m{0}%Y", "%m{0}%d{0}%Y"),
    r"\d\d?([-/])\d\d?\1\d\d": ("%d{0}%m{0}%y", "%m{0}%d{0}%y"),
    r"\d\d?(\.)\d\d?\.\d{4}": ("%d.%m.%Y",),
    r"\d\d(\.)\d\d\.\d\d": ("%d.%m.%y",),
    rf"\d\d?([- /]?){MONTH}\1\d{{4}}": ("%d{0}%B{0}%Y",),
    rf"\d\d?([- /]){MONTH}\1\d\d": ("%d{0}%B{0}%y",),
    rf"{MONTH} \d\d?(,?) \d{{4}}": ("%B %d{0} %Y",),
}
CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p")
ENDINGS = ("", *(gap + clock + zone for zone in ("", "%#z") for gap in " T" for clock in CLOCKS))
TIME_OF_DAY = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( [AP]M)?", re.IGNORECASE)
# The shape is that of the first date among this many cells.
SHAPE_CELLS = 5


def read_dates(text: pl.Series, date_format: str | None, *, final: bool = True) -> pl.Series:
    """Null where a cell is no date. If `final`, an ambiguous day and month are an error."""
    first = text.drop_nulls().head(SHAPE_CELLS).to_list()
    if date_format and _parse(pl.Series(first), date_format).count():
        return _narrowed(_parse(text, date_format))
    if any(map(TIME_OF_DAY.fullmatch, first)):
        times = (text.str.to_time(clock, strict=False) for clock in CLOCKS)
        return pl.select(pl.coalesce(times)).to_series()
    formats = next(filter(None, map(_formats, first)), [])
    if not formats:
        return text.clear(len(text))
    best, *others = sorted((_parse(text, f) for f in formats), key=pl.Series.null_count)
    for other in others:
        if final and other.count() == best.count() and not other.equals(best):
            raise ValueError(
                Message(
                    f"{text.name!r} holds dates such as {text.filter(other != best)[0]!r}, with "
                    "the day or the month first; pass ",
                    Option("date_format", formats[0]),
                    " or ",
                    Option("date_format", formats[1]),
                )
            )
    return _narrowed(best)


def _formats(cell: str) -> list[str]:
    for shape, formats in SHAPES.items():
        if match := re.match(rf"{shape}($|[ T]\d)", cell, re.IGNORECASE):
            return [pattern.format(match[1]) for pattern in formats]
    return []


def _parse(text: pl.Series, day: str) -> pl.Series:
    """A day, with or without a time. Times with a zone become UTC."""
    moments = text.clear(len(text)).cast(pl.Datetime("us"))
    # A format that has its own time takes no other.
    for ending in ("",) if "%M" in day else ENDINGS:
        rest = pl.select(pl.when(moments.is_null()).then(text)).to_series()
        try:
            found = rest.str.to_datetime(day + ending, time_unit="us", strict=False)
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0]
            raise ValueError(
                Message(Option("date_format", day), f" is not a format ({cause})")
            ) from None
        moments = moments.fill_null(found.dt.replace_time_zone(None))
        if moments.count() == text.count():
            break
    return moments


def _narrowed(moments: pl.Series) -> pl.Series:
    """As dates, if every time is midnight."""
    days = moments.cast(pl.Date)
    return days if (days.cast(moments.dtype) == moments).all() else moments
