"""Series and frames of Polars, pandas and Arrow, through narwhals."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow

from .columns import Column
from .names import is_reference
from .objects import nominal_column, object_column, ordered_column
from .vectors import read_values, with_gaps

# narwhals' parameter is the native type, which may be that of any library.
Frame: TypeAlias = nw.DataFrame[Any] | nw.LazyFrame[Any]


def read_series_or_frame(name: str, variable: object, as_labels: bool) -> list[Column] | None:
    """None if `variable` is neither."""
    if is_reference(variable):
        raise TypeError(
            f"{name} names a column or is an expression; pass the table that holds it as data="
        )
    wrapped = _wrapped(variable)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, nw.Series):
        label = name if wrapped.name in (None, "") else str(wrapped.name)
        return [_read_series(label, wrapped, as_labels)]
    if isinstance(wrapped, nw.DataFrame):
        names = wrapped.columns
        return [_read_series(str(name), wrapped.get_column(name), as_labels) for name in names]
    return None


def _wrapped(native: object) -> object:
    """A narwhals series or frame, or else `native` itself."""
    pandas, arrow = get_pandas(), get_pyarrow()
    if pandas and isinstance(native, pandas.Index | pandas.api.extensions.ExtensionArray):
        native = pandas.Series(native)
    if arrow and isinstance(native, arrow.Array):
        native = arrow.chunked_array([native])
    if pandas and isinstance(native, pandas.DataFrame) and native.columns.has_duplicates:
        repeated = native.columns[native.columns.duplicated()][0]
        raise ValueError(f"two columns are named {repeated!r}; give each a name of its own")
    return nw.from_native(native, allow_series=True, pass_through=True)


def _read_series(name: str, series: nw.Series[Any], as_labels: bool) -> Column:
    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        if nw.is_ordered_categorical(series):
            return ordered_column(name, series.to_list(), series.cat.get_categories().to_list())
        column = nominal_column(name, series.to_list())
        if series.implementation.is_polars():  # the order of its categories is arbitrary
            return column
        return replace(column, declared=tuple(map(str, series.cat.get_categories().to_list())))
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    in_numpy = dtype.is_numeric() or dtype in (nw.Boolean, nw.Date, nw.Datetime, nw.Duration)
    if not in_numpy or dtype in (nw.Decimal, nw.Int128, nw.UInt128):
        return (nominal_column if as_labels else object_column)(name, series.to_list())
    if not series.null_count():
        return read_values(name, series.to_numpy())
    # Converting with the nulls in place would round large integers through float64.
    present = read_values(name, series.drop_nulls().to_numpy())
    return with_gaps(present, np.asarray(series.is_null().to_numpy(), dtype=bool))


def as_frame(data: object, alternatives: str) -> Frame:
    frame = _wrapped(data)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise TypeError(f"data must be {alternatives}, not {type(data).__name__}")
    return frame


def native_columns(frame: Frame, places: Sequence[int] | None = None) -> dict[Hashable, object]:
    """The columns at `places`, by default all, as their own library's series."""
    # By position, since Polars would read a name such as "^a.*$" as a pattern.
    if isinstance(frame, nw.LazyFrame):
        frame, places = (frame if places is None else frame.select(nw.nth(*places))).collect(), None
    known = frame.columns
    names = known if places is None else [known[place] for place in places]
    return {name: frame.get_column(name).to_native() for name in names}


def frame_rows(frame: object) -> list[tuple[object, ...]]:
    return as_frame(frame, "a frame").lazy().collect().rows()
