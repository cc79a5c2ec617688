"""A column's mean given z: the scale on which to fit it, and whether z determines the column."""

import numpy as np

from ..arrays import FloatArray, namespace
from ..bases.ranks import mid_ranks
from ..bases.scaling import robustly_standardised
from ..groups import count_distinct
from ..linalg import centred, mean_squares, standardised
from ..regression.adaptive import Regression, regress
from ..regression.basis import TIED_WITHIN
from ..regression.design import Design
from .box import Box

# A fit that leaves less than this share of the variance may be an approximation of a formula.
_CLOSE_FIT = 0.02


def fit_mean(
    values: FloatArray, normal_scores: FloatArray, design: Design
) -> tuple[Regression, bool]:
    """The robust regression of the values or of their normal scores, whichever z orders better.

    Also returns whether it is of the scores.
    """
    xp, n = namespace(values), values.shape[0]
    if float(standardised(values) @ standardised(normal_scores)) > 0.99 * n:  # they are alike
        return regress(values, design, robust=True), False
    ranks = mid_ranks(values)

    def scores_win(of_values: FloatArray, of_scores: FloatArray) -> bool:
        plain, scored = (
            float(mean_squares(mid_ranks(xp.round(fitted * 2.0**20)) - ranks))
            for fitted in (of_values, of_scores)
        )
        # Scores carry the sampling error of ranks, whose variance is about n / 6.
        return scored + n / 6 < plain

    if not scores_win(*(v - design.linear.exact_residuals(v) for v in (values, normal_scores))):
        return regress(values, design, robust=True), False
    scored = regress(normal_scores, design, robust=True)
    if _left(scored, centred(normal_scores)) > _CLOSE_FIT:
        return scored, True
    plain = regress(values, design, robust=True)
    return (scored, True) if scores_win(plain.fitted, scored.fitted) else (plain, False)


def bounded(mean: Regression) -> FloatArray:
    """The studentised residuals on [-1, 1], nearly linearly out to two interquartile ranges.

    A smooth map, unlike ranks, does not turn the rounding error of tied residuals into signal.
    """
    xp = namespace(mean.residuals)
    studentised = mean.residuals / xp.sqrt(xp.maximum(1 - mean.span.leverage, 0.01))
    return xp.tanh(studentised / (2 * robustly_standardised(studentised, TIED_WITHIN)[1] or np.inf))


def is_determined(mean: Regression, scored: bool, box: Box) -> bool:
    """Whether the residuals are an error of approximation and not noise.

    That is so if they are 0; if the fit separates the values of a discrete column (Albert and
    Anderson 1984); if a curved fit leaves next to nothing of what a linear one did; or if it
    leaves little, and near rows account for most of that.
    """
    xp, n = namespace(mean.values), mean.values.shape[0]
    if not bool(xp.any(mean.residuals != 0)):
        return True
    if count_distinct(mean.values) <= n / 2:
        by_fit = xp.argsort(mean.fitted, stable=False)
        rises, gaps = (xp.diff(xp.take(each, by_fit)) for each in (mean.values, mean.fitted))
        if bool(xp.all((rises == 0) | ((rises > 0) & (gaps > TIED_WITHIN)))):
            return True
    if _left(mean, centred(mean.values)) > _CLOSE_FIT:
        return False
    trend, kept = box.waves.removed(standardised(bounded(mean))[None, :], mean.fitted)
    noise = box.spectrum.filtered(trend, [mean.span], kept).noise[0]
    # Normal scores have a sampling error of their own, with a variance of about 2 / n.
    curved = centred(mean.values) if scored else mean.target
    return _left(mean, curved) < 2 / max(n, 1000) or bool(noise < 1 / 2)


def _left(mean: Regression, whole: FloatArray) -> float:
    return float(mean_squares(mean.residuals) / mean_squares(whole))
