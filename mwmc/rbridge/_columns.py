"""R's vectors as this package's columns and as Polars series, and the way back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, TypedDict, assert_never

import numpy as np

from .._core.arrays import Floats, HostArray, to_host
from .._core.groups import by_appearance
from .._inputs.columns import Column
from .._inputs.roles import Role
from .._inputs.sparse import dense
from ._wire import NA_INTEGER, Attributed, Logical, texts

if TYPE_CHECKING:
    import polars as pl

    from .._inputs.sparse import Sparse

# The units of R's difftime.
_UNITS: dict[str, Literal["s", "m", "h", "D", "W"]] = {
    "secs": "s",
    "mins": "m",
    "hours": "h",
    "days": "D",
    "weeks": "W",
}
_NA_INTEGER64 = -(2**63)
_TIME = texts(["POSIXct", "POSIXt"])


class VectorKind(StrEnum):
    """An R vector's class or, if it has none that matters, its `typeof`."""

    DOUBLE = "double"
    INTEGER = "integer"
    RAW = "raw"
    INTEGER64 = "integer64"
    LOGICAL = "logical"
    CHARACTER = "character"
    FACTOR = "factor"
    ORDERED = "ordered"
    DATE = "Date"
    TIME = "POSIXct"
    DURATION = "difftime"
    COMPLEX = "complex"
    LIST = "list"
    SPARSE = "sparse"


class Header(TypedDict):
    """From `encode_variables` in columns.R: every role, and then each column's description."""

    roles: Sequence[Role]
    role: Sequence[Role]
    name: Sequence[str]
    kind: Sequence[str]
    labels: Sequence[HostArray]


class Encoded(TypedDict):
    header: Header
    vectors: Sequence[Floats]


