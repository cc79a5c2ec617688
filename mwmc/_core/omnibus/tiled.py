"""The component statistics of wide variables, gathered from tiles of their tables.

Each contrast becomes a feature. A set's sum of squares is then a sum over tiles, and the best of
single contrasts is a maximum over them, so a tile is dropped while it is still in the cache.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, as_floats, namespace, to_host
from ..bases.feature_maps import Features, combinations, in_single_precision, joined, selected
from ..cross_products import transformed
from ..execution import Execution, spans
from ..nulls.permutation.designs import Design
from ..nulls.permutation.engine import Subtable
from ..nulls.permutation.tiles import tiled_tables
from .contrasts import Contrasts, penalised

Tile: TypeAlias = tuple[range, range]
# A component's number, and those of its contrasts of x and of y that a partial sum is about.
_Share: TypeAlias = tuple[int, range, range]


@dataclass(frozen=True)
class Side:
    """A variable's contrasts as features, and each component's contrasts in terms of them."""

    features: Features
    contrasts: Sequence[Contrasts]

    @classmethod
    def of(cls, features: Features, contrasts: Sequence[Contrasts], single: bool) -> "Side":
        plain = [each.features for each in contrasts if each.coefficients is None]
        used = np.unique(np.concatenate([np.arange(span.start, span.stop) for span in plain]))
        runs = np.split(used, np.flatnonzero(np.diff(used) > 1) + 1)
        blocks = [Contrasts(range(run[0], run[-1] + 1)) for run in runs]
        size, starts, placed = len(used), dict[int, int](), []
        for each in contrasts:
            if each.coefficients is None:
                start, count = int(np.searchsorted(used, each.features.start)), len(each.features)
            else:
                count = len(each.coefficients)
                start = starts.setdefault(id(each.coefficients), size)
                if start == size:
                    blocks.append(each)
                    size += count
            placed.append(replace(each, features=range(start, start + count), coefficients=None))

        def of_block(block: Contrasts) -> Features:
            own = selected(features, block.features)
            own = own if block.coefficients is None else combinations(own, block.coefficients)
            return in_single_precision(own) if single else own

        return cls(joined(list(map(of_block, blocks))), placed)

    def segments(self) -> list[range]:
        """The features, cut wherever a component's begin or end."""
        ends = {end for each in self.contrasts for end in (each.features.start, each.features.stop)}
        return [range(*pair) for pair in pairwise(sorted(ends))]

    def users(self, span: range) -> set[int]:
        return {k for k, each in enumerate(self.contrasts) if span.start in each.features}

    def part(self, k: int, span: range) -> Contrasts:
        """Those of component k's contrasts that lie in `span`."""
        whole = self.contrasts[k]
        own = slice(span.start - whole.features.start, span.stop - whole.features.start)
        if whole.sets is not None:
            return Contrasts(whole.features, None, whole.sets[:, own], whole.penalties)
        return Contrasts(span, penalties=None if whole.penalties is None else whole.penalties[own])


def tiled_statistics(
    x: Side, y: Side, freedom: int, design: Design, execution: Execution
) -> Floats:
    """`contrasts.statistic` of each component (a row) for each permutation (a column)."""
    xp = namespace(x.features.anchor)
    blocks = [(a, b) for a, b in product(x.segments(), y.segments()) if x.users(a) & y.users(b)]
    entries = sum(len(a) * len(b) for a, b in blocks)

    def greatest(sums: FloatArray, k: int, a: range, b: range) -> FloatArray:
        return xp.max(penalised(sums, x.part(k, a), y.part(k, b), freedom), axis=(0, 1))

    def of_batch(draws: int, tables: Callable[[Subtable], FloatArray]) -> Floats:
        def of_tile(tile: Tile) -> dict[int, FloatArray]:
            a, b = tile
            squares = tables((slice(a.start, a.stop), slice(b.start, b.stop)))
            squares *= squares
            found, done = {}, {}
            for k in x.users(a) & y.users(b):
                of_x, of_y = x.part(k, a), y.part(k, b)
                # Components often weigh a tile alike.
                if (key := (_weighing(of_x), _weighing(of_y))) not in done:
                    singles = of_x.sets is None and of_y.sets is None
                    sums = transformed(squares, of_x.sets, of_y.sets)
                    done[key] = greatest(sums, k, a, b) if singles else sums
                found[k] = done[key]
            return found

        tiles = [tile for block in blocks for tile in _tiles(block, execution.chunk // draws)]
        best, sums = np.full((len(x.contrasts), draws), -np.inf), dict[_Share, FloatArray]()
        maxima = dict[int, FloatArray]()
        for (a, b), found in zip(tiles, execution.map(of_tile, tiles), strict=True):
            for k, values in found.items():
                if values.ndim == 1:
                    maxima[k] = xp.maximum(maxima.get(k, values), values)
                else:
                    share = k, x.part(k, a).features, y.part(k, b).features
                    sums[share] = as_floats(values) + sums.get(share, 0.0)
            execution.advance(len(a) * len(b) / entries * draws / design.rounds / design.per_round)
        for k, values in [*maxima.items(), *((s[0], greatest(v, *s)) for s, v in sums.items())]:
            best[k] = np.maximum(best[k], to_host(values))
        return best

    batches = [of_batch(*each) for each in tiled_tables(x.features, y.features, design, execution)]
    return np.delete(np.hstack(batches), design.dropped, axis=1) / freedom


def _weighing(contrasts: Contrasts) -> tuple[bytes | None, ...]:
    return tuple(None if a is None else a.tobytes() for a in (contrasts.sets, contrasts.penalties))


def _tiles(block: Tile, entries: int) -> list[Tile]:
    """Nearly square pieces with no more than so many entries."""
    a, b = block
    height = min(len(a), max(math.isqrt(entries), entries // len(b), 1))
    pieces = product(spans(len(a), height), spans(len(b), entries // height))
    return [(a[slice(*rows)], b[slice(*columns)]) for rows, columns in pieces]
