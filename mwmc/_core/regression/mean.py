"""The adaptive regression of one variable on z, within one region."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, namespace, to_device, to_host
from ..bases.ranks import mid_ranks
from ..linalg import mean_squares
from . import rivals
from .basis import ROUNDING, clipped, located, smooth_basis
from .design import Design
from .model import Model, projected, selected

# Residuals are drawn in to this many interquartile ranges (3.4 standard deviations if normal).
_HUBER = 2.5
# Fewer interactions than this are taken at face value, not as signs of a shape that they mimic.
_TELLING_INTERACTIONS = 3
# With up to this many columns, curvature along any direction is plain in the fixed terms.
_FEW_COLUMNS = 3
_INDEX_TERMS = 6
_NORMAL_QUARTILE_RANGE = 1.35


@dataclass(frozen=True)
class Mean:
    """A variable split into a function of z and the rest.

    Attributes
    ----------
    sharpness
        How many times smaller the residuals are than those of a linear fit.
    scored
        Whether it is the variable's normal scores that were split.
    """

    fitted: Array
    residuals: Array
    model: Model
    sharpness: float
    scored: bool = False


@dataclass(frozen=True)
class Draft:
    """A model of `values` by selection alone, before any rival is tried.

    The values are `scale` times the sum of a linear `trend` and the model's `target`.
    """

    values: Array
    scale: float
    trend: Array
    target: Array
    model: Model

    def mean(self, model: Model) -> Mean:
        residuals = self.scale * model.residuals
        xp = namespace(residuals)
        before, after = (float(xp.sum(xp.abs(each))) for each in (self.target, model.residuals))
        return Mean(self.values - residuals, residuals, model, before / (after + ROUNDING))

    def is_curved(self, design: Design) -> bool:
        """Whether the model is clearly better than a linear one."""
        return self.scale > 0 and self.model.gain(len(design.always)) > rivals.CLEAR_GAIN


def adaptive_mean(values: Array, design: Design) -> Mean:
    """The least-squares regression of values whose bulk is of about unit size."""
    return _refined(draft(values, design), design)


def robust_mean(values: Array, normal_scores: Array | None, design: Design) -> Mean:
    """The regression of the values or of their normal scores, whichever z orders better.

    Outliers have bounded influence on the fit.
    """
    xp = namespace(values)
    best = plain = draft(values, design)
    if normal_scores is not None:
        ranks, rival = mid_ranks(values), draft(normal_scores, design)
        # Scores carry the jitter of ranks, whose variance is about n / 6, so they must earn it.
        jitter = values.shape[0] / 6
        best = rival if _disorder(rival, ranks) + jitter < _disorder(plain, ranks) else plain
    mean = _refined(best, design)
    residuals = mean.residuals
    for _ in range(3):
        bound = _HUBER * located(residuals, ROUNDING)[1]
        if float(xp.max(xp.abs(residuals))) <= 1.5 * bound:
            break
        inner = clipped(residuals, bound)
        residuals = residuals - inner + mean.model.span.residuals(inner)
    return replace(
        mean, fitted=best.values - residuals, residuals=residuals, scored=best is not plain
    )


def is_rounding_error(residuals: Array, values: Array) -> bool:
    """Whether the residuals of values whose bulk is of unit size are too small to mean anything."""
    xp = namespace(values)
    size = float(mean_squares(residuals)) ** 0.5
    return bool(size <= ROUNDING / 10 + 1e-15 * float(xp.max(xp.abs(values))))


def _disorder(each: Draft, ranks: Array) -> float:
    """How far the fit's ranks are from the variable's, allowing for the size of the model."""
    xp = namespace(ranks)
    # Rounding keeps equal rows of z tied.
    fitted = xp.round(each.mean(each.model).fitted * 2.0**20)
    free = 1 - len(each.model.terms) / ranks.shape[0]
    return float(mean_squares(mid_ranks(fitted) - ranks) / free**2)


def draft(values: Array, design: Design) -> Draft:
    """The first stage: selection among the fixed terms, curved indices and fine products."""
    xp = namespace(values)
    rest = design.linear.exact_residuals(values)
    if is_rounding_error(rest, values):
        zero = xp.zeros_like(values)
        return Draft(values, 0.0, zero, zero, projected(zero, design.dictionary, design.always, 0))
    scale = float(mean_squares(rest)) ** 0.5
    trend, target = (values - rest) / scale, rest / scale
    dictionary = design.dictionary
    for rows in _curved_indices(trend, target, design):
        dictionary, _ = dictionary.extended(rows)
    model = selected(target, dictionary, design.always)
    if design.axes.shape[0] > 1:
        model = rivals.with_fine_products(target, model, design)
    return Draft(values, scale, trend, target, model)


def _curved_indices(trend: Array, target: Array, design: Design) -> Iterator[Array]:
    """The bases of the likeliest directions, if the target bends along them.

    Such a curve is spread too thinly over the fixed terms to be noticed there.
    """
    d, n = design.axes.shape
    if d < 2:
        return
    weights = rivals.directions(trend, target, design.axes)[: 1 + (d > _FEW_COLUMNS)]
    bases = smooth_basis(
        to_device(weights / _NORMAL_QUARTILE_RANGE, trend) @ design.axes, _INDEX_TERMS
    )
    evidence = n * np.sum(to_host(bases @ target / n) ** 2, axis=1)
    # Chance alone gives the direction of most curvature a squared t-statistic of about 4d.
    for j in np.flatnonzero(evidence > rivals.CLEAR_GAIN + 4 * d * np.arange(len(weights))):
        yield bases[int(j), ...]


def _refined(first: Draft, design: Design) -> Mean:
    """The draft, or a rival that beats it. Rivals are tried only where z has shown a need."""
    target, d = first.target, design.axes.shape[0]
    if d == 0 or not first.is_curved(design):
        return first.mean(first.model)
    model = rivals.with_jumps(target, first.model, design)
    is_main = (model.terms < design.plan.n_main) | np.isin(model.terms, design.always)
    found_more = first.model.terms[-1] >= len(design.dictionary)
    if d > 1 and (found_more or np.count_nonzero(~is_main) >= _TELLING_INTERACTIONS):
        additive = selected(target, design.additive_dictionary(), design.always)
        if model.score < additive.score - rivals.CLEAR_GAIN:
            model = rivals.with_pursuits(first.trend, target, model, additive, design)
    return first.mean(model)
