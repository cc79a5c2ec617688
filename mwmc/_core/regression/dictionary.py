"""The functions of z from which a regression chooses."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, Indices, namespace
from ..linalg import Span, moments
from .basis import picked


@dataclass(frozen=True)
class Dictionary:
    """Standardised functions of z ("terms"), with their Gram matrix.

    Terms are kept in blocks, so that adding some copies none. A term's `cost` grows with its
    roughness, and raises the evidence needed to choose it.
    """

    blocks: tuple[Array, ...]
    gram: Floats
    cost: Floats

    def __len__(self) -> int:
        return len(self.cost)

    def moments(self, rows: Array) -> Floats:
        return np.concatenate([moments(rows, block) for block in self.blocks], axis=1)

    def extended(self, rows: Array, cost: Floats | None = None) -> tuple["Dictionary", Indices]:
        """A dictionary with more terms, ever dearer by default, and their positions."""
        old, new = len(self), len(self) + rows.shape[0]
        gram = np.empty((new, new))
        gram[:old, :old] = self.gram
        gram[old:, :old] = self.moments(rows)
        gram[:old, old:] = gram[old:, :old].T
        gram[old:, old:] = moments(rows, rows)
        cost = np.arange(1.0, new - old + 1) if cost is None else cost
        longer = Dictionary((*self.blocks, rows), gram, np.concatenate([self.cost, cost]))
        return longer, np.arange(old, new)

    def rows(self, terms: Indices) -> Array:
        """The terms at these ascending positions."""
        xp = namespace(self.blocks[0])
        taken, start = [], 0
        for block in self.blocks:
            stop = start + block.shape[0]
            inside = terms[(start <= terms) & (terms < stop)] - start
            taken += [picked(block, inside)] if len(inside) or not start else []
            start = stop
        return taken[0] if len(taken) == 1 else xp.concat(taken)

    def span(self, terms: Indices) -> Span:
        return Span.of(self.rows(terms), self.gram[terms][:, terms])
