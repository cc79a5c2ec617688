"""The array API as the core sees it.

Whatever grows with the number of rows stays on the input's device. Small summaries (a Gram
matrix, the resampled statistics) cross to the host, through `to_host` and nothing else.
"""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, cast

import array_api_compat
import numpy as np
from numpy.typing import ArrayLike, NDArray

# An array on any device. It is typed as NumPy's, whose interface the others follow.
Array: TypeAlias = NDArray[Any]
# Arrays known to be on the host.
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]


class Functions(Protocol):
    def __getattr__(self, name: str) -> Callable[..., Array]: ...


class Namespace(Functions, Protocol):
    fft: Functions
    linalg: Functions
    bool: type[np.bool]
    int32: type[np.int32]
    int64: type[np.int64]
    float32: type[np.float32]
    float64: type[np.float64]


def namespace(array: Array) -> Namespace:
    """The module whose functions work on `array`."""
    # NumPy 2 follows the standard itself, and the compatibility wrappers cost microseconds a call.
    module = np if isinstance(array, np.ndarray) else array_api_compat.array_namespace(array)
    return cast(Namespace, module)


def on_host(array: Array) -> bool:
    return isinstance(array, np.ndarray)


def device(array: Array) -> object:
    return array.device


def to_device(values: ArrayLike, like: Array) -> Array:
    """Host values on the device of `like`, with their own dtype."""
    return namespace(like).asarray(np.asarray(values), device=device(like))


def to_host(array: Array) -> Array:
    if on_host(array):
        return array
    return np.from_dlpack(array, device="cpu")


def arange(start: int, stop: int, like: Array) -> Array:
    xp = namespace(like)
    return xp.arange(start, stop, dtype=xp.int64, device=device(like))


def as_floats(array: Array) -> Array:
    xp = namespace(array)
    return xp.astype(array, xp.float64, copy=False)


def row_major(array: Array) -> Array:
    """The same values with the last axis fastest in memory, which NumPy's results then inherit."""
    xp = namespace(array)
    return xp.reshape(xp.reshape(array, (-1,)), array.shape)


def gather(table: Array, indices: Array) -> Array:
    """`table[indices]` along the first axis, for indices of any shape."""
    xp = namespace(table)
    taken = xp.take(table, xp.reshape(indices, (-1,)), axis=0)
    return xp.reshape(taken, (*indices.shape, *table.shape[1:]))
