"""A value that is computed when it is first needed."""

from collections.abc import Callable
from typing import Generic, TypeVar

from .._core.arrays import Array
from .._inputs.devices import current

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """Calling it computes the value once, and frees what that took. A pickle holds the value.

    It is computed on the device of `like`.
    """

    def __init__(self, compute: Callable[[], Value], like: Array | None = None) -> None:
        self._compute, self._like = compute, like

    def __call__(self) -> Value:
        with current([self._like]):
            value = self._compute()
        self._compute, self._like = lambda: value, None
        return value

    def __getstate__(self) -> tuple[Value]:
        return (self(),)

    def __setstate__(self, state: tuple[Value]) -> None:
        self._compute, self._like = lambda: state[0], None
