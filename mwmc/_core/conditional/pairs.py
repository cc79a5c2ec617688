"""The test of several pairs of variables given one z, for which each variable is regressed once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray
from ..execution import Execution, spans
from ..regression.confounders import SPARE_ROWS, Confounders
from .box import Box, modifiers_of
from .crossing import Crossing
from .evidence import Evidence, Statistics, traces
from .features import features
from .summary import Summary
from .sums import Sums
from .variables import Variable

# A variable's columns in float64, and whether each holds categories.
Columns: TypeAlias = tuple[Sequence[FloatArray], Sequence[bool]]
Pair: TypeAlias = tuple[int, int]
Block: TypeAlias = tuple[int, ...]

# A block has at most so many variables, and features in all. Two blocks' tables then stay in cache.
_BLOCK_VARIABLES, _BLOCK_FEATURES = 64, 1600


def pair_evidence(
    variables: Mapping[int, Columns], pairs: Sequence[Pair], z: Confounders, execution: Execution
) -> list[Evidence]:
    """For each pair of keys of `variables`. A constant is independent of everything."""
    found: dict[Pair, Evidence] = {}
    for own, statistics in pair_statistics(variables, pairs, z, execution):
        found.update(zip(own, statistics.evidence().each(), strict=True))
    return [found.get(pair, Evidence()) for pair in pairs]


def pair_statistics(
    variables: Mapping[int, Columns], pairs: Sequence[Pair], z: Confounders, execution: Execution
) -> Iterator[tuple[list[Pair], Statistics]]:
    """Some pairs at a time, with their statistics. Pairs with a constant variable are left out."""
    modifiers = modifiers_of(z)
    read = {j: Variable.of(*columns, z, modifiers.shape[0]) for j, columns in variables.items()}
    tiles = _tiles(read, [(x, y) for x, y in pairs if read[x].responses and read[y].responses], z.n)

    def of_box(rows: IntArray) -> tuple[dict[Block, Floats], list[Sums]]:
        box = Box.of(z, modifiers, rows)
        alone = cache(lambda j: Summary.of(features(read[j], box), box.spectrum))
        grams, sums = {}, []
        for tile in tiles:
            x, y = (Summary.joined(list(map(alone, block))) for block in (tile.x, tile.y))
            grams.update({tile.x: x.gram, tile.y: y.gram})
            sums.append(Sums.of(x, y, tile.crossing, tile.places))
        execution.advance(rows.shape[0] / z.n)
        return grams, sums

    boxes = filled_boxes(z)
    parts = (execution if len(boxes) > 1 else execution.inline()).map(of_box, boxes)
    grams, sums = next(parts)
    for more_grams, more_sums in parts:
        grams = {block: gram + more_grams[block] for block, gram in grams.items()}
        sums = [each + more for each, more in zip(sums, more_sums, strict=True)]
    of_block = {block: traces(read[block[0]].sets, gram) for block, gram in grams.items()}
    for tile, each in zip(tiles, sums, strict=True):
        i, j = np.divmod(tile.places, len(tile.y))
        x, y = of_block[tile.x][..., i], of_block[tile.y][..., j]
        yield tile.pairs, Statistics.of(tile.crossing, each, x, y)


def filled_boxes(z: Confounders) -> list[IntArray]:
    return [rows for rows in z.boxes() if rows.shape[0] >= SPARE_ROWS]


def blocks(variables: Mapping[int, Variable], keys: Iterable[int]) -> list[Block]:
    """The keys, in short runs of variables that have one layout."""
    alike = defaultdict(list)
    for j in keys:
        alike[variables[j].layout].append(j)
    found = []
    for members in alike.values():
        most = min(_BLOCK_VARIABLES, _BLOCK_FEATURES // variables[members[0]].sets.shape[1])
        found += [tuple(members[start:stop]) for start, stop in spans(len(members), most)]
    return found


@dataclass(frozen=True)
class _Tile:
    """Two blocks, and the `pairs` between them, which have these flat `places` in their grid."""

    x: Block
    y: Block
    crossing: Crossing
    pairs: list[Pair]
    places: Indices


def _tiles(variables: Mapping[int, Variable], pairs: Sequence[Pair], n: int) -> list[_Tile]:
    of_x, of_y = (
        {
            j: block
            for block in blocks(variables, sorted({pair[k] for pair in pairs}))
            for j in block
        }
        for k in range(2)
    )
    met = defaultdict(list)
    for i, j in pairs:
        met[of_x[i], of_y[j]].append((i, j))
    tiles = []
    for (x, y), own in met.items():
        places = np.array([x.index(i) * len(y) + y.index(j) for i, j in own])
        tiles.append(_Tile(x, y, Crossing.of(variables[x[0]], variables[y[0]], n), own, places))
    return tiles
