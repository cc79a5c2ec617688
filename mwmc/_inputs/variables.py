"""From any array, sequence, series or frame to columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol, TypeAlias, TypeGuard, cast

import array_api_compat
import numpy as np

from .._core.arrays import Array, ArrayT, HostArray, IntArray, namespace, to_host
from .columns import LARGEST_EXACT_INTEGER, Column, integer_origin
from .sparse import AnnotatedMatrix, HasSparseColumns, dense, is_sparse
from .vectors import read_values

# A matrix wider than this, and than it is tall, was most likely passed on its side.
MOST_COLUMNS = 10_000


class Expression(Protocol):
    """A Polars expression, described without importing Polars."""

    def alias(self, name: str) -> object: ...


class HasArray(Protocol):
    def __array__(self) -> object: ...


class HasColumns(Protocol):
    @property
    def columns(self) -> object: ...


Table: TypeAlias = HasColumns | Mapping[str, object] | AnnotatedMatrix
Variable: TypeAlias = str | Expression | Iterable[object] | HasArray | HasColumns | HasSparseColumns


def read_variable(name: str, variable: object, as_labels: bool = False) -> list[Column]:
    """With `as_labels`, text names groups and is never read as numbers."""
    if isinstance(variable, Column):  # R's factors and dates arrive ready
        return [variable]
    if isinstance(variable, np.ndarray):
        return _from_array(name, variable, as_labels)
    if is_sparse(variable):
        return _from_array(name, dense(variable), as_labels)
    if stays_on_device(variable):
        return _from_device_array(name, variable)
    if isinstance(variable, Mapping):
        parts = [read_named(str(key), part, as_labels) for key, part in variable.items()]
        return [column for part in parts for column in part]
    if isinstance(variable, Sequence) and not isinstance(variable, str | bytes):
        return _from_array(name, _sequence_to_array(variable), as_labels)
    from .frames import read_series_or_frame  # arrays need no frame library

    if (columns := read_series_or_frame(name, variable, as_labels)) is not None:
        return columns
    if hasattr(variable, "__array__") or isinstance(variable, int | float | None):
        return _from_array(name, np.asarray(variable), as_labels)
    raise TypeError(
        f"{name} must be an array, a list, a series or a frame, not {type(variable).__name__}"
    )


def read_named(name: str, source: object, as_labels: bool = False) -> list[Column]:
    """One entry of a table. A single column takes the table's name for it, not the series' own."""
    columns = read_variable(name, source, as_labels)
    renamed = len(columns) == 1 and columns[0].name != name
    return [replace(columns[0], name=name)] if renamed else columns


def stays_on_device(variable: object) -> TypeGuard[Array]:
    """Whether it is an array of CuPy, or of array-api-strict, which stands in for it in tests."""
    if not array_api_compat.is_array_api_obj(variable):
        return False
    xp = array_api_compat.array_namespace(variable)
    return bool(
        array_api_compat.is_cupy_namespace(xp) or array_api_compat.is_array_api_strict_namespace(xp)
    )


def _sequence_to_array(items: Sequence[object]) -> HostArray:
    """As objects where NumPy would round large integers, or turn NaN among text into 'nan'."""
    try:
        array = np.asarray(items)
    except ValueError:  # ragged: the error comes later, with the variable's name
        return np.fromiter(items, dtype=object, count=len(items))
    rounded = array.dtype.kind == "f" and np.any(np.abs(array) > LARGEST_EXACT_INTEGER)
    return np.array(items, dtype=object) if rounded or array.dtype.kind in "SU" else array


def _split(name: str, array: ArrayT) -> list[tuple[str, ArrayT]]:
    if array.ndim == 1:
        return [(name, array)]
    if array.ndim != 2:
        raise ValueError(
            f"{name} has {array.ndim} dimensions; give a vector, or a matrix with a row for each "
            "observation"
        )
    rows, width = array.shape
    if width > max(rows, MOST_COLUMNS):
        raise ValueError(f"{name} has shape {array.shape}; each row must be one observation")
    return [(f"{name}[{j}]" if width > 1 else name, array[:, j]) for j in range(width)]


def _from_array(name: str, array: HostArray, as_labels: bool) -> list[Column]:
    if array.dtype.names:
        return read_variable(name, {field: array[field] for field in array.dtype.names}, as_labels)
    if not isinstance(array, np.ma.MaskedArray):
        array = np.asarray(array)
    return [read_values(label, to_host(values), as_labels) for label, values in _split(name, array)]


def _from_device_array(name: str, array: Array) -> list[Column]:
    xp = namespace(array)
    if xp.isdtype(array.dtype, "complex floating"):
        raise TypeError(f"{name} is complex; pass its real and imaginary parts as two columns")
    columns = []
    for label, values in _split(name, array):
        whole = xp.isdtype(values.dtype, "integral") and values.shape[0]
        origin = integer_origin(values) if whole else 0
        counted = cast(IntArray, values) - origin if origin else values
        columns.append(Column(label, xp.astype(counted, xp.float64, copy=False), origin=origin))
    return columns
