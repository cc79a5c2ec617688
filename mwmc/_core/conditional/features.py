"""Functions of one column and z whose mean given z is zero, within one region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array, Floats, namespace, to_device
from ..regression.basis import ROUNDING, index_basis, located
from ..regression.cells import slices
from ..regression.design import Design
from ..regression.mean import Mean, adaptive_mean, draft, robust_mean
from ..regression.rivals import CLEAR_GAIN
from ..regression.selection import select
from ..regression.span import Span, centred, orthonormal, standardised
from ..wavelets import splines

# A numeric column has wavelets of its residuals up to level 1, then of its own ranks up to level 2.
RESIDUAL_ROWS, OWN_ROWS = 4, 8
# The first feature is nearly linear out to this many interquartile ranges, and then levels off.
_LINEAR_REACH = 2.0
# What a fit misses, as a share of the noise that it absorbs. Measured on hard nulls.
_MISSED_PER_TERM = 0.3
# How many terms may follow the fitted mean, and the fitted spread.
_MEAN_TERMS, _SPREAD_TERMS = 11, 4
# The share of the free rows that the projection may use up.
_MOST = 0.4


@dataclass(frozen=True)
class Features:
    """Rows of variance 1 (or 0, for a function that is absent), projected off z.

    Attributes
    ----------
    slack
        For each observation, 1 less its leverage in the projection.
    missed
        The estimated share of the rows' variance that is still a function of z.
    """

    rows: Array
    slack: Array
    missed: float

    @classmethod
    def absent(cls, count: int, like: Array) -> "Features":
        xp = namespace(like)
        return cls(xp.stack([xp.zeros_like(like)] * count), xp.ones_like(like), 0.0)

    @classmethod
    def joined(cls, each: Sequence["Features"]) -> "Features":
        xp = namespace(each[0].rows)
        slack = xp.mean(xp.stack([one.slack for one in each]), axis=0)
        return cls(xp.concat([one.rows for one in each]), slack, max(one.missed for one in each))


def numeric_features(versions: list[Array], ranks: Array, design: Design) -> Features:
    """Wavelets of a column's residuals and of its `ranks`, which lie in [-1, 1]."""
    xp = namespace(ranks)
    mean = robust_mean(versions, ranks, design)
    leverage = mean.model.span.leverage()
    residuals = mean.residuals / xp.sqrt(xp.maximum(1 - leverage, 0.01))
    scale = located(residuals, ROUNDING)[1]
    if not scale:
        return Features.absent(RESIDUAL_ROWS + OWN_ROWS, ranks)
    # A smooth map, unlike ranks, does not turn the rounding error of tied residuals into signal.
    trend = standardised(xp.tanh(residuals / (_LINEAR_REACH * scale)))
    shape = _wavelets(xp.tanh(residuals / scale), 1)[1:, :]
    rows = xp.concat([trend[None, :], shape, _wavelets(ranks, 2)])
    span = _projection(rows, mean, leverage, [], design)
    if _follows(shape[0, :], span):
        spread = draft(shape[0, :], design)
        index = index_basis(spread.mean(spread.model).fitted, _SPREAD_TERMS)
        span = _projection(rows, mean, leverage, [index], design)
    rows = span.residuals(rows)
    rows = xp.concat([orthonormal(rows[:RESIDUAL_ROWS, :]), orthonormal(rows[RESIDUAL_ROWS:, :])])
    return Features(rows, 1 - span.leverage(), _missed(rows[0, :], mean, design))


def plain_features(values: Array, design: Design) -> Features:
    """The residual alone, which is all there is to an indicator."""
    mean = adaptive_mean(standardised(values), design)
    if not located(mean.residuals, ROUNDING)[1]:
        return Features.absent(1, values)
    rows = standardised(mean.residuals[None, :])
    span = _projection(rows, mean, mean.model.span.leverage(), [], design)
    rows = orthonormal(span.residuals(rows))
    return Features(rows, 1 - span.leverage(), _missed(rows[0, :], mean, design))


def _follows(row: Array, span: Span) -> bool:
    """Whether the span explains clearly more of a standardised row than chance would."""
    explained, size = float(namespace(row).sum((span.basis @ row) ** 2)), span.basis.shape[0]
    return bool(explained > 2 * size + CLEAR_GAIN)


def _wavelets(u: Array, level: int) -> Array:
    """u, |u| and the new hats of each level, made orthonormal in that order."""
    return orthonormal(to_device(_ladder(level), u) @ splines(u, "linear", level), skip=1)


@cache
def _ladder(level: int) -> Floats:
    """The weights of 1, u, |u| and each level's new hats on the finest hats."""
    knots = np.linspace(-1, 1, 2 ** (level + 1) + 1)
    hats = [splines(knots, "linear", j)[1::2] for j in range(1, level + 1)]
    return np.vstack([np.ones_like(knots), knots, np.abs(knots), *hats])


def _projection(
    rows: Array, mean: Mean, leverage: Array, indices: list[Array], design: Design
) -> Span:
    """The functions of z that any of the rows may still follow.

    Beside the mean's own terms and those selected anew, these are curves of the fitted mean, of
    the leverage (which sets the size of the fit's error) and of the other indices, and the terms
    that accompany the chosen ones. A needless term costs little; a missing one biases the test.
    """
    xp = namespace(rows)
    model, linear = mean.model, len(design.always)
    most = linear + int(_MOST * (rows.shape[1] - linear))
    size = min(_MEAN_TERMS, max(2, design.resolution // 2))
    bases = [*indices, index_basis(mean.fitted, size), index_basis(leverage, 2)]
    dictionary, new = model.dictionary.extended(xp.concat(bases))
    groups = np.split(new, np.cumsum([basis.shape[0] for basis in bases])[:-1])
    terms = model.terms
    for more in (*groups, design.companions(model.terms)):
        both = np.union1d(terms, more)
        terms = both if len(both) <= most else terms
    return dictionary.span(select(dictionary, rows, terms, most))


def _missed(trend: Array, mean: Mean, design: Design) -> float:
    """Chance hides a little of any curve; neighbours in z reveal a gross misfit."""
    xp = namespace(trend)
    bounded = centred(xp.tanh(trend))
    groupings = (*design.cells, slices(located(mean.fitted, ROUNDING)[0]))
    # Neighbours are not identical, so they show only part of the misfit.
    gross = 2 * max(cells.resemblance(bounded) for cells in groupings)
    curved = len(mean.model.terms) - len(design.always)
    return min(1.0, max(gross, _MISSED_PER_TERM * curved / int(trend.shape[0])))
