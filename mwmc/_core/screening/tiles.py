"""Which columns go together in a block, and which blocks meet in a tile."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement, groupby, product

import numpy as np

from ..arrays import Mask
from ..execution import spans
from .columns import BINS, Kind

# A tile of nominal columns has a table of 32 by 32 cells for each pair, or of more.
NOMINAL_NARROWING = 4


@dataclass(frozen=True)
class Tile:
    """The columns of two blocks, by number."""

    x: tuple[int, ...]
    y: tuple[int, ...]

    @property
    def wanted(self) -> Mask:
        """Which pairs count: a block meets itself above the diagonal only."""
        every = np.ones((len(self.x), len(self.y)), dtype=bool)
        return np.triu(every, 1) if self.x == self.y else every

    @property
    def size(self) -> int:
        return (
            len(self.x) * (len(self.x) - 1) // 2 if self.x == self.y else len(self.x) * len(self.y)
        )


def tiles(
    kinds: Sequence[Kind], order: Sequence[int], targets: Sequence[int], width: int
) -> list[Tile]:
    """Every pair of the columns in `order` or, if there are `targets`, each with each of those."""
    blocks = _blocks(kinds, order, width)
    met = (
        product(blocks, _blocks(kinds, targets, width))
        if targets
        else combinations_with_replacement(blocks, 2)
    )
    return [tile for x, y in met if (tile := Tile(x, y)).size]


def _blocks(kinds: Sequence[Kind], order: Sequence[int], width: int) -> list[tuple[int, ...]]:
    """Complete columns are kept apart from the others, which cost more."""
    kind, blocks = kinds.__getitem__, []
    for (nominal, _, bins), group in groupby(sorted(order, key=kind), kind):
        members, most = (
            tuple(group),
            width * BINS // (NOMINAL_NARROWING * bins) if nominal else width,
        )
        blocks += [members[start:stop] for start, stop in spans(len(members), most)]
    return blocks
