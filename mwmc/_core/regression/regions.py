"""Cutting a large sample into regions of z, each with a regression of its own.

That bounds memory, keeps the time linear in n, and lets the fit grow finer as n grows. Cuts fall
between values, and columns take turns in an order read from the data, so neither the order of the
rows nor that of the columns matters.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, arange, namespace
from ..execution import spans
from . import categories

REGION_ROWS = 16_384
# A factor with more levels than this is cut first: its indicators are what makes a region slow.
_MANY_LEVELS = 32
# A cut must leave this share of a full region on each side.
_LEAST_SHARE = 1 / 64


def signature(numeric: Array, codes: Sequence[Array]) -> Array:
    """A number for each row that ignores the order, signs and numbering of the columns."""
    xp = namespace(numeric)
    return sum(map(categories.shares, codes), start=xp.sum(xp.tanh(numeric) ** 2, axis=0))


def regions(numeric: Array, codes: Sequence[Array]) -> tuple[Array, ...]:
    """The row numbers of each region, for robustly scaled columns (as rows) and codes."""
    xp = namespace(numeric)
    rows = arange(0, numeric.shape[1], numeric)
    if rows.shape[0] <= REGION_ROWS:
        return (rows,)
    marks = signature(numeric, codes)
    waves = xp.cos(marks)

    def precedence(column: Array) -> float:
        return float(xp.tanh(column) ** 2 @ waves)

    factors = sorted((categories.by_frequency(column, marks) for column in codes), key=precedence)
    factors.sort(key=categories.count, reverse=True)
    # A cut leaves the median on the lower side, so each column is turned to face one way.
    turned = [c if float(xp.sum(xp.tanh(c) * marks)) >= 0 else -c for c in xp.unstack(numeric)]
    return tuple(_cut(rows, sorted(turned, key=precedence), factors))


def _cut(rows: Array, numeric: list[Array], factors: list[Array]) -> list[Array]:
    xp = namespace(rows)
    n = rows.shape[0]
    if n <= REGION_ROWS:
        return [rows]
    wide = [f for f in factors if categories.count(xp.take(f, rows)) > _MANY_LEVELS]
    varies = False
    for column in (*wide, *numeric, *factors):
        values = xp.take(column, rows)
        median = xp.sort(values, stable=False)[n // 2]
        sides = (values <= median, values < median)
        smaller = [min(k, n - k) for k in (int(xp.count_nonzero(side)) for side in sides)]
        varies |= max(smaller) > 0
        if max(smaller) >= REGION_ROWS * _LEAST_SHARE:
            lower, rotated = sides[int(np.argmax(smaller))], numeric[1:] + numeric[:1]
            return _cut(rows[lower], rotated, factors) + _cut(rows[~lower], rotated, factors)
    if not varies:
        return [rows]
    # z is one point but for a few rows. Only their position is left to bound the memory.
    return [rows[start:stop] for start, stop in spans(n, REGION_ROWS)]
