"""Functions of one column and z whose mean given z is zero, within one region."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, namespace
from ..bases.hats import orthonormal_hats
from ..linalg import Span, centred, mean_squares, orthonormal, standardised
from ..regression.basis import ROUNDING, index_basis, located, smooth_basis
from ..regression.cells import slices
from ..regression.design import Design
from ..regression.mean import Mean, adaptive_mean, robust_mean
from ..regression.model import Model
from ..regression.rivals import CLEAR_GAIN
from ..regression.selection import select
from .intricacy import NONE, Intricacy
from .misfit import Misfit, hidden_share

# A numeric column has wavelets of its residuals up to level 1, then of its own ranks up to level 2.
RESIDUAL_ROWS, OWN_ROWS = 4, 8
# Residuals are mapped onto [-1, 1] nearly linearly out to this many interquartile ranges.
_LINEAR_REACH = 2.0
# How many curves of the fitted mean, and of the fitted spread, a row is projected off.
_MEAN_TERMS, _SPREAD_TERMS = 11, 4
# How many curves of the fitted mean describe a row's variance.
_VARIANCE_TERMS = 5
# In standard errors.
_NEGLIGIBLE_BIAS = 0.005
# The share of the free rows that the projection may use up.
_MOST = 0.4


@dataclass(frozen=True)
class Features:
    """Rows of variance 1 (or 0, for a function that is absent), projected off z.

    Attributes
    ----------
    variances
        Each row's variance at each observation, as far as it follows the fitted mean.
    slack
        For each observation, 1 less its leverage in the projection.
    misfit
        The evidence that the rows still follow z.
    intricacy, spread_intricacy
        The weaker signs that their mean, or their spread, may.
    """

    rows: Array
    variances: Array
    slack: Array
    misfit: Misfit
    intricacy: Intricacy = NONE
    spread_intricacy: Intricacy = NONE

    @classmethod
    def absent(cls, count: int, like: Array) -> "Features":
        xp = namespace(like)
        zeros = xp.stack([xp.zeros_like(like)] * count)
        variances = xp.astype(zeros, xp.float32)
        return cls(zeros, variances, xp.ones_like(like), Misfit.none())

    @classmethod
    def joined(cls, each: Sequence["Features"]) -> "Features":
        xp = namespace(each[0].rows)
        return cls(
            xp.concat([one.rows for one in each]),
            xp.concat([one.variances for one in each]),
            xp.mean(xp.stack([one.slack for one in each]), axis=0),
            Misfit.worst([one.misfit for one in each]),
            Intricacy.worst([one.intricacy for one in each]),
            Intricacy.worst([one.spread_intricacy for one in each]),
        )

    def first(self) -> "Features":
        return replace(self, rows=self.rows[:1, :], variances=self.variances[:1, :])


def numeric_features(
    values: Array, normal_scores: Array | None, ranks: Array, design: Design
) -> Features:
    """Wavelets of a column's residuals and of its `ranks`, which lie in [-1, 1]."""
    xp = namespace(ranks)
    mean = robust_mean(values, normal_scores, design)
    residuals = mean.residuals / xp.sqrt(xp.maximum(1 - mean.model.span.leverage, 0.01))
    scale = located(residuals, ROUNDING)[1]
    if not scale:
        return Features.absent(RESIDUAL_ROWS + OWN_ROWS, ranks)
    # A smooth map, unlike ranks, does not turn the rounding error of tied residuals into signal.
    bounded = xp.tanh(residuals / (_LINEAR_REACH * scale))
    return _freed([orthonormal_hats(bounded, 1), orthonormal_hats(ranks, 2)], mean, design)


def tied_features(scores: Array, ranks: Array, design: Design) -> Features:
    """Those of a column with one very common value, whose own wavelets serve twice.

    At that value the residual is minus the fit, so its wavelets would be sharp functions of z.
    """
    mean = adaptive_mean(scores, design)
    if not located(mean.residuals, ROUNDING)[1]:
        return Features.absent(RESIDUAL_ROWS + OWN_ROWS, ranks)
    own = orthonormal_hats(ranks, 2)
    first = [standardised(mean.residuals[None, :]), own[1:RESIDUAL_ROWS, :]]
    return _freed([namespace(own).concat(first), own], mean, design)


def plain_features(values: Array, design: Design) -> Features:
    """The residual alone, which is all there is to an indicator."""
    mean = adaptive_mean(standardised(values), design)
    if not located(mean.residuals, ROUNDING)[1]:
        return Features.absent(1, values)
    return _freed([standardised(mean.residuals[None, :])], mean, design)


def _freed(groups: list[Array], mean: Mean, design: Design) -> Features:
    """Groups of standardised rows, projected off z and made orthonormal within each group."""
    xp = namespace(mean.fitted)
    rows, n = xp.concat(groups), mean.fitted.shape[0]
    level = located(mean.fitted, ROUNDING)[0]
    curves = smooth_basis(level, min(_MEAN_TERMS, max(2, design.resolution // 2)))
    # The leverage sets the size of the fit's error, so x and y share a spread that follows it.
    leverage = mean.model.span.leverage
    uneven = float(mean_squares(centred(leverage))) * n**0.5 > _NEGLIGIBLE_BIAS
    bases = [curves, index_basis(leverage, 2)] if uneven else [curves]
    span = _projection(rows, mean.model, bases, design)
    spread_intricacy = NONE
    if rows.shape[0] > 1 and _follows(rows[1, :], span):
        spread = adaptive_mean(rows[1, :], design)
        spread_intricacy = Intricacy.of(spread, design)
        bases.insert(0, index_basis(spread.fitted, _SPREAD_TERMS))
        span = _projection(rows, mean.model, bases, design)
    rows = xp.concat([orthonormal(span.residuals(group)) for group in groups])

    squares, smooth = rows * rows, curves[: min(_VARIANCE_TERMS, curves.shape[0]), :]
    variances = (squares @ smooth.mT / n) @ smooth + mean_squares(rows)[:, None]
    correlations, scores = np.array(
        [cells.resemblance(rows[0, :]) for cells in (*design.cells, slices(level))]
    ).T
    misfit = Misfit(hidden_share(mean, design), correlations, scores)
    variances = xp.astype(variances, xp.float32)
    intricacy = Intricacy.of(mean, design)
    return Features(rows, variances, 1 - span.leverage, misfit, intricacy, spread_intricacy)


def _follows(row: Array, span: Span) -> bool:
    """Whether the span explains clearly more of a standardised row than chance would."""
    explained, size = float(namespace(row).sum((span.basis @ row) ** 2)), span.basis.shape[0]
    return bool(explained > 2 * size + CLEAR_GAIN)


def _projection(rows: Array, model: Model, bases: list[Array], design: Design) -> Span:
    """The functions of z that any of the rows may still follow.

    These are the mean's terms, then the bases and the terms' companions as far as there is room,
    then what selection adds. A needless term costs little; a missing one biases the test.
    """
    linear = len(design.always)
    most = linear + int(_MOST * (rows.shape[1] - linear))
    dictionary, new = model.dictionary.extended(namespace(rows).concat(bases))
    groups = np.split(new, np.cumsum([basis.shape[0] for basis in bases])[:-1])
    terms = model.terms
    for more in (*groups, design.companions(model.terms)):
        both = np.union1d(terms, more)
        terms = both if len(both) <= most else terms
    return dictionary.span(select(dictionary, rows, terms, most))