@dataclass(frozen=True)
class RVector:
    """What `encode_column` in columns.R sends: doubles in which NaN is NA, and their meaning.

    The values of text and factors index `labels` from 0. A time's only label is its zone, and
    a duration's its unit. A sparse vector is its length, then the rows that it lists, and then
    their values.
    """

    name: str
    kind: VectorKind
    labels: HostArray
    values: Floats

    def variable(self) -> "HostArray | Column | Sparse":
        """As an argument of the public functions. It avoids Polars, which hangs after a fork."""
        match self.kind:
            case VectorKind.DOUBLE | VectorKind.INTEGER | VectorKind.RAW:
                return self.values
            case VectorKind.INTEGER64:
                integers = self.values.view(np.int64)
                return np.ma.MaskedArray(integers, integers == _NA_INTEGER64)
            case VectorKind.CHARACTER:
                return self._text()
            case VectorKind.FACTOR | VectorKind.ORDERED | VectorKind.LOGICAL:
                missing, labels = np.isnan(self.values), tuple(self.labels)
                codes = np.where(missing, 0, self.values).astype(np.int64)
                column = Column(self.name, codes, missing, "ordered", labels)
                return _as_nominal(column, missing) if self.kind is VectorKind.FACTOR else column
            case VectorKind.DATE:
                return Column(self.name, self.values, origin=np.datetime64(0, "D"))
            case VectorKind.TIME:
                return Column(self.name, self.values, origin=np.datetime64(0, "s"))
            case VectorKind.DURATION:
                return Column(self.name, self.values, origin=self._unit() * 0)
            case VectorKind.SPARSE:
                return self._sparse()
            # R sends no values for these two. Placeholders get them Python's own refusals.
            case VectorKind.COMPLEX:
                return np.full(len(self.values), 1j, np.complex128)
            case VectorKind.LIST:
                return np.fromiter(([] for _ in self.values), object)
        assert_never(self.kind)

    def series(self) -> "pl.Series":
        import polars as pl

        def numbers() -> pl.Series:
            return pl.Series(self.name, self.values.copy(), nan_to_null=True)

        match self.kind:
            case VectorKind.DOUBLE | VectorKind.RAW:
                return numbers()
            case VectorKind.INTEGER:
                return numbers().cast(pl.Int32)
            case VectorKind.INTEGER64:
                integers = pl.Series(self.name, self.values.view(np.int64).copy())
                return integers.replace(_NA_INTEGER64, None)
            case VectorKind.LOGICAL:
                return numbers().cast(pl.Boolean)
            case VectorKind.CHARACTER:
                return pl.Series(self.name, self._text().tolist(), pl.String)
            case VectorKind.FACTOR:
                return pl.Series(self.name, self._text().tolist(), pl.Categorical)
            case VectorKind.ORDERED:
                return pl.Series(self.name, self._text().tolist(), pl.Enum(list(self.labels)))
            case VectorKind.DATE:
                return numbers().floor().cast(pl.Int32).cast(pl.Date)
            case VectorKind.TIME:
                times = (numbers() * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
                return times.dt.convert_time_zone(self.labels[0] or "UTC")
            case VectorKind.DURATION:
                microseconds = numbers() * float(self._unit() / np.timedelta64(1, "us"))
                return microseconds.round().cast(pl.Int64).cast(pl.Duration("us"))
            case VectorKind.SPARSE:
                return pl.Series(self.name, dense(self._sparse()), nan_to_null=True)
            case VectorKind.COMPLEX | VectorKind.LIST:
                raise TypeError(f"{self.name} is a {self.kind} column; drop or convert it")
        assert_never(self.kind)

    def _text(self) -> HostArray:
        places = np.where(np.isnan(self.values), -1, self.values).astype(np.int64)
        return texts([*self.labels, None])[places]

    def _sparse(self) -> "Sparse":
        from scipy.sparse import csc_array

        rows, values = self.values[1:].reshape(2, -1)
        ends = np.array([0, len(rows)])
        return csc_array((values, rows.astype(np.int64), ends), shape=(int(self.values[0]), 1))

    def _unit(self) -> np.timedelta64:
        return np.timedelta64(1, _UNITS[self.labels[0]])


def _as_nominal(column: Column, missing: HostArray) -> Column:
    """Unordered categories, numbered as every other reader does, without the unused ones."""
    present, places = by_appearance(to_host(column.values)[~missing], len(column.labels))
    labels = tuple(column.labels[code] for code in present)
    codes = np.append(places, 0)[to_host(column.values)]
    return replace(column, values=codes, kind="nominal", labels=labels, declared=column.labels)


def received(header: Header, vectors: Sequence[Floats]) -> dict[Role, list[RVector]]:
    """The vectors that `encode_variables` in columns.R sent, by role."""
    variables: dict[Role, list[RVector]] = {role: [] for role in header["roles"]}
    parts = header["role"], header["name"], map(VectorKind, header["kind"]), header["labels"]
    for role, name, kind, labels, values in zip(*parts, vectors, strict=True):
        # This memory is R's, and must never be written to.
        shared = values.view()
        shared.flags.writeable = False
        # R's NA is a signalling NaN, on which NumPy's arithmetic warns.
        if kind is not VectorKind.INTEGER64 and (missing := np.isnan(shared)).any():
            shared = np.where(missing, np.nan, shared)
        variables[role].append(RVector(name, kind, labels, shared))
    return variables


def as_variable(vectors: Sequence[RVector]) -> dict[str, "HostArray | Column | Sparse"]:
    return {vector.name: vector.variable() for vector in vectors}


def on_r_scale(column: Column, values: HostArray) -> Floats:
    """Some of a column's values, as the bare numbers of the R vector that `column_vector` makes."""
    numbers = values.astype(np.float64)
    if column.kind != "numeric":
        return numbers + 1
    if not isinstance(column.origin, np.datetime64 | np.timedelta64):
        return numbers + float(column.origin)
    unit, step = np.datetime_data(column.origin.dtype)
    ticks = (numbers + float(column.origin.astype(np.int64))) * step
    kept = ("D",) if isinstance(column.origin, np.datetime64) else _UNITS.values()
    per_second = float(np.timedelta64(1, "s") / np.array(1, dtype=f"m8[{unit}]"))
    return ticks if unit in kept else ticks / per_second


def column_vector(column: Column) -> object:
    """A column without missing values, as an R vector of the matching class."""
    values = on_r_scale(column, to_host(column.values))
    if column.kind != "numeric":
        return _factor(values.astype(np.int32), column.labels, column.kind == "ordered")
    if not isinstance(column.origin, np.datetime64 | np.timedelta64):
        return values
    unit, _ = np.datetime_data(column.origin.dtype)
    if isinstance(column.origin, np.timedelta64):
        name = next((name for name in _UNITS if _UNITS[name] == unit), "secs")
        return Attributed(values, {"class": "difftime", "units": name})
    return Attributed(
        values, {"class": "Date"} if unit == "D" else {"class": _TIME, "tzone": "UTC"}
    )


def _factor(codes: HostArray, labels: Sequence[str], ordered: bool) -> Attributed:
    classes = texts(["ordered", "factor"] if ordered else ["factor"])
    return Attributed(codes, {"levels": texts(labels), "class": classes})


def data_frame(vectors: dict[str, object], rows: int) -> Attributed:
    automatic = np.array([NA_INTEGER, -rows] if rows else [], dtype=np.int32)
    return Attributed(vectors, {"class": "data.frame", "row.names": automatic})


def from_polars(frame: "pl.DataFrame") -> Attributed:
    return data_frame({series.name: _series_vector(series) for series in frame}, frame.height)


def _series_vector(series: "pl.Series") -> object:
    import polars as pl

    def integers(values: pl.Series) -> HostArray:
        return values.cast(pl.Int32).fill_null(NA_INTEGER).to_numpy()

    def doubles(values: pl.Series) -> HostArray:
        # R's NA is the NaN whose low bits are 1954.
        na = np.array(0x7FF80000000007A2).view(np.float64)
        return np.where(values.is_null().to_numpy(), na, values.cast(pl.Float64).to_numpy())

    dtype = series.dtype
    if dtype == pl.String:
        return texts(series.to_list())
    if dtype in (pl.List, pl.Array):
        return [None if items is None else _series_vector(items) for items in series]
    if dtype in (pl.Boolean, pl.Null):
        return Logical(integers(series))
    if isinstance(dtype, pl.Enum | pl.Categorical):
        ordered, text = isinstance(dtype, pl.Enum), series.cast(pl.String)
        levels = (
            dtype.categories if isinstance(dtype, pl.Enum) else text.drop_nulls().unique().sort()
        )
        codes = text.cast(pl.Enum(levels)).to_physical().cast(pl.Int32) + 1
        return _factor(integers(codes), levels.to_list(), ordered)
    if dtype == pl.Date:
        return Attributed(doubles(series.to_physical()), {"class": "Date"})
    if isinstance(dtype, pl.Datetime):
        seconds = doubles(series.dt.epoch("us")) / 1e6
        return Attributed(seconds, {"class": _TIME, "tzone": dtype.time_zone or "UTC"})
    if dtype in (pl.Duration, pl.Time):
        seconds = doubles(series.cast(pl.Duration("us")).to_physical()) / 1e6
        return Attributed(seconds, {"class": "difftime", "units": "secs"})
    if not dtype.is_numeric():
        raise TypeError(f"{series.name} has type {dtype}, which no R vector has; drop or cast it")
    fits = dtype.is_integer() and not (np.abs(doubles(series)) >= -NA_INTEGER).any()
    return integers(series) if fits else doubles(series)
