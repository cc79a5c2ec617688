"""The files of Stata, SPSS, SAS and R, whose numbers may have labels (the `formats` extra)."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl

from .._core.messages import Message, Option
from .._inputs.columns import LARGEST_EXACT_INTEGER
from .body import ROW_NAMES
from .codes import mark_missing

R_UNITS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


@dataclass(frozen=True)
class Labelled:
    """A column, the labels of its codes, and SPSS's level of measurement."""

    column: pl.Series
    labels: Mapping[object, str] = field(default_factory=dict)
    measure: str = "unknown"


def read_stat(
    kind: Literal["dta", "sav", "por", "sas7bdat", "xport"], content: bytes, encoding: str | None
) -> list[Labelled]:
    """The codes that the file declares as missing become nulls."""
    import pyreadstat

    options = {"encoding": encoding} if encoding else {}
    read = getattr(pyreadstat, f"read_{kind}")
    try:
        frame, about = read(io.BytesIO(content), output_format="polars", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise OSError(str(error)) from None
    labels, measures = about.variable_value_labels, about.variable_measure
    return [Labelled(c, labels.get(c.name, {}), measures.get(c.name, "unknown")) for c in frame]


def read_r(content: bytes, encoding: str | None) -> list[Labelled]:
    """A data frame from `saveRDS`, or the only one from `save`."""
    import rdata

    vectors = "factor", "ordered", "Date", "POSIXct", "difftime", "integer64"
    classes: dict[str | bytes, Callable[[Any, Mapping[str, Any]], object]] = {
        "data.frame": _r_frame,
        "haven_labelled": _r_labelled,
        **dict.fromkeys(vectors, _r_vector),
    }
    # rdata warns of each class, such as a tibble's, that it reads as the class beneath.
    with warnings.catch_warnings(action="ignore"):
        try:
            parsed = rdata.parser.parse_data(content)
            saved = rdata.conversion.convert(parsed, classes, default_encoding=encoding)
        except (NotImplementedError, EOFError, ValueError, IndexError, AssertionError) as error:
            raise OSError(str(error)) from None
    objects = saved.values() if content.startswith(b"RD") else [saved]
    frames = [each for each in objects if isinstance(each, _RFrame)]
    if len(frames) != 1:
        raise ValueError(
            f"the file holds {len(frames)} data frames; save one with saveRDS(as.data.frame(x))"
        )
    return frames[0].columns


@dataclass(frozen=True)
class _RFrame:
    columns: list[Labelled]


def _r_frame(columns: Any, attributes: Mapping[str, Any]) -> object:
    names = attributes["row.names"]
    columns = {ROW_NAMES: names, **columns} if names.dtype.kind in "UO" else columns
    found = []
    for name, values in columns.items():
        if getattr(values, "ndim", None) == 1:
            values = Labelled(_r_series(values))
        if not isinstance(values, Labelled):
            raise TypeError(f"the column {str(name)!r} is a list or a matrix; unnest it in R")
        found.append(Labelled(values.column.alias(str(name)), values.labels, values.measure))
    return _RFrame(found)


def _r_series(values: Any) -> pl.Series:
    series = pl.Series(np.ma.asarray(values).tolist())
    return series.fill_nan(None) if series.dtype.is_float() else series


def _r_vector(values: Any, attributes: Mapping[str, Any]) -> object:
    classes, series = set(attributes["class"]), _r_series(values)
    if "factor" in classes:
        levels = list(map(str, attributes["levels"]))
        dtype = pl.Enum(levels) if "ordered" in classes else pl.Categorical
        return Labelled(pl.Series(levels).gather(series.cast(pl.Int64) - 1).cast(dtype))
    if "integer64" in classes:  # its bits are stored as a double's
        bits = np.asarray(values, dtype=np.float64).view(np.int64)
        return Labelled(_r_series(np.ma.masked_equal(bits, np.iinfo(np.int64).min)))
    if "Date" in classes:
        return Labelled(series.cast(pl.Int32).cast(pl.Date))
    seconds = R_UNITS[attributes["units"][0]] if "difftime" in classes else 1
    ticks = (series.cast(pl.Float64) * seconds * 1e6).round().cast(pl.Int64)
    return Labelled(ticks.cast(pl.Duration("us") if "difftime" in classes else pl.Datetime("us")))


def _r_labelled(values: Any, attributes: Mapping[str, Any]) -> object:
    """A column that haven read from Stata, SPSS or SAS."""
    series = mark_missing(_r_series(values), list(map(str, attributes.get("na_values", ()))))
    if "na_range" in attributes:
        series = series.set(series.is_between(*attributes["na_range"]).fill_null(False), None)
    codes = attributes.get("labels")  # rdata keeps the names of numbers only, as xarray's index
    names = getattr(codes, "coords", {}).get("dim_0")
    labels = {} if names is None else dict(zip(_r_series(codes), _r_series(names), strict=True))
    return Labelled(series, labels)


def with_labels(
    read: Sequence[Labelled], missing: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, str]]:
    """Columns whose values all have labels become categories, in order if the file says so.

    The others stay numbers, with a note if a labelled code is far from the measured values.
    """
    columns, notes = [], dict[str, str]()
    for each in read:
        named = [str(code) for code, label in each.labels.items() if label in missing]
        column = mark_missing(each.column, [*missing, *named])
        if column.dtype == pl.String:
            column = mark_missing(column, [""])
        elif column.dtype == pl.Float64 and _is_whole(column):
            column = column.cast(pl.Int64)
        present = set(column.drop_nulls().unique()) if each.labels else set()
        coded = sorted(code for code in present if code in each.labels)
        if coded and len(coded) == len(present) and each.measure != "scale":
            labels = [each.labels[code] for code in coded]
            dtype = (
                pl.Enum([*dict.fromkeys(labels)]) if each.measure == "ordinal" else pl.Categorical
            )
            column = column.replace_strict(coded, labels, return_dtype=pl.String).cast(dtype)
        elif coded and column.dtype.is_numeric() and (measured := present - set(coded)):
            low, high = min(measured), max(measured)
            for code in (c for c in coded if c < 0 <= low or c - high > max(high - low, 1)):
                notes[column.name] = Message(
                    f"{column.name!r} has {code} for {each.labels[code]!r} among its numbers; if "
                    "that is no measurement, pass ",
                    Option("missing", str(code)),
                )
        columns.append(column)
    return pl.DataFrame(columns), notes


def _is_whole(column: pl.Series) -> bool:
    return bool(((column % 1 == 0) & (column.abs() <= LARGEST_EXACT_INTEGER)).all())
