"""A wide table given confounders: each column is fitted once, for all of its pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..._core.arrays import Floats, Mask, as_floats
from ..._core.execution import Execution
from ..._core.regression.confounders import Confounders, TooFewRowsError
from ..._core.screening.tiles import Tile
from ..._inputs.backends import Backend, mover
from ..._inputs.columns import MOST_REGRESSED_CATEGORIES, Column
from ..._inputs.running import running
from ..choice import as_factor, conditioning, regression_on
from .conditioned import result_rows
from .samples import Held

if TYPE_CHECKING:
    from ..._core.conditional.panels import Panel

# Past so many values, in the columns whose fits must be kept, only brief ones fit in memory.
MOST_DETAILED_VALUES = 4_000_000
# Fits are kept up to so many bytes. Then some columns are fitted several times.
HELD_BYTES = 2 * 10**9
# For each value: three arrays of up to 25 features and the terms, in float64; or of 4, in float32.
_DETAILED_BYTES, _BRIEF_BYTES = 650, 90
# A fit of fewer rows mostly holds the interpreter's lock.
_THREADED_ROWS = 5000


@dataclass(frozen=True)
class Fitting:
    """The regression test given z. If z holds `cells`, it stands in for the permutation test."""

    z: Confounders
    cells: bool
    brief: bool
    backend: Backend | None

    @classmethod
    def of(cls, held: Held, kept: int, backend: Backend | None) -> "Fitting | None":
        """For a table of which `kept` columns have many pairs. None if no regression can serve."""
        if "cluster" in held:
            return None
        z = fixed = conditioning(held.get("given", ()), held.get("strata", ()))
        if isinstance(fixed, np.ndarray) and fixed.max() < MOST_REGRESSED_CATEGORIES:
            with suppress(TooFewRowsError):
                z = regression_on([as_factor(fixed, next(iter(held.values()))[0])])
        if not isinstance(z, Confounders):
            return None
        return cls(z, z is not fixed, kept * z.n > MOST_DETAILED_VALUES, backend)

    def test(self, x: Sequence[Column], y: Sequence[Column], wanted: Mask) -> Floats:
        """The rows of `Conditioning.test`, as a task for an executor."""
        with running(mover(self.backend, [x[0].values])(x[0].values), 0, 1, False) as execution:
            of_x = self._panel(x, execution)
            return _tested(of_x, of_x if y is x else self._panel(y, execution), wanted, execution)

    def ordered(self, tiles: Sequence[Tile]) -> list[Tile]:
        """So that `sweep` keeps a few blocks of y at a time, and passes each of x by them."""
        batches = self._batches(tiles)
        return sorted(tiles, key=lambda tile: (batches[tile.y], tile.x))

    def sweep(
        self, columns: Sequence[Column], tiles: Sequence[Tile], execution: Execution
    ) -> Iterator[Floats]:
        """`test` for each of the `ordered` tiles, with no more fits than memory forces."""
        batches, panels = self._batches(tiles), dict[tuple[int, ...], "Panel"]()
        for tile in tiles:
            panels = {
                block: panel
                for block, panel in panels.items()
                if block == tile.x or batches.get(block) == batches[tile.y]
            }
            for block in (tile.x, tile.y):
                if block not in panels:
                    panels[block] = self._panel([columns[j] for j in block], execution)
            yield _tested(panels[tile.x], panels[tile.y], tile.wanted, execution)

    def _batches(self, tiles: Sequence[Tile]) -> dict[tuple[int, ...], int]:
        """For each block of y, the number of the batch in which it is kept.

        The blocks that meet most others come first, since the last batch may not be full.
        """
        met = Counter(tile.y for tile in tiles)
        blocks = sorted(met, key=lambda block: (-met[block], block))
        values = np.cumsum([len(block) for block in blocks]) * self.z.n
        numbers = values * (_BRIEF_BYTES if self.brief else _DETAILED_BYTES) // HELD_BYTES
        return dict(zip(blocks, numbers.tolist(), strict=True))

    def _panel(self, columns: Sequence[Column], execution: Execution) -> "Panel":
        from ..._core.conditional.panels import Measured, Panel

        move = mover(self.backend, [columns[0].values])
        z = Confounders(move(self.z.numeric), tuple(map(move, self.z.codes)))
        measured = [
            Measured(
                as_floats(move(column.values)),
                column.kind == "nominal",
                None if column.missing is None else ~move(column.missing),
            )
            for column in columns
        ]
        threaded = execution if z.n >= _THREADED_ROWS else execution.inline()
        return Panel.of(measured, z, self.brief, threaded)


def _tested(x: "Panel", y: "Panel", wanted: Mask, execution: Execution) -> Floats:
    found = x.evidence(y, wanted, execution)
    p = found.pvalue
    return result_rows(p, p, found.coefficient, found.robustness_value, found.testable)
