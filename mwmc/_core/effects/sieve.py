"""A variable's functions from coarse to fine, freed of the confounders and orthonormal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
from scipy.special import ndtri

from ..arrays import FloatArray, Floats, gather, namespace, rows_at, to_device, to_host
from ..bases.ranks import mid_ranks, rank_bins
from ..bases.scaling import robustly_standardised
from ..groups import indicators
from ..linalg import mean_squares, orthonormal, principal_components, standardised
from .adjustment import Adjustment

# The levels of a sieve, by the number of functions that each numeric column has up to them. Level
# `VARYING` adds the line times functions of the confounders, for a trend that varies with them.
LINE, BEND, SMOOTH, VARYING = range(4)
ORDERS = (1, 2, 4, 4, 8, 16, 32, 64)
# A vector's columns share this many functions beyond their lines, and this many products of lines.
_MOST_FUNCTIONS, _MOST_PRODUCTS = 128, 32


@dataclass(frozen=True)
class Sieve:
    """`rows[: sizes[level]]` are the functions up to a level, with variance 1 (Grenander 1981).

    The lines are the normal scores of the numeric columns and the indicators of the others. For a
    lone numeric column, `ranks` and `values` are its line on those scales; otherwise the lines.
    """

    rows: FloatArray
    sizes: tuple[int, ...]
    ranks: FloatArray
    values: FloatArray

    @classmethod
    def of(
        cls,
        columns: Sequence[FloatArray],
        nominal: Sequence[bool],
        adjustment: Adjustment,
        modifiers: FloatArray,
        finest: int,
        most_lines: int,
    ) -> "Sieve":
        """Up to the order `finest`. Too many lines give way to their leading components."""
        xp = namespace(columns[0])
        allowed = min(finest, 1 + _MOST_FUNCTIONS // len(columns))
        finest = max(order for order in ORDERS if order <= max(allowed, 1))
        each = [functions(*pair, finest) for pair in zip(columns, nominal, strict=True)]
        own = [rows if coded else rows[:1, :] for rows, coded in zip(each, nominal, strict=True)]
        numeric = [rows for rows, coded in zip(each, nominal, strict=True) if not coded]
        lone = len(numeric) == len(columns) == 1
        if lone and not adjustment.confounded:  # `functions` has made them orthonormal
            rows, ends = numeric[0], np.minimum(ORDERS, finest)
        else:
            lines = adjustment.residuals(xp.concat(own))
            if lines.shape[0] > most_lines:
                lines = xp.flip(principal_components(lines), axis=0)
                lines = lines[: min(most_lines, lines.shape[0]), :]
            levels = _levels(lines, numeric, len(columns) > 1, modifiers)
            added = adjustment.residuals(xp.concat(levels[1:]))
            rows = orthonormal(xp.concat([lines, added]))
            ends = np.cumsum([level.shape[0] for level in levels])
        present = to_host(mean_squares(rows)) > 0.5
        sizes = np.append(0, np.cumsum(present))[ends]
        rows = rows if present.all() else rows_at(rows, np.flatnonzero(present))
        ranks = values = rows[: int(sizes[LINE]), :]
        if lone and sizes[LINE] and sizes[SMOOTH] > 1:
            scales = mid_ranks(columns[0]) / rows.shape[1], robustly_standardised(columns[0])[0]
            both = standardised(adjustment.residuals(standardised(xp.stack(scales))))
            ranks, values = both[:1, :], both[1:, :]
        return cls(rows, tuple(sizes.tolist()), ranks, values)


def _levels(
    lines: FloatArray, numeric: Sequence[FloatArray], vector: bool, modifiers: FloatArray
) -> list[FloatArray]:
    """The functions that each level adds, from the freed lines and the numeric columns' waves."""
    xp, levels = namespace(lines), [[lines]]
    for start, stop in pairwise(ORDERS):
        levels.append([rows[start:stop, :] for rows in numeric if start < stop <= rows.shape[0]])
    if vector and lines.shape[0] ** 2 <= 2 * _MOST_PRODUCTS:
        levels[BEND] += [
            (a * b)[None, :] for a, b in combinations(xp.unstack(standardised(lines)), 2)
        ]
    if lines.shape[0] == 1:
        levels[VARYING].append(standardised(lines) * modifiers)
    return [xp.concat([lines[:0, :], *level]) for level in levels]


def functions(column: FloatArray, nominal: bool, count: int) -> FloatArray:
    """A nominal column's indicators; or a numeric one's normal scores and waves, orthonormal."""
    if nominal:
        return indicators(column)
    bins = rank_bins(column)
    return gather(to_device(_by_bin(bins.counts.tobytes(), count), column), bins.codes).T


@lru_cache(maxsize=8)
def _by_bin(counts: bytes, count: int) -> Floats:
    """Cosines on a scale halfway between the ranks and their normal scores, which suits the tails.

    The first is a bend and the second a line. All untied columns of one length share this table.
    """
    sizes = np.frombuffer(counts, dtype=np.int64)
    quantiles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    scores = ndtri(quantiles)
    blend = (quantiles + 0.5 - scores / (2 * ndtri(0.5 / (sizes.sum() + 1)))) / 2
    half_waves = np.array([2, 1, 4, 3, *range(5, count)])[: count - 1]
    table = np.vstack([np.ones_like(scores), scores, np.cos(np.pi * np.outer(half_waves, blend))])
    table[len(sizes) :] = 0  # so few values have no more functions
    roots = np.sqrt(sizes / sizes.mean())
    return np.ascontiguousarray((to_host(orthonormal(table * roots, skip=1)) / roots).T)
