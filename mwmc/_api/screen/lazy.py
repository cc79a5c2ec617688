"""A sequence whose items are made each time that they are needed, so that few exist at once."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, overload

Item = TypeVar("Item")


class Lazy(Sequence[Item]):
    def __init__(self, makers: Iterable[Callable[[], Item]]) -> None:
        self.makers = list(makers)

    def __len__(self) -> int:
        return len(self.makers)

    @overload
    def __getitem__(self, place: int) -> Item: ...
    @overload
    def __getitem__(self, place: slice) -> "Lazy[Item]": ...
    def __getitem__(self, place: int | slice) -> "Item | Lazy[Item]":
        return Lazy(self.makers[place]) if isinstance(place, slice) else self.makers[place]()
