"""One column of data as numbers, with what is needed to report in its own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal, TypeAlias

import numpy as np

from .._core.arrays import (
    Array,
    BoolArray,
    FloatArray,
    Floats,
    HostArray,
    as_floats,
    namespace,
    to_host,
)
from .._core.bases.scaling import scale

Kind: TypeAlias = Literal["numeric", "ordered", "nominal"]
Origin: TypeAlias = "int | float | np.datetime64 | np.timedelta64"
DataValue: TypeAlias = float | datetime | timedelta

FEWEST_ROWS = 4  # Ren et al.'s Lemma 3 and Theorem 4 start here
# Past this, float64 no longer holds every integer.
LARGEST_EXACT_INTEGER = 2**53
MOST_REGRESSED_CATEGORIES = 1000
# A result keeps this many rows, for its plots.
PREVIEW_ROWS = 5000


@dataclass(frozen=True)
class Column:
    """Real numbers of any dtype, counted from `origin`; or codes, which index `labels`.

    Rows that are `missing` hold an arbitrary value. `declared` holds a nominal column's labels in
    the order that its source declares, if it does.
    """

    name: str
    values: Array
    missing: BoolArray | None = None
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    origin: Origin = 0
    declared: tuple[str, ...] = ()

    def restore(self, value: float) -> DataValue:
        """One of `values` in the data's units."""
        if not isinstance(self.origin, np.datetime64 | np.timedelta64):
            return self.origin + value
        unit, step = np.datetime_data(self.origin.dtype)
        one_tick = np.array(step, dtype=f"m8[{unit}]")
        microseconds = round(value * float(one_tick / np.timedelta64(1, "us")))
        start = self.origin.astype(f"{self.origin.dtype.kind}8[us]")
        moment: datetime | timedelta = start.item() + timedelta(microseconds=microseconds)
        return moment


def in_canonical_order(columns: Sequence[Column]) -> Sequence[Column]:
    """Sorted by the mean square of their values on [-1, 1], with categories last.

    Of collinear columns a regression keeps the first, so this makes its choice independent of the
    order and the units in which they were passed.
    """

    def mean_square(column: Column) -> float:
        if column.kind == "nominal":
            return 2.0  # after every numeric column
        u = scale(column.values, "range").at(slice(None))
        return round(float(u @ u / u.shape[0]), 9)

    return sorted(columns, key=mean_square) if len(columns) > 2 else columns


def as_arrays(columns: Sequence[Column]) -> tuple[list[FloatArray], list[bool]]:
    """Columns as the regressions take them: in float64, and whether each holds categories."""
    for column in columns:
        if column.kind == "nominal" and len(column.labels) > MOST_REGRESSED_CATEGORIES:
            raise ValueError(
                f"{column.name} has {len(column.labels):,} categories, and a regression takes "
                f"{MOST_REGRESSED_CATEGORIES:,}; merge rare ones, or use it alone as strata"
            )
    columns = in_canonical_order(columns)
    return [as_floats(c.values) for c in columns], [c.kind == "nominal" for c in columns]


def preview(columns: Sequence[Column]) -> tuple[Column, ...]:
    """A copy of a few rows, evenly spaced, on the host."""
    n = columns[0].values.shape[0]
    rows = slice(0, n, -(-n // PREVIEW_ROWS))
    return tuple(replace(c, values=to_host(c.values[rows]).copy()) for c in columns)


def numeric_column(name: str, values: HostArray) -> Column:
    """From a host array of booleans, numbers, dates or durations."""
    if values.dtype.kind in "mM":
        return _temporal_column(name, values)
    if values.dtype.kind == "b":
        return Column(name, values.astype(np.int8), kind="ordered", labels=("False", "True"))
    if values.dtype.kind in "iu" and values.size and (origin := integer_origin(values)):
        return Column(name, as_floats(values - origin), origin=origin)
    if not values.dtype.isnative or values.dtype in (np.float16, np.longdouble):
        values = values.astype(np.float64)
    # np.take copies the whole of a strided array each time that it is called.
    return Column(name, np.require(values, requirements=["C", "A"]))


def integer_origin(integers: Array) -> int:
    """An offset to subtract from integers that float64 would round, and otherwise 0.

    It is the point of their range that is nearest to zero: any other could round the small values
    in a column that also has a huge one.
    """
    xp = namespace(integers)
    low, high = int(xp.min(integers)), int(xp.max(integers))
    return min(max(low, 0), high) if max(high, -low) > LARGEST_EXACT_INTEGER else 0


def _counted_from(origin: int, integers: HostArray) -> Floats:
    """Unsigned arithmetic wraps, so even the widest difference of int64 is exact."""
    return (integers.astype(np.uint64) - np.uint64(origin % 2**64)).astype(np.float64)


def _temporal_column(name: str, values: HostArray) -> Column:
    if np.datetime_data(values.dtype)[0] in ("Y", "M"):  # units without a fixed length
        values = values.astype(f"{values.dtype.kind}8[s]")
    missing = np.isnat(values)
    if missing.all():
        return Column(name, np.zeros(len(values)), missing)
    origin = values[~missing].min()
    ticks = _counted_from(int(origin.astype(np.int64)), values.astype(np.int64))
    return Column(name, ticks, missing, origin=origin)
