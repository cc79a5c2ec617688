"""The adaptive regression of one variable on z, within one region."""

from dataclasses import dataclass

import numpy as np

from mwmc._core.arrays import Array, namespace, to_device
from mwmc._core.regression import rivals
from mwmc._core.regression.basis import (
    clipped,
    index_basis,
    located,
    normal_scores,
    unit_ranks,
)
from mwmc._core.regression.design import Design
from mwmc._core.regression.model import Model, projected, selected
from mwmc._core.regression.span import centred, mean_squares, standardised

# Residuals are drawn in to this many interquartile ranges (3.4 standard deviations if normal).
_HUBER = 2.5


@dataclass(frozen=True)
class Mean:
    """A variable split into a function of z and the rest."""

    fitted: Array
    residuals: Array
    model: Model


@dataclass(frozen=True)
class _Draft:
    """A first model of `values`, whose target is what their linear trend leaves, over `scale`."""

    values: Array
    scale: float
    trend: Array
    target: Array
    model: Model

    def mean(self, model: Model) -> Mean:
        residuals = self.scale * model.residuals
        return Mean(self.values - residuals, residuals, model)


def adaptive_mean(values: Array, design: Design) -> Mean:
    """The least-squares regression of values whose bulk is of about unit size."""
    return _refined(_draft(values, design), design)


def robust_mean(column: Array, design: Design) -> Mean:
    """The regression of a column or of its normal scores, whichever z orders better.

    Outliers have bounded influence on the fit.
    """
    xp = namespace(column)
    scores, ranks = located(column)[0], unit_ranks(column)
    normal = normal_scores(ranks)
    draft = _draft(scores, design)
    if float(mean_squares(standardised(scores) - standardised(normal))) > 0.02:
        rival = _draft(normal, design)
        if _disorder(rival, ranks) < 0.99 * _disorder(draft, ranks):
            draft = rival
    mean = _refined(draft, design)
    residuals = mean.residuals
    for _ in range(3):
        bound = _HUBER * located(residuals)[1]
        if float(xp.max(xp.abs(residuals))) <= 1.5 * bound:
            break
        inner = clipped(residuals, bound)
        residuals = residuals - inner + mean.model.span.residuals(inner)
    return Mean(draft.values - residuals, residuals, mean.model)


def is_rounding_error(residuals: Array, values: Array) -> bool:
    """Whether the residuals of values whose bulk is of unit size are too small to mean anything."""
    xp = namespace(values)
    return float(mean_squares(residuals)) ** 0.5 <= 1e-10 + 1e-15 * float(xp.max(xp.abs(values)))


def _disorder(draft: _Draft, ranks: Array) -> float:
    """How far the fit's ranks are from the variable's, allowing for the size of the model."""
    xp = namespace(ranks)
    # Rounding keeps equal rows of z tied.
    fitted = xp.round(draft.mean(draft.model).fitted * 2.0**20)
    free = 1 - len(draft.model.terms) / ranks.shape[0]
    return float(mean_squares(unit_ranks(fitted) - ranks)) / free**2


def _draft(values: Array, design: Design) -> _Draft:
    xp = namespace(values)
    rest = design.linear.exact_residuals(values)
    if is_rounding_error(rest, values):
        zero = xp.zeros_like(values)
        return _Draft(values, 0.0, zero, zero, projected(zero, design.dictionary, design.always, 0))
    scale = float(mean_squares(rest)) ** 0.5
    trend, target = (values - rest) / scale, rest / scale
    dictionary = design.dictionary
    if design.axes.shape[0] > 1:
        # A curve along one direction is spread too thinly over the fixed terms to be noticed.
        weights = rivals.directions(trend, target, design.axes)[:2]
        indices = to_device(weights, values) @ design.axes
        rows = [index_basis(trend, design.resolution // 2), index_basis(indices[1, :], 4)]
        for each in rows:
            dictionary, _ = dictionary.extended(each)
    return _Draft(values, scale, trend, target, selected(target, dictionary, design.always))


def _refined(draft: _Draft, design: Design) -> Mean:
    """The draft, or a rival that beats it. Rivals are tried only where z has shown a need."""
    target, model = draft.target, draft.model
    if len(model.terms) == len(design.always) or design.axes.shape[0] == 0:
        return draft.mean(model)
    linear = projected(target, model.dictionary, design.always, len(design.always))
    if model.score > linear.score - rivals.CLEAR_GAIN:
        return draft.mean(model)
    model = rivals.with_jumps(target, model, design)
    mains = model.terms[(model.terms < design.n_main) | np.isin(model.terms, design.always)]
    additive = projected(target, model.dictionary, mains, len(design.always))
    if design.axes.shape[0] > 1 and model.score < additive.score - rivals.CLEAR_GAIN:
        tried = [
            rivals.oblique(target, draft.trend, model, additive, design),
            rivals.extreme(target, model, design),
            rivals.linked(target, draft.trend, model, design),
        ]
        model = min(tried, key=lambda rival: rival.score)
    return draft.mean(model)
