"""The GPU that a call's arrays are on: making it current, and fitting chunks to its memory."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from itertools import islice
from typing import ParamSpec, TypeGuard, TypeVar, cast

from .._core.arrays import Array
from .._core.execution import CPU_CHUNK, GPU_CHUNK

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

# A chunk's largest array, its spectra and their copies take up to about this many bytes a value.
BYTES_A_VALUE = 128


def _is_cupy_array(item: object) -> TypeGuard[Array]:
    """Without importing CuPy."""
    return isinstance(item, getattr(sys.modules.get("cupy"), "ndarray", ()))


def require_cupy_14() -> None:
    """Earlier versions lack parts of the array API, such as `.mT`."""
    version = sys.modules["cupy"].__version__
    if int(version.partition(".")[0]) < 14:
        raise ImportError(
            f"mwmc needs CuPy 14 or later, and this is {version}; upgrade it, or pass NumPy arrays"
        )


def current(arrays: Iterable[object]) -> AbstractContextManager[object]:
    """Makes the GPU of CuPy's arrays among these current, since CuPy works on that one alone."""
    devices = {str(a.device): a.device for a in filter(_is_cupy_array, arrays)}
    if not devices:
        return nullcontext()
    require_cupy_14()
    if len(devices) > 1:
        raise ValueError(f"the arrays are on several GPUs ({', '.join(devices)}); move them to one")
    return cast(AbstractContextManager[object], devices.popitem()[1])


def on_their_device(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Runs the function with the GPU of its arguments `current`. It adds a frame to the stack."""

    @wraps(function)
    def wrapped(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
        with current(_leaves([*arguments, *options.values()])):
            return function(*arguments, **options)

    return wrapped


def _leaves(items: Iterable[object]) -> Iterator[object]:
    """The items, with a dict's columns and a list's first entry in their place."""
    for item in items if "cupy" in sys.modules else ():
        if isinstance(item, Mapping):
            yield from item.values()
        else:
            yield from islice(item, 1) if isinstance(item, list | tuple) else [item]


def gpu_chunk(like: Array) -> int:
    """The values in a chunk: `GPU_CHUNK`, or fewer if the current device is short of memory."""
    if not _is_cupy_array(like):
        return GPU_CHUNK
    cupy = sys.modules["cupy"]
    free: int = cupy.cuda.Device().mem_info[0] + cupy.get_default_memory_pool().free_bytes()
    return min(GPU_CHUNK, max(free // BYTES_A_VALUE, CPU_CHUNK))
