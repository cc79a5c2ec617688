"""A quick guess at which columns still tell about one column, given some others.

It decides only which pairs get the real test, which costs a hundred times as much.
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, gather, namespace, to_device, to_host
from ..bases.ranks import mid_ranks
from ..bases.scaling import robustly_standardised
from ..groups import Groups, by_frequency, indicators
from ..linalg import Span, mean_squares, moments, orthonormal, standardised, whitener
from ..regression.basis import TIED_WITHIN, curves_of, smooth_basis

# `Candidates.evidence`.
Guess: TypeAlias = Callable[[int, Sequence[int], Sequence[int]], Floats]

# The most functions of a numeric column, and the rows that each needs.
_CURVES, _ROWS_A_CURVE = 8, 10
# Rarer categories are merged.
_MOST_CATEGORIES = 32
# So many values of functions are kept. The rest are computed each time.
_HELD_VALUES = 2**25
# A trend may vary with so many of the given columns, and so many of them interact.
_MOST_MODIFIERS, _MOST_CROSSED = 16, 6
# A function that the given ones explain but for this share counts for little.
_RIDGE = 1e-4


def functions_of(column: FloatArray, nominal: bool) -> FloatArray:
    """Orthonormal contrasts of the categories; or a line, a parabola and ever faster waves."""
    groups = Groups.of([column])
    if nominal:
        return orthonormal(standardised(indicators(common_categories(column))[1:, :]))
    size = min(_CURVES, max(column.shape[0] // _ROWS_A_CURVE, 1), groups.count - 1)
    rows = smooth_basis(robustly_standardised(column)[0], size)
    return rows[mean_squares(rows) > 0]


def common_categories(column: FloatArray) -> FloatArray:
    """Codes from 0 in order of frequency, with the rarest merged."""
    groups = Groups.of([column])
    places = np.minimum(by_frequency(to_host(groups.sizes)), _MOST_CATEGORIES - 1)
    return gather(to_device(1.0 * places, column), groups.codes)


class Candidates:
    """Score tests of each column's functions against the residuals of an additive model.

    The columns from number `free` on are always given.
    """

    def __init__(self, columns: Sequence[FloatArray], nominal: Sequence[bool], free: int) -> None:
        self._columns, self._nominal, self._always = columns, nominal, range(free, len(columns))
        self._held: dict[int, FloatArray] = {}
        self._room = _HELD_VALUES

    def evidence(self, y: int, given: Sequence[int], others: Sequence[int]) -> Floats:
        """For each of `others`, minus the logarithm of a rough p-value.

        The statistics are sums of k squared z-scores: of its first few functions, with each group
        of y's residual features. The largest of Chernoff's bounds, (χ² - k - k log(χ² / k)) / 2,
        is taken.
        """
        found, own = np.zeros(len(others)), self._functions(y)
        if not own.shape[0] or not others:
            return found
        xp, n = namespace(own), own.shape[1]
        blocks = [block for j in (*given, *self._always) if (block := self._functions(j)).shape[0]]
        lines = [xp.tanh(block[:1, :]) for block in blocks[:_MOST_MODIFIERS]]
        span = _span(own[0, :], blocks, lines)
        groups = self._features(y, span, lines)
        sizes = np.array([group.shape[0] for group in groups])
        both = xp.concat([span.basis * n**0.5, *groups])
        noises = xp.stack([xp.mean(group * group, axis=0) for group in groups])
        for place, j in enumerate(others):
            if not (count := (rows := self._functions(j)).shape[0]):
                continue
            known, products = np.split(moments(rows, both), [span.basis.shape[0]], axis=1)
            scores = whitener(np.eye(count) - known @ known.T, _RIDGE) @ products
            squares = np.add.reduceat(scores**2, sizes.cumsum() - sizes, axis=1).cumsum(axis=0)
            if not self._nominal[y]:  # White's variance, for spreads that move together
                left = span.residuals(rows[0, :]) ** 2
                squares /= np.maximum(to_host(noises @ left) / (float(xp.sum(left)) + _RIDGE), 1)
            degrees = np.outer(np.arange(1, count + 1), sizes)
            ratios = np.maximum(max(n - span.rank, 0) * squares / degrees, 1)
            bounds = degrees * (ratios - 1 - np.log(ratios)) / 2
            found[place] = bounds[-1].max() if self._nominal[j] else bounds.max()
        return found

    def _features(self, y: int, span: Span, lines: Sequence[FloatArray]) -> list[FloatArray]:
        """The trend; the trend times each of `lines`; and for numbers, the spread and curves."""
        own = self._functions(y)
        xp = namespace(own)
        if self._nominal[y]:
            trend, more = span.residuals(own), []
        else:
            ranks = standardised(mid_ranks(self._columns[y])[None, :])
            left = min(span.residuals(ranks), span.residuals(own[:1, :]), key=_variance)
            scale = robustly_standardised(left[0, :], TIED_WITHIN)[1]
            trend = xp.tanh(left / (2 * scale or 1.0))
            more = [xp.abs(trend), own]
        groups = [trend, *(trend * line for line in lines), *more]
        return [orthonormal(span.residuals(standardised(group))) for group in groups]

    def _functions(self, j: int) -> FloatArray:
        if j in self._held:
            return self._held[j]
        rows = functions_of(self._columns[j], self._nominal[j])
        if (size := rows.shape[0] * rows.shape[1]) <= self._room:
            self._held[j], self._room = rows, self._room - size
        return rows


def _span(y: FloatArray, blocks: Sequence[FloatArray], lines: Sequence[FloatArray]) -> Span:
    """The given columns' functions, products of their lines, and curves of y's fit on those."""
    xp, n = namespace(y), y.shape[0]
    if not blocks:
        return Span(y[None, :][:0, :])
    each = max(n // (4 * len(blocks)), 1)
    rows = [block[: min(each, block.shape[0]), :] for block in blocks]
    rows += [a * b for a, b in combinations(lines[:_MOST_CROSSED], 2)][: n // _ROWS_A_CURVE**2]
    span = Span(orthonormal(standardised(xp.concat(rows))) / n**0.5)
    return span.extended(curves_of(y - span.residuals(y), min(each, _CURVES // 2)))


def _variance(row: FloatArray) -> float:
    return float(mean_squares(row)[0])
