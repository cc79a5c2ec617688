"""The array API as the core sees it.

Whatever grows with the number of rows stays on the input's device. Small summaries (a Gram
matrix, the resampled statistics) cross to the host, through `to_host` and nothing else.
"""

from collections.abc import Sequence
from functools import cache
from types import SimpleNamespace
from typing import cast, overload

import array_api_compat
import numpy as np
from numpy.typing import NDArray

from .array_functions import Namespace
from .array_types import (
    Array,
    ArrayT,
    BoolArray,
    FloatArray,
    Floats,
    HostArray,
    Indices,
    IntArray,
    Mask,
)

__all__ = [
    "Array",
    "ArrayT",
    "BoolArray",
    "FloatArray",
    "Floats",
    "HostArray",
    "Indices",
    "IntArray",
    "Mask",
    "Namespace",
    "arange",
    "as_floats",
    "as_ints",
    "gather",
    "moved",
    "namespace",
    "on_host",
    "row_major",
    "rows_at",
    "stacked",
    "to_device",
    "to_host",
]


def namespace(array: Array) -> Namespace:
    """The module whose functions work on `array`."""
    # NumPy 2 follows the standard itself, and the compatibility wrappers cost microseconds a call.
    module = (
        np if isinstance(array, np.ndarray) else _tuned(array_api_compat.array_namespace(array))
    )
    return cast(Namespace, module)


@cache
def _tuned(xp: Namespace) -> SimpleNamespace:
    """The module, but for two functions whose compatibility wrappers are slow on a GPU.

    Their `clip` assigns through masks, which waits for the device. CuPy has no `vecdot`, and theirs
    is a batch of matrix products with one entry each.
    """

    def clip(x: FloatArray, /, min: float | None = None, max: float | None = None) -> FloatArray:
        x = x if min is None else xp.maximum(x, min)
        return x if max is None else xp.minimum(x, max)

    def vecdot(a: FloatArray, b: FloatArray, /, *, axis: int = -1) -> FloatArray:
        return xp.sum(a * b, axis=axis)

    functions = {name: getattr(xp, name) for name in (*vars(xp), "fft", "linalg")}
    return SimpleNamespace(**functions | {"clip": clip, "vecdot": vecdot})


def on_host(array: Array) -> bool:
    return isinstance(array, np.ndarray)


@overload
def to_device(values: NDArray[np.floating], like: Array) -> FloatArray: ...
@overload
def to_device(values: NDArray[np.signedinteger] | Sequence[int], like: Array) -> IntArray: ...
@overload
def to_device(values: Mask, like: Array) -> BoolArray: ...
def to_device(values: HostArray | Sequence[int], like: Array) -> Array:
    """Host values on the device of `like`, with their own dtype."""
    return moved(np.asarray(values), like)


def moved(array: ArrayT, like: Array) -> ArrayT:
    """An array that is on the host or already on the device of `like`, on that device."""
    return namespace(like).asarray(array, device=like.device)


@overload
def to_host(array: FloatArray) -> Floats: ...
@overload
def to_host(array: IntArray) -> Indices: ...
@overload
def to_host(array: BoolArray) -> Mask: ...
@overload
def to_host(array: Array) -> HostArray: ...
def to_host(array: Array) -> HostArray:
    if isinstance(array, np.ndarray):
        return array
    # DLPack may give a read-only view, and callers work in place.
    return np.require(np.from_dlpack(cast(HostArray, array), device="cpu"), requirements="W")


def arange(start: int, stop: int, like: Array) -> IntArray:
    xp = namespace(like)
    return xp.arange(start, stop, dtype=xp.int64, device=like.device)


def as_floats(array: Array) -> FloatArray:
    """In float64; the array itself if it is already."""
    xp = namespace(array)
    return xp.astype(array, xp.float64, copy=False)


def as_ints(array: Array) -> IntArray:
    """In int64; the array itself if it is already."""
    xp = namespace(array)
    return xp.astype(array, xp.int64, copy=False)


def row_major(array: ArrayT) -> ArrayT:
    """The same values with the last axis fastest in memory, which NumPy's results then inherit."""
    xp = namespace(array)
    return xp.reshape(xp.reshape(array, (-1,)), array.shape)


def gather(table: ArrayT, indices: IntArray) -> ArrayT:
    """`table[indices]` along the first axis, for indices of any shape."""
    xp = namespace(table)
    taken = xp.take(table, xp.reshape(indices, (-1,)), axis=0)
    return xp.reshape(taken, (*indices.shape, *table.shape[1:]))


def rows_at(matrix: ArrayT, places: Indices) -> ArrayT:
    """`matrix[places]`, for places that are on the host."""
    return namespace(matrix).take(matrix, to_device(places, matrix), axis=0)


def stacked(rows: Sequence[FloatArray], like: FloatArray) -> FloatArray:
    """`stack` that also takes no rows, and then gives a matrix with the columns of `like`."""
    return namespace(like).stack(list(rows)) if rows else like[None, :][:0, :]
