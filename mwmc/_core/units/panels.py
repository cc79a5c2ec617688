"""Whether strata hold series, whose rows cannot be permuted."""

import numpy as np

from ..arrays import Floats, Indices, Mask, to_host
from ..bases.hats import mirrored_hats
from ..groups import Groups, cells
from ..linalg import LEAST_VARIANCE, Span, standardised
from .features import Lines

# A memory counts from so many standard errors, if the two together move the variance of a
# correlation, which they multiply by about 1 + 2 ρₓ ρᵧ (Bartlett 1935), by this share.
_THRESHOLD, _LEAST_INFLATION = 2.0, 0.05
_MOST_ROWS = 2**16
_FEWEST_UNITS = 20


def have_memory(x: Lines, y: Lines, strata: Indices, z: Floats) -> bool:
    """Whether consecutive rows of a stratum are alike in both variables, given the rows of z.

    Each is also adjusted for the other, since a table that is sorted by x has a memory in any y
    that depends on x.
    """
    first = memory(x, y, strata, z)
    return first > 0 and bool(inflate(first, memory(y, x, strata, z)))


def inflate(first: Floats | float, second: Floats | float) -> Mask:
    """Whether two variables with these memories have a correlation that varies too much."""
    return np.asarray(2 * first * second > _LEAST_INFLATION)


def memory(own: Lines, other: Lines | None, strata: Indices, z: Floats) -> float:
    """The largest absolute autocorrelation at lag 1 within strata, or 0 if chance explains it."""
    if not own.rows.shape[0]:
        return 0.0
    order = np.argsort(strata, kind="stable")[:_MOST_ROWS]
    groups = Groups.of([strata[order]])

    def bounded(lines: Lines) -> Floats:
        return np.tanh(to_host(lines.main)[:, order] / 2)

    curves = [to_host(mirrored_hats(row, 1)) for row in bounded(other)] if other else []
    span, terms = Span(np.empty((0, len(order))), groups), np.vstack([z[:, order], *curves])
    rest = to_host(
        (span.extended(standardised(terms)) if len(terms) else span).residuals(bounded(own))
    )
    squares, sizes = rest**2, to_host(groups.at_rows(groups.sizes))
    # Over all orders of m centred rows, the products of neighbours add up to -Σ u² / m on average.
    excess = (rest[:, 1:] * rest[:, :-1]) @ (np.diff(strata[order]) == 0) + squares @ (1 / sizes)
    largest = float(np.abs(excess / (squares.sum(axis=1) + LEAST_VARIANCE)).max())
    return largest * bool(largest**2 * (len(order) - groups.count) >= _THRESHOLD**2)


def is_sorted(x: Lines, y: Lines, strata: Indices) -> bool:
    """Whether a column only rises or only falls in every stratum, or else equal rows are many and
    lie together, as when a table of counts is written out."""
    order = np.argsort(strata, kind="stable")
    rows = np.vstack([to_host(x.main), to_host(y.main)])[:, order]
    steps = np.diff(rows) * (np.diff(strata[order]) == 0)
    if np.any((steps >= 0).all(axis=1) | (steps <= 0).all(axis=1)):
        return True
    codes = cells([strata[order], *rows])
    return bool(2 * codes.max() < len(codes) and np.all(np.diff(codes) >= 0))


def stretches(strata: Indices) -> Indices:
    """Each row's unit: its stratum or, if that holds over a twentieth of the rows, a stretch of it.

    Stretches are nearly independent once each has lost its mean, even those of a random walk.
    """
    sizes, order = np.bincount(strata), np.argsort(strata, kind="stable")
    pieces = -(-sizes // max(-(-len(strata) // _FEWEST_UNITS), 2))
    places = np.argsort(order) - (np.cumsum(sizes) - sizes)[strata]
    units: Indices = (np.cumsum(pieces) - pieces)[strata] + places * pieces[strata] // sizes[strata]
    return units
