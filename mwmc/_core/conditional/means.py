"""A column's mean given z: the scale on which to fit it, and whether z determines the column."""

import numpy as np

from ..arrays import FloatArray, namespace
from ..bases.ranks import mid_ranks
from ..bases.scaling import robustly_standardised
from ..groups import count_distinct
from ..linalg import centred, mean_squares, standardised
from ..regression.adaptive import Regression, huber, regress
from ..regression.basis import TIED_WITHIN
from ..regression.design import Design
from .box import Box

# A fit that leaves less than this share of the variance may be an approximation of a formula.
_CLOSE_FIT = 0.02


def fit_mean(
    values: FloatArray, normal_scores: FloatArray, design: Design
) -> tuple[Regression, bool]:
    """The robust regression of the values or of their normal scores, whichever z fits better.

    Also returns whether it is of the scores.
    """
    xp, n = namespace(values), values.shape[0]
    if float(standardised(values) @ standardised(normal_scores)) > 0.99 * n:  # they are alike
        return regress(values, design, robust=True), False
    ranks = mid_ranks(values)

    def disorder(fitted: FloatArray) -> float:
        return float(mean_squares(mid_ranks(xp.round(fitted * 2.0**20)) - ranks))

    def linear_fit(each: FloatArray) -> tuple[float, float]:
        """Its disorder, and the share of the variance that it leaves."""
        rest = design.linear.exact_residuals(each)
        # A few wild values would throw least squares off a line that fits all the others.
        target, residuals = huber(each, rest, design.linear)
        left = mean_squares(residuals) / mean_squares(centred(target))
        return disorder(target - residuals), float(left)

    (of_values, values_left), (of_scores, scores_left) = (
        linear_fit(values),
        linear_fit(normal_scores),
    )
    # Scores carry the sampling error of ranks, whose variance is about n / 6. Disorders within
    # 1 / √n of each other are a tie, which the variance settles.
    margin = n / 6 + of_scores * n**-0.5 * (values_left <= scores_left)
    # A line can put a very skewed column in order and still fit it badly.
    if of_values <= of_scores + margin and values_left <= 2 * scores_left:
        return regress(values, design, robust=True), False
    scored = regress(normal_scores, design, robust=True)
    if _left(scored, centred(normal_scores)) > _CLOSE_FIT:
        return scored, True
    # A formula in z, such as a product, is fitted far better on its own scale.
    plain = regress(values, design, robust=True)
    return (
        (plain, False) if disorder(plain.fitted) <= disorder(scored.fitted) / 2 else (scored, True)
    )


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
    ties = box.waves.ties
    if ties.count < n and bool(
        xp.any(ties.at_rows(xp.take(mean.values, ties.representatives)) != mean.values)
    ):
        return False  # equal rows of z differ in it
    if count_distinct(mean.values) <= n / 2:
        by_fit = xp.argsort(mean.fitted, stable=False)
        rises, gaps = (xp.diff(xp.take(each, by_fit)) for each in (mean.values, mean.fitted))
        if bool(xp.all((rises == 0) | ((rises > 0) & (gaps > TIED_WITHIN)))):
            return True
    if _left(mean, centred(mean.values)) > _CLOSE_FIT:
        return False
    trend = standardised(bounded(mean))
    orders = box.waves.along(mean.fitted) + box.waves.columns(trend)
    trend, kept = box.waves.removed(trend[None, :], orders)
    noise = box.spectrum.filtered(trend, [mean.span], kept).noise[0]
    # Normal scores have a sampling error of their own, with a variance of about 2 / n.
    curved = centred(mean.values) if scored else mean.target
    return _left(mean, curved) < 2 / max(n, 1000) or bool(noise < 1 / 2)


def _left(mean: Regression, whole: FloatArray) -> float:
    return float(mean_squares(mean.residuals) / mean_squares(whole))
