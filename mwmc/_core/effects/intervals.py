"""A slope and a correlation of residuals, with 95% intervals from sandwich variances.

References
----------
MacKinnon and White (1985), Some heteroskedasticity-consistent covariance matrix estimators with
improved finite sample properties, Journal of Econometrics 29.
Bell and McCaffrey (2002), Bias reduction in standard errors for linear regression with multi-stage
samples, Survey Methodology 28.
"""

from dataclasses import dataclass
from math import atanh, tanh

import numpy as np
from scipy.special import stdtrit

from ..arrays import FloatArray, namespace, to_host
from ..groups import Groups
from ..linalg import LEAST_VARIANCE, mean_squares
from .adjustment import Adjustment

# A correlation counts as perfect from here on.
PERFECT = 1 - 1e-9
# With 97.5% confidence, fewer than -log(0.025) rows of a kind are expected if none was seen.
_UNSEEN_ROWS = 3.7


@dataclass(frozen=True)
class Estimate:
    """An effect size and its 95% confidence interval.

    Attributes
    ----------
    estimate, low, high
        The estimate, and the ends of the interval.
    """

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Correlation:
    """The sample correlation `r` of two functions.

    Attributes
    ----------
    reach
        Half the width of its interval on Fisher's z scale.
    inflation
        The variance of their sum of products over that for normal, independent rows; at least 1.
    """

    r: float
    reach: float
    inflation: float

    @classmethod
    def of(
        cls, f: FloatArray, g: FloatArray, adjustment: Adjustment, indirect: FloatArray | float = 0
    ) -> "Correlation":
        """For residuals of variance 1, by the delta method.

        A row's influence is fg - r (f² + g²) / 2, plus its `indirect` one through the other rows.
        """
        xp, n, freedom = namespace(f), f.shape[0], adjustment.freedom
        products, squares = f * g, (f * f + g * g) / 2
        r = max(min(float(xp.mean(products)), 1.0), -1.0)
        influence = products - r * squares + indirect
        terms = adjustment.by_unit(xp.stack([influence, squares, products - r]))
        shares = terms[1, :] / n
        variance, degrees = _sandwich(terms[0, :], shares, adjustment)
        inflation = float(terms[2, :] @ terms[2, :]) / (n * (1 + r * r))
        if abs(r) >= PERFECT:
            # Rows that would break the pattern may merely be absent.
            lost = _UNSEEN_ROWS * _widest_gap(f) * _widest_gap(g) / (2 * adjustment.unit_freedom)
            reach = atanh(PERFECT) - atanh(min(max(1 - lost, -PERFECT), PERFECT))
            return cls(r, reach, max(inflation, 1))
        # Where rare values happen not to coincide, the sandwich is too small.
        variance = max(variance / (n * (1 - r * r)) ** 2, 1 / max(freedom - 2, 1))
        return cls(r, _quantile(degrees) * variance**0.5, max(inflation, 1))

    def interval(self) -> Estimate:
        centre = atanh(max(min(self.r, PERFECT), -PERFECT))
        low, high = tanh(centre - self.reach), tanh(centre + self.reach)
        return Estimate(self.r, min(low, self.r), max(high, self.r))


def trend(x: Groups, y: Groups, adjustment: Adjustment) -> Estimate | None:
    """The partial Spearman correlation, of two columns given as their groups of tied rows.

    Each row also raises the ranks of the rows above it, which is part of its influence.
    """
    xp, n = namespace(x.sizes), adjustment.n
    residuals = [adjustment.residuals(_share_above(ties.sizes, ties)) for ties in (x, y)]
    deviations = [float(mean_squares(each)) ** 0.5 for each in residuals]
    if min(deviations) ** 2 <= LEAST_VARIANCE:
        return None
    f, g = (-each / deviation for each, deviation in zip(residuals, deviations, strict=True))
    r = float(f @ g) / n
    indirect = _share_above(x.sums(g - r * f), x) / deviations[0]
    indirect += _share_above(y.sums(f - r * g), y) / deviations[1]
    return Correlation.of(f, g, adjustment, indirect - xp.mean(indirect)).interval()


def _share_above(totals: FloatArray, ties: Groups) -> FloatArray:
    """For each row, the totals of the groups above its own and half of its own, over n."""
    xp = namespace(totals)
    above = xp.sum(totals) - xp.cumulative_sum(totals) + totals / 2
    return ties.at_rows(above / ties.codes.shape[0])


def slope(x: FloatArray, y: FloatArray, adjustment: Adjustment) -> Estimate | None:
    """x's coefficient in the least-squares fit of y, for values whose bulk is of unit size."""
    x, y = (adjustment.residuals(adjustment.residuals(each)) for each in (x, y))  # as `Span` does
    xp, scatter = namespace(x), float(x @ x)
    if scatter <= LEAST_VARIANCE * adjustment.n:
        return None
    estimate = float(x @ y) / scatter
    errors = y - estimate * x
    terms = adjustment.by_unit(xp.stack([x * errors, x * x]))
    variance, degrees = _sandwich(terms[0, :], terms[1, :] / scatter, adjustment)
    if not adjustment.units:  # the sandwich is too small if a small group happens to be uniform
        variance = max(variance, scatter * float(errors @ errors) / max(adjustment.freedom - 1, 1))
    reach = _quantile(degrees) * variance**0.5 / scatter
    return Estimate(estimate, estimate - reach, estimate + reach)


def _sandwich(
    scores: FloatArray, shares: FloatArray, adjustment: Adjustment
) -> tuple[float, float]:
    """The variance of the sum of the units' scores, and its degrees of freedom.

    A unit's score is shrunk by its leverage in the adjustment (corrected as in HC2), and by its
    share in the estimate itself (as in HC3). Unequal shares cost degrees of freedom.
    """
    xp = namespace(scores)
    left = xp.maximum(1 - adjustment.leverage, 0.05) * xp.maximum(1 - shares, 0.05) ** 2
    degrees = min(1 / float(shares @ shares), adjustment.unit_freedom - 1)
    return float(scores @ (scores / left)), degrees


def _quantile(degrees: float) -> float:
    return float(stdtrit(max(degrees, 1), 0.975))


def _widest_gap(values: FloatArray) -> float:
    return float(np.diff(to_host(namespace(values).sort(values, stable=False))).max())
