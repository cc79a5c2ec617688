"""A value that is computed when it is first needed."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Deferred(Generic[Value]):
    """Calling it computes the value once, and frees what that took. A pickle holds the value."""

    def __init__(self, compute: Callable[[], Value]) -> None:
        self._compute = compute

    def __call__(self) -> Value:
        value = self._compute()
        self._compute = lambda: value
        return value

    def __getstate__(self) -> tuple[Value]:
        return (self(),)

    def __setstate__(self, state: tuple[Value]) -> None:
        self._compute = lambda: state[0]
