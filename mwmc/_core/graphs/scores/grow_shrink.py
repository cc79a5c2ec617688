"""The best parents among those allowed, with each step remembered (Andrews et al. 2023)."""

from collections.abc import Iterable
from typing import Protocol, TypeAlias

# A set of nodes, as the bits of an integer.
Nodes: TypeAlias = int
# A regression's terms, in ascending order.
Model: TypeAlias = tuple[int, ...]


class Steps(Protocol):
    def grown(self, model: Model) -> list[tuple[int, Model]]:
        """Each node whose terms would raise the score, with the larger model; the best first."""

    def shrunk(self, model: Model) -> Model:
        """Without the nodes that no longer pay."""


class GrowShrink:
    """Forward selection and then backward selection.

    A step is worked out for all nodes at once, so it serves every set of allowed nodes.
    """

    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._grown: dict[Model, list[tuple[int, Model]]] = {}
        self._shrunk: dict[Model, Model] = {}

    def best(self, allowed: Nodes) -> Model:
        model: Model = ()
        while True:
            if model not in self._grown:
                self._grown[model] = self._steps.grown(model)
            for node, larger in self._grown[model]:
                if allowed >> node & 1:
                    model = larger
                    break
            else:
                if model not in self._shrunk:
                    self._shrunk[model] = self._steps.shrunk(model)
                return self._shrunk[model]


def as_bits(nodes: Iterable[int]) -> Nodes:
    return sum(1 << int(node) for node in set(nodes))


def members(nodes: Nodes) -> list[int]:
    return [node for node in range(nodes.bit_length()) if nodes >> node & 1]
