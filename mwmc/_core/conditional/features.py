"""Functions of a variable and z whose mean given z is zero, within one box."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..arrays import FloatArray, Floats, Indices, namespace, to_device, to_host
from ..bases.hats import mirrored_hats
from ..components import evaluate
from ..linalg import LEAST_VARIANCE, Span, mean_squares, moments, orthonormal, standardised
from ..regression.adaptive import Regression, regress
from ..regression.basis import curves_of
from .box import Box
from .means import bounded, fit_mean, is_determined
from .reliability import away_from_jumps, relative_spread
from .rounding import Rounding
from .variables import Indicator, Numeric, Variable

# How many curves of the fitted mean and of the fitted spread a feature is projected off, at most.
_MEAN_CURVES, _SPREAD_CURVES = 10, 4
# Free rows needed for each curve that is fitted to a mean; three times as many for a variance.
_ROWS_A_CURVE = 10


@dataclass(frozen=True)
class Features:
    """A row for each feature. One that is absent, or that z determines, is 0.

    Attributes
    ----------
    residuals, variances
        Standardised; and their variance at each observation, as far as it follows the fitted mean.
    skewness
        The size of each one's third moment, or of the trend's if that is larger: every feature of
        a rare event rests on those few rows.
    scores, weights, roughness
        As in `mixed_model.Filtered`.
    regressions, regressed
        The regressions that chose terms of their own, and the feature that each belongs to.
    """

    residuals: FloatArray
    variances: FloatArray
    skewness: Floats
    scores: FloatArray
    weights: Floats
    roughness: Floats
    regressions: tuple[Regression, ...]
    regressed: Indices

    @classmethod
    def joined(cls, each: Sequence["Features"]) -> "Features":
        xp = namespace(each[0].residuals)
        starts = np.cumsum([0, *(one.residuals.shape[0] for one in each[:-1])])
        return cls(
            xp.concat([one.residuals for one in each]),
            xp.concat([one.variances for one in each]),
            np.concatenate([one.skewness for one in each]),
            xp.concat([one.scores for one in each]),
            np.concatenate([one.weights for one in each]),
            np.concatenate([one.roughness for one in each]),
            tuple(regression for one in each for regression in one.regressions),
            np.concatenate([one.regressed + at for one, at in zip(each, starts, strict=True)]),
        )


def features(variable: Variable, box: Box) -> Features:
    """In the order that `Variable` describes."""
    each = [
        _of_numeric(response, box)
        if isinstance(response, Numeric)
        else _of_indicator(response, box)
        for response in variable.responses
    ]
    for i, j in variable.interactions:
        mean = regress(each[i].residuals[0, :] * each[j].residuals[0, :], box.design, robust=False)
        each.append(_residualised(mean, mean.residuals, mean.span, [], False, box))
    return each[0] if len(each) == 1 else Features.joined(each)


def _of_indicator(response: Indicator, box: Box) -> Features:
    mean = regress(response.at(box.rows), box.design, robust=False)
    trend = mean.residuals * float(not is_determined(mean, False, box))
    return _residualised(mean, trend, mean.span, [], response.varying, box)


def _of_numeric(response: Numeric, box: Box) -> Features:
    xp = namespace(box.rows)
    values, normal, ranks = (
        xp.take(each, box.rows)
        for each in (response.values, response.normal_scores, response.ranks)
    )
    if response.tied:
        # At the common value the residual is minus the fit, whose shapes are sharp functions of z.
        mean, scored = regress(normal, box.design, robust=False), False
        trend, shapes = mean.residuals, mirrored_hats(ranks, 1)[1:, :]
        # What is left of the finer ones lies in the few rows where other values are likely. Those
        # are often the same for x and y, so that one product's variance would dwarf the others'.
        shapes = xp.concat([shapes[:1, :], xp.zeros_like(shapes[1:, :])])
    else:
        mean, scored = fit_mean(values, normal, box.design)
        trend = noise = bounded(mean)
        if wavy := box.waves.columns(standardised(trend)):
            # The shapes of a wave are faster waves still, so they are taken of what it leaves.
            left = box.waves.removed(standardised(mean.residuals)[None, :], wavy)[0][0, :]
            noise = bounded(replace(mean, residuals=left))
        shapes = mirrored_hats(noise, 1)[1:, :]
    rounding = Rounding.of(mean)
    if rounding.coarseness > 1 and not response.tied:
        shapes = xp.zeros_like(shapes)  # given z only two values are likely, and the trend says all
    harmonics = rounding.harmonics(2 + (values.shape[0] - mean.span.rank) // _ROWS_A_CURVE)
    span = mean.span.extended(harmonics) if harmonics.shape[0] else mean.span
    groups = [shapes, *(evaluate(transform, ranks) for transform in response.transforms)]
    trend = trend * float(not is_determined(mean, scored, box))
    return _residualised(mean, trend, span, groups, response.varying, box, not response.tied)


def _residualised(
    mean: Regression,
    trend: FloatArray,
    of_trend: Span,
    groups: Sequence[FloatArray],
    varying: bool,
    box: Box,
    weighted: bool = False,
) -> Features:
    """The trend, groups of other functions, and the trend times the modifiers, all freed of z.

    The first group, if any, is the spread and the shapes. A trend of 0 makes every feature 0.
    If `weighted`, the trend is divided by that spread's fit, and all avoid the mean's jumps.
    """
    xp, free = namespace(trend), trend.shape[0] - mean.span.rank
    trend = standardised(of_trend.residuals(trend))
    # The mean of any function of the variable is likely to be a curve in the variable's own mean.
    curves = curves_of(mean.fitted, min(_MEAN_CURVES, 1 + free // _ROWS_A_CURVE))
    span, regressions = of_trend.extended(curves), [mean]
    if groups:
        spread = regress(groups[0][0, :], box.design, robust=False, first=span)
        span, count = spread.span, min(_SPREAD_CURVES, len(spread.penalties))
        span = span.extended(curves_of(spread.fitted, count)) if count else span
        regressions.append(spread)
    if weighted and (weights := away_from_jumps(mean, trend, box)) is not None:
        trend = standardised(of_trend.residuals(trend * weights))
        groups = [span.residuals(standardised(group)) * weights for group in groups]
    rows = _orthogonal_groups(trend, [*groups, *[trend * box.modifiers] * varying], span)
    if weighted:
        scaled = standardised(of_trend.residuals(trend / relative_spread(regressions[1])))
        rows = xp.concat([scaled[None, :], rows[1:, :]])
    rows, kept = box.waves.removed(
        rows, box.waves.along(mean.fitted) + box.waves.columns(rows[0, :])
    )
    left, rows = to_host(mean_squares(rows)), standardised(rows)
    present = (left > LEAST_VARIANCE) & (left[0] > LEAST_VARIANCE)
    filtered = box.spectrum.filtered(rows, [of_trend, span], kept * present)
    if groups and filtered.noise[0] * left[0] / kept[0] < 1 / 2:
        # The shapes of a residual that is mostly a function of z are finer functions of z still.
        present[1 : 1 + groups[0].shape[0]] = False
    mask = to_device(1.0 * present[:, None], rows)
    smooth = curves[: min(curves.shape[0], free // (3 * _ROWS_A_CURVE), _SPREAD_CURVES), :]
    squares = rows * rows
    variances = 1 + to_device(moments(squares, smooth), rows) @ smooth
    skewness = np.abs(to_host(xp.vecdot(squares, rows))) / rows.shape[1]
    return Features(
        residuals=rows * mask,
        variances=xp.maximum(variances, 0.0),
        skewness=np.maximum(skewness, skewness[0]) * present,
        scores=filtered.scores * mask,
        weights=filtered.weights * present[:, None],
        roughness=filtered.roughness,
        regressions=tuple(regressions),
        regressed=np.arange(len(regressions)),
    )


def _orthogonal_groups(trend: FloatArray, groups: Sequence[FloatArray], span: Span) -> FloatArray:
    """The trend, and then each group projected off the span and the trend, and made orthonormal.

    The statistics are then nearly independent, so that combining them wastes little.
    """
    xp = namespace(trend)
    if not groups:
        return trend[None, :]
    rows = span.residuals(standardised(xp.concat([trend[None, :], *groups])))
    ends = np.cumsum([1, *(group.shape[0] for group in groups)]).tolist()
    parts = (xp.concat([rows[:1, :], rows[a:b, :]]) for a, b in pairwise(ends))
    return xp.concat([trend[None, :], *(orthonormal(part, skip=1) for part in parts)])
