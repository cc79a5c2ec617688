"""Terms that might improve a regression on z, each with the penalty that it must overcome.

As in multivariate adaptive regression splines (MARS; Friedman 1991), a candidate is a *parent*
term times a function of one column: here a smooth main effect or a step. The functions here only
screen, by a cheap lower bound on the gain; `stepwise` makes the choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from ..arrays import (
    FloatArray,
    Floats,
    Indices,
    as_floats,
    dots,
    namespace,
    rows_at,
    to_device,
    to_host,
)
from ..linalg import Span, mean_squares, moments, standardised
from .basis import TIED_WITHIN, curves_of
from .design import Design
from .stepwise import stepwise

# How many candidates of a kind pass the screen: a quarter of these always, and the others if they
# are sure to earn half of their penalty. More would only take longer.
_SHORTLIST = 32
# The best of all thresholds on a column gains by chance about as much as the best of this many
# separate terms (Miller and Siegmund 1982).
THRESHOLDS = 8
# A step is screened as if this many more rows lay on its smaller side, so that outliers lose.
_LEAST_SIDE = 5
_CURVES, _MOST_PASSES = 6, 4


@dataclass(frozen=True)
class Terms:
    """Functions of z as `rows`, with their penalties in units of deviance.

    `mains` holds each term's place among the design's main effects, or -1.
    """

    rows: FloatArray
    penalties: Floats
    mains: Indices

    @classmethod
    def of(cls, rows: FloatArray, penalties: Floats) -> "Terms":
        return cls(rows, penalties, np.full(len(penalties), -1))

    @classmethod
    def joined(cls, each: Sequence["Terms"]) -> "Terms":
        return cls(
            namespace(each[0].rows).concat([terms.rows for terms in each]),
            np.concatenate([terms.penalties for terms in each]),
            np.concatenate([terms.mains for terms in each]),
        )

    def __len__(self) -> int:
        return len(self.penalties)

    def at(self, places: Indices) -> "Terms":
        return Terms(rows_at(self.rows, places), self.penalties[places], self.mains[places])


@overload
def penalty(alternatives: float) -> float: ...
@overload
def penalty(alternatives: Floats | Indices) -> Floats: ...
def penalty(alternatives: Floats | Indices | float) -> Floats | float:
    """3 + 2 log m, for the best of m candidates.

    This is the risk inflation criterion (Foster and George 1994). The 3 admits a lone candidate
    at p = 0.08.
    """
    penalties: Floats | float = 3 + 2 * np.log(alternatives)
    return penalties


def main_effects(residuals: FloatArray, chosen: Terms, design: Design) -> Terms:
    """Smooth functions of one column, and indicators."""
    penalties = _main_penalties(chosen.mains[chosen.mains >= 0], design)
    gains = to_host(dots(design.mains, residuals)) ** 2 / float(residuals @ residuals)
    best = _shortlist(gains / penalties, _SHORTLIST)
    return Terms(rows_at(design.mains, best), penalties[best], best)


def additive_model(residuals: FloatArray, design: Design) -> Terms:
    """The main effects that `stepwise` picks from them all, for residuals of the linear span."""
    shared = moments(design.mains, residuals[None, :])
    gram = np.block([[design.gram, shared], [shared.T, float(mean_squares(residuals))]])
    freedom, best = residuals.shape[0] - design.linear.rank, np.arange(0)
    for _ in range(_MOST_PASSES):  # each makes the neighbours of those chosen cheaper
        before, penalties = best, _main_penalties(best, design)
        best = stepwise(gram.copy(), penalties, 0, freedom)
        if np.array_equal(best, before):
            break
    return Terms(rows_at(design.mains, best), penalties[best], best)


def _main_penalties(chosen: Indices, design: Design) -> Floats:
    """The k-th function of a basis competes with the first k of every column.

    One that is within two places of a `chosen` one counts as a lone candidate, since to miss it
    would bias the test.
    """
    near = np.abs(design.orders[:, None] - design.orders[chosen]) <= 2
    near &= design.columns[:, None] == design.columns[chosen]
    return penalty(np.where(near.any(axis=1), 1, design.width * design.orders))


def products(
    residuals: FloatArray, factors: Indices, parents: FloatArray, counts: Floats, design: Design
) -> Terms:
    """Main effects times the `factors` among them, and times the `parents`.

    `counts` holds how many each of those competes with.
    """
    xp, mains, n = namespace(parents), design.screened, residuals.shape[0]
    own, unit = map(design.roughly, (parents, standardised(residuals)))
    variances = np.vstack(
        [design.product_variances[: len(factors)], design.variances_of_products(own)]
    )
    weighted = xp.concat([rows_at(mains, factors), own])
    weighted *= unit
    gains = n * moments(weighted, mains) ** 2 / np.maximum(variances, TIED_WITHIN)
    penalties = penalty(np.outer(counts, design.width * design.orders))
    i, j = np.unravel_index(_shortlist(gains / penalties, _SHORTLIST), gains.shape)
    rows = xp.stack(
        [
            design.mains[int(factors[a]), :] if a < len(factors) else parents[a - len(factors), :]
            for a in i.tolist()
        ]
    )
    rows *= rows_at(design.mains, j)
    return Terms.of(rows, penalties[i, j])


def steps(residuals: FloatArray, parents: FloatArray, counts: Floats, design: Design) -> Terms:
    """Each parent on either side of its best threshold on each column, found by running sums."""
    xp, (d, n) = namespace(residuals), design.axes.shape
    squares = parents * parents
    squares /= xp.sum(squares, axis=1, keepdims=True)
    weighted = parents * residuals
    weighted -= squares * xp.sum(weighted, axis=1, keepdims=True)

    def running(rows: FloatArray) -> FloatArray:
        ordered = xp.take(rows, xp.reshape(design.sorting, (-1,)), axis=1)
        return xp.cumulative_sum(xp.reshape(ordered, (-1, d, n)), axis=2)[..., :-1]

    gains, below = running(weighted), running(squares)
    gains *= gains
    gains *= design.gaps
    below -= below * below - _LEAST_SIDE / n
    gains /= below
    places, heights = to_host(xp.argmax(gains, axis=2)), to_host(xp.max(gains, axis=2))
    penalties = penalty(counts * design.width * THRESHOLDS)
    best = _largest(heights / penalties[:, None], _SHORTLIST // 4)
    i, j = np.unravel_index(best, heights.shape)
    axes, last = rows_at(design.axes, j), to_device(places[i, j, None], residuals)
    rows = xp.take_along_axis(rows_at(design.sorting, j), last, axis=1)
    thresholds = xp.take_along_axis(axes, rows, axis=1)
    above = rows_at(parents, i) * as_floats(axes > thresholds + TIED_WITHIN / 2)
    return Terms.of(xp.concat([above, rows_at(parents, i) - above]), np.tile(penalties[i], 2))


def sinusoid(residuals: FloatArray, span: Span, design: Design) -> list[Terms]:
    """The best fast wave in any column, if it is promising. Its phase and period cost 2 each."""
    if (count := design.periodogram.count) < 1:
        return []
    wave = design.periodogram.sinusoid(residuals, span, cost := penalty(count) + 4)
    return [] if wave is None else [Terms.of(wave[None, :], np.array([cost]))]


def curves(index: FloatArray, design: Design, extra_penalty: float) -> Terms:
    """The curved part of the smooth basis of an index, such as the fit so far: a link function."""
    orders = np.arange(2, _CURVES + 1)
    return Terms.of(
        curves_of(index, _CURVES)[1:, :], penalty(design.width * orders) + extra_penalty
    )


def _shortlist(merits: Floats, most: int) -> Indices:
    """From each candidate's least gain over its penalty."""
    return _largest(merits, min(max(int(np.count_nonzero(merits > 1 / 2)), most // 4), most))


def _largest(merits: Floats, count: int) -> Indices:
    """The flat places of the largest. Equals keep their order, whatever their rounding error."""
    flat = merits.ravel() / (merits.max(initial=0) or 1)
    flat = -flat.round(9)
    last = min(count, len(flat)) - 1
    near = np.flatnonzero(flat <= np.partition(flat, last)[last]) if len(flat) else np.arange(0)
    return near[np.argsort(flat[near], kind="stable")[:count]]
