"""Where the arrays live."""

from collections.abc import Sequence
from typing import Literal, Protocol, TypeAlias, cast

from .._core.arrays import Array, ArrayT, moved, on_host, to_host
from .._core.messages import Message, Option
from .devices import require_cupy_14

Backend: TypeAlias = Literal["numpy", "cupy"]


class Mover(Protocol):
    def __call__(self, array: ArrayT, /) -> ArrayT: ...


def mover(backend: Backend | None, arrays: Sequence[Array]) -> Mover:
    """A function that puts an array on the backend: by default, where the data already are."""
    resident = next((array for array in arrays if not on_host(array)), None)
    if backend == "numpy" or (resident is None and backend is None):
        return cast(Mover, to_host)
    like = _gpu_array() if resident is None else resident
    return lambda array: moved(array, like) if on_host(array) else array


def backend_of(array: Array) -> str:
    """The name of the array's library."""
    return "numpy" if on_host(array) else type(array).__module__.partition(".")[0]


def _gpu_array() -> Array:
    try:
        import cupy
    except ImportError as error:
        raise ImportError(
            Message(
                Option("backend", "cupy"),
                " needs CuPy: install mwmc with its cuda12 or cuda13 extra, as in "
                'pip install ".[cuda12]" in a clone, or use ',
                Option("backend", "numpy"),
            )
        ) from error
    try:
        array: Array = cupy.zeros(1)
    except RuntimeError as error:  # CUDA's runtime and driver errors derive from it
        raise RuntimeError(
            Message(
                Option("backend", "cupy"),
                f" found no usable CUDA device ({error}); use ",
                Option("backend", "numpy"),
            )
        ) from error
    require_cupy_14()
    return array
