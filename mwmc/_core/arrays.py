"""The array API as the core sees it.

Whatever grows with the number of rows stays on the input's device. Small summaries (a Gram
matrix, the resampled statistics) cross to the host, through `to_host` and nothing else.
"""

from collections.abc import Sequence
from functools import cache, partial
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
    "dots",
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
    if isinstance(array, np.ndarray):
        return _NUMPY
    return _tuned(array_api_compat.array_namespace(array))


def _replaced(module: object, functions: dict[str, object]) -> Namespace:
    own = {name: getattr(module, name) for name in (*vars(module), "fft", "linalg")}
    return cast(Namespace, SimpleNamespace(**own | functions))


# NumPy 2 follows the standard itself. Its functions are Python wrappers of these methods and
# ufuncs, and on a few hundred rows a wrapper takes longer than the work.
_METHODS = ("take", "reshape", "astype", "argsort", "argmax", "argmin", "nonzero", "searchsorted")
_REDUCTIONS = {
    "sum": np.add,
    "max": np.maximum,
    "min": np.minimum,
    "any": np.logical_or,
    "all": np.logical_and,
}
_NUMPY = _replaced(
    np,
    {name: getattr(np.ndarray, name) for name in _METHODS}
    | {name: partial(ufunc.reduce, axis=None) for name, ufunc in _REDUCTIONS.items()}
    | {"permute_dims": np.ndarray.transpose},
)


@cache
def _tuned(xp: Namespace) -> Namespace:
    """The module, but for two functions whose compatibility wrappers are slow on a GPU.

    Their `clip` assigns through masks, which waits for the device. CuPy has no `vecdot`, and theirs
    is a batch of matrix products with one entry each.
    """

    def clip(x: FloatArray, /, min: float | None = None, max: float | None = None) -> FloatArray:
        x = x if min is None else xp.maximum(x, min)
        return x if max is None else xp.minimum(x, max)

    def vecdot(a: FloatArray, b: FloatArray, /, *, axis: int = -1) -> FloatArray:
        return xp.sum(a * b, axis=axis)

    return _replaced(xp, {"clip": clip, "vecdot": vecdot})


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
    array = np.asarray(values)
    return array if isinstance(like, np.ndarray) else moved(array, like)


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


def dots(left: FloatArray, right: FloatArray) -> FloatArray:
    """`left @ right.mT`, or `left @ right` for a vector: the sums of products of their rows."""
    other = right.mT if right.ndim > 1 else right
    if isinstance(left, np.ndarray) and max(left.ndim, right.ndim) <= 2:
        # NumPy's @ holds the GIL if the result is small, however long the sums are.
        return cast(FloatArray, left.dot(cast(HostArray, other)))
    return left @ other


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
