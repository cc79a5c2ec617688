"""A screen's work as tasks, which run in threads or wherever an executor sends them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TypeAlias, TypeVar

import numpy as np

from ..._core.arrays import Floats, Indices, Mask
from ..._core.execution import Execution, in_order
from ..._core.screening.columns import Block, Screened, block_of
from ..._core.screening.descriptions import describe
from ..._core.screening.evidence import log_pvalues
from ..._core.screening.tiles import Tile
from ..._inputs.backends import Backend, mover
from ..._inputs.columns import Column
from ..._inputs.running import running
from .conditioned import ROWS, Conditioning
from .fitted import Fitting
from .options import Executor

Task: TypeAlias = Callable[[], Floats]
Held = TypeVar("Held", Block, Screened)

# An executor has this many tasks at a time, or fewer if they hold more than this many values.
MOST_PENDING_TASKS = 256
MOST_PENDING_VALUES = 2**26


@dataclass(frozen=True)
class Job:
    """The tiles of a screen, and how to run them. Pairs are numbered through the tiles in turn.

    With an `executor`, the columns are on the host, and each task moves its own to the `backend`.
    """

    columns: Sequence[Screened]
    tiles: Sequence[Tile]
    backend: Backend | None
    executor: Executor | None

    @property
    def starts(self) -> Indices:
        return np.cumsum([0, *(tile.size for tile in self.tiles)])

    def test(self, execution: Execution) -> Floats:
        """Every pair's log p-value: shape (1, pairs)."""
        block = cache(lambda members: [block_of(self._at(members))])
        tasks = (partial(_test, block(t.x), block(t.y), t, self.backend) for t in self.tiles)
        return self._of_every_pair(self._results(tasks, execution), 1, execution)

    def test_given(
        self, columns: Sequence[Column], conditioning: Conditioning, execution: Execution
    ) -> Floats:
        """The rows of `Conditioning.test` for every pair, from the `columns` as they were read."""
        tasks = (partial(conditioning.test, *_sides(columns, t), t.wanted) for t in self.tiles)
        # These tests mostly hold the interpreter's lock, so threads would only slow them.
        return self._of_every_pair(self._results(tasks, execution.inline()), ROWS, execution)

    def retest(
        self,
        tested: Floats,
        again: Callable[[Tile], Mask],
        columns: Sequence[Column],
        conditioning: Conditioning,
    ) -> None:
        """Replace the rows of `tested` by those of `test_given` for some pairs of each tile."""
        masks = (again(tile) & tile.wanted for tile in self.tiles)
        parts = [
            part for part in zip(self.tiles, self.starts, masks, strict=False) if part[2].any()
        ]
        tasks = (partial(conditioning.test, *_sides(columns, t), mask) for t, _, mask in parts)
        for (tile, start, mask), rows in zip(parts, self._results(tasks, Execution()), strict=True):
            tested[:, start + np.flatnonzero(mask[tile.wanted])] = rows

    def test_fitted(
        self, columns: Sequence[Column], fitting: Fitting, execution: Execution
    ) -> Floats:
        """The same rows, from fits that each column shares among its pairs."""
        if self.executor is None:
            return self._of_every_pair(
                fitting.sweep(columns, self.tiles, execution), ROWS, execution
            )
        tasks = (partial(fitting.test, *_sides(columns, t), t.wanted) for t in self.tiles)
        return self._of_every_pair(self._results(tasks, execution), ROWS, execution)

    def members(self, pairs: Indices) -> Indices:
        """The two columns of each of these pairs."""
        columns = np.empty((2, len(pairs)), dtype=np.int64)
        for tile, places, i, j in self._by_tile(pairs):
            columns[:, places] = np.take(tile.x, i), np.take(tile.y, j)
        return columns

    def describe(self, pairs: Indices, wavelets: bool, execution: Execution) -> Floats:
        """The four rows of `describe` for these pairs."""
        parts, found = list(self._by_tile(pairs)), np.empty((4, len(pairs)))

        def task(tile: Tile, i: Indices, j: Indices) -> Task:
            x, y = [np.union1d(i, j)] * 2 if tile.x == tile.y else (np.unique(i), np.unique(j))
            within = np.array([np.searchsorted(x, i), np.searchsorted(y, j)])
            of_x = self._at(np.take(tile.x, x))
            of_y = of_x if y is x else self._at(np.take(tile.y, y))
            return partial(_describe, of_x, of_y, within, wavelets, self.backend)

        tasks = (task(tile, i, j) for tile, _, i, j in parts)
        for (_, places, _, _), values in zip(parts, self._results(tasks, execution), strict=True):
            found[:, places] = values
            execution.advance(1 / len(parts))
        return found

    def _by_tile(self, pairs: Indices) -> Iterator[tuple[Tile, Indices, Indices, Indices]]:
        """Each tile with some of the pairs: their places in `pairs`, and in its two blocks."""
        order, starts = np.argsort(pairs), self.starts
        each = np.split(order, np.searchsorted(pairs[order], starts[1:-1]))
        for tile, start, places in zip(self.tiles, starts, each, strict=False):
            if len(places):
                i, j = np.divmod(np.flatnonzero(tile.wanted)[pairs[places] - start], len(tile.y))
                yield tile, places, i, j

    def _at(self, members: Iterable[int]) -> list[Screened]:
        return [self.columns[j] for j in members]

    def _of_every_pair(self, results: Iterable[Floats], rows: int, execution: Execution) -> Floats:
        starts = self.starts
        found = np.empty((rows, starts[-1]))
        for k, values in enumerate(results):
            found[:, starts[k] : starts[k + 1]] = values
            execution.advance(self.tiles[k].size / starts[-1])
        return found

    def _results(self, tasks: Iterable[Task], execution: Execution) -> Iterator[Floats]:
        if self.executor is None:
            yield from execution.map(lambda task: task(), tasks)
            return
        values = self.columns[0].codes.shape[0] * max(len(t.x) + len(t.y) for t in self.tiles)
        most = min(MOST_PENDING_TASKS, max(2, MOST_PENDING_VALUES // values))
        yield from in_order(map(self.executor.submit, tasks), most)


def _sides(columns: Sequence[Column], tile: Tile) -> tuple[list[Column], list[Column]]:
    """The tile's columns. If its blocks are the same, so are the lists."""
    x = [columns[j] for j in tile.x]
    return x, x if tile.x == tile.y else [columns[j] for j in tile.y]


def _moved(x: list[Held], y: list[Held], backend: Backend | None) -> tuple[list[Held], list[Held]]:
    """Both sides on the backend. If they are the same list, they are moved once and stay so."""
    move = mover(backend, [x[0].codes])

    def moved(held: Held) -> Held:
        if isinstance(held, Block):
            return replace(held, codes=move(held.codes))
        values, ranks, codes = move(held.values), move(held.ranks), move(held.codes)
        return replace(held, values=values, ranks=ranks, codes=codes)

    of_x = list(map(moved, x))
    return of_x, of_x if y is x else list(map(moved, y))


def _test(x: list[Block], y: list[Block], tile: Tile, backend: Backend | None) -> Floats:
    (of_x,), (of_y,) = _moved(x, y, backend)
    with running(of_x.codes, 0, 1, False):  # tunes the allocator in an executor's process
        return log_pvalues(of_x, of_y, tile.wanted)


def _describe(
    x: list[Screened], y: list[Screened], pairs: Indices, wavelets: bool, backend: Backend | None
) -> Floats:
    return describe(*_moved(x, y, backend), wavelets)[:, pairs[0], pairs[1]]
