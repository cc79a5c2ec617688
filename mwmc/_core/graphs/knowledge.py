"""Background knowledge: required and forbidden arrows, and tiers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Mask

Pair: TypeAlias = tuple[int, int]
# A square matrix over the nodes.
Relation: TypeAlias = Mask


@dataclass(frozen=True)
class Knowledge:
    """Entry (a, b) of each matrix is about the arrow from a to b.

    Attributes
    ----------
    required, possible
        The arrows that must be there, and those that may.
    before
        a precedes b in every causal order, by tiers or by a path of required arrows.
    """

    required: Relation
    possible: Relation
    before: Relation

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        required: Collection[Pair],
        forbidden: Collection[Pair],
        tiers: Mapping[int, int],
    ) -> "Knowledge":
        """`tiers` gives the tier of each node that has one. Contradictions raise ValueError."""
        tier = np.array([tiers.get(node, np.nan) for node in range(len(names))])
        before = np.less.outer(tier, tier)
        must, barred = np.zeros_like(before), np.eye(len(names), dtype=bool)
        for a, b in forbidden:
            barred[a, b] = True
        for a, b in required:
            arrow = f"the edge from {names[a]!r} to {names[b]!r} is required"
            if barred[a, b]:
                raise ValueError(f"{arrow} and also forbidden; leave out one of the two")
            if before[b, a]:
                raise ValueError(
                    f"{arrow}, but the tiers or other required edges put {names[b]!r} first, "
                    "which makes a cycle; leave out one of them"
                )
            must[a, b], before = True, with_arrow(before, a, b)
        return cls(must, ~barred & ~before.T, before)


def with_arrow(before: Relation, a: int, b: int) -> Relation:
    """The transitive closure of the order `before` with a before b."""
    earlier, later = before[:, a].copy(), before[b].copy()
    earlier[a] = later[b] = True
    return before | np.outer(earlier, later)
