"""From two variables' sums of products to one p-value."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, chdtrc

from ..arrays import Floats, Mask
from ..combination import simes
from ..components import Transform, trend_factor, weighted_components
from ..linalg import LEAST_VARIANCE, inverse_deviations
from .sums import Sums
from .variables import Variable


class Allowance(NamedTuple):
    """In standard errors: neighbours · N + min(terms · T, reach · s²) - tolerance.

    N and T are the two measures of bias. Near rows would show a missed function unless s, the
    standard error of N, is large, and so s limits what T may claim.
    """

    neighbours: float
    terms: float
    reach: float
    tolerance: float


# Set by `python -m benchmarks.conditional.calibration`.
ALLOWANCE = Allowance(neighbours=1.0, terms=7.0, reach=3.5, tolerance=3.0)
# So many standard errors of N are put down to chance, which exceeds them 7% of the time.
_CHANCE = 1.5


@dataclass(frozen=True)
class Evidence:
    """The evidence against independence given z. `IndependenceResult` describes the fields."""

    pvalue: float = 1.0
    coefficient: float = 0.0
    allowance: float = 0.0
    robustness_value: float = 0.0
    testable: bool = True


@dataclass(frozen=True)
class Margin:
    """A variable, with the sums of products of its own scores over all boxes."""

    variable: Variable
    gram: Floats

    @cached_property
    def scales(self) -> Floats:
        return inverse_deviations(self.gram.diagonal())

    @cached_property
    def traces(self) -> Floats:
        """For each set of features, their number k and, of their correlations R, tr(R²) / k and
        tr(R³) / k."""
        sets, correlations = self.variable.sets, self.gram * np.outer(self.scales, self.scales)
        traces = np.ones((3, len(sets)))
        traces[0] = sets @ (self.scales > 0)
        for j in np.flatnonzero(traces[0] > 1):
            members = np.flatnonzero(sets[j])
            r = correlations[members][:, members]
            traces[1:, j] = np.vdot(r, r) / traces[0, j], np.vdot(r @ r, r) / traces[0, j]
        return traces


@dataclass(frozen=True)
class Statistics:
    """An entry for each set of x's features that meets a set of y's.

    Attributes
    ----------
    weights, trends
        Its weight in the combination, and its share of the trend's weight.
    squares, degrees, shapes
        Its sum of squared z-scores, scaled so that its null law has the mean and variance of
        chi-squared with these `degrees`; and the degrees that would give that law's skewness.
    single, freedom, inflation
        Whether it is of one pair of features; its residual degrees of freedom; and how far its
        observed variance exceeds the modelled one.
    neighbour_bias, term_bias, neighbour_error
        Those of `Sums`, in standard errors along the direction of the z-scores.
    """

    weights: Floats
    trends: Floats
    squares: Floats
    degrees: Floats
    shapes: Floats
    single: Mask
    freedom: Floats
    inflation: Floats
    neighbour_bias: Floats
    term_bias: Floats
    neighbour_error: Floats
    coefficient: float

    @classmethod
    def of(cls, x: Margin, y: Margin, sums: Sums, n: int) -> "Statistics":
        x_sets, y_sets = x.variable.sets, y.variable.sets
        weights, trends = _weights(x.variable, y.variable, n)
        used = (weights > 0) & (x_sets @ sums.modelled @ y_sets.T > LEAST_VARIANCE)

        def pooled(table: Floats) -> Floats:
            totals: Floats = (x_sets @ table @ y_sets.T)[used]
            return totals

        # A cell of a sparse table counts less, so that one coincidence there does not stand out.
        precisions = 1 / (sums.modelled + sums.coincidences + LEAST_VARIANCE)
        shares, along = sums.modelled * precisions, sums.products * precisions
        sizes, second, third = (
            np.outer(a, b)[used] for a, b in zip(x.traces, y.traces, strict=True)
        )
        mean, variance = pooled(shares), 2 * pooled(shares**2) * second
        skew = 8 * pooled(shares**3) * third + 4 * pooled(shares**2 * (1 - shares))
        # A correlation r itself raises the mean squared product of normal variables to 1 + 2r².
        correlations = sums.products * np.outer(x.scales, y.scales)
        expected = pooled(shares * (1 + 2 * correlations**2))
        inflation = np.maximum(pooled(sums.observed * precisions) / expected, 1)
        unit = inflation * variance / (2 * mean)
        squares = pooled(sums.products * along) / unit
        lengths = unit * np.sqrt(squares) + LEAST_VARIANCE
        return cls(
            weights=weights[used],
            trends=trends[used],
            squares=squares,
            degrees=2 * mean**2 / variance,
            shapes=8 * variance**3 / skew**2,
            single=sizes == 1,
            freedom=pooled(np.outer(x.gram.diagonal(), y.gram.diagonal())) / pooled(sums.usual),
            inflation=inflation,
            neighbour_bias=pooled(sums.neighbour_bias * along) / lengths,
            term_bias=pooled(sums.term_bias * along) / lengths,
            neighbour_error=pooled(sums.neighbour_error * np.abs(along)) / lengths,
            coefficient=float(np.abs(correlations[x_sets.T @ used @ y_sets > 0]).max(initial=0)),
        )

    def pvalues(self, squares: Floats) -> Floats:
        """Student's t for one pair of features, and otherwise Pearson's type III law."""
        unexplained = np.clip(1 - squares / self.freedom, LEAST_VARIANCE, 1)
        student = betainc(np.maximum(self.freedom - 1, 1) / 2, 0.5, unexplained)
        shifted = self.shapes + (squares - self.degrees) * np.sqrt(self.shapes / self.degrees)
        return np.where(self.single, student, chdtrc(self.shapes, np.maximum(shifted, 0)))

    def evidence(self, rule: Allowance = ALLOWANCE) -> Evidence:
        """Shorten each statistic's signal by its allowance, and combine the p-values."""
        if not len(self.weights):
            return Evidence(testable=False)
        signals = np.sqrt(np.maximum(self.squares - self.degrees + 1, LEAST_VARIANCE))
        unseen = rule.reach * self.neighbour_error**2
        biases = np.clip(rule.terms * self.term_bias, -unseen, unseen)
        # Near a correlation of 1, roughness that one variable has by chance is the other's too.
        alike = self.single * np.minimum(self.squares / self.freedom, 1) ** 3
        by_chance = 2 * alike * self.neighbour_error
        neighbours = self.neighbour_bias - np.clip(self.neighbour_bias, -by_chance, by_chance)
        biases += rule.neighbours * neighbours
        # A missed mean also shows in spreads and shapes, in a direction that is not known.
        of_means = self.trends @ np.abs(biases) / (self.trends.sum() or 1)
        biases *= np.sqrt(self.squares) / signals
        biases = np.where(self.trends > 0, biases, np.maximum(biases, of_means))
        # Where near rows measure a bias precisely, none of it need be tolerated.
        evident = neighbours - _CHANCE * self.neighbour_error
        allowances = np.maximum(np.maximum(biases - rule.tolerance, evident), 0)
        left = np.maximum(signals - allowances, 0) ** 2
        pvalues = self.pvalues(self.squares - signals**2 + left)
        leading = np.lexsort([-signals, self.pvalues(self.squares) / self.weights])[0]
        best = np.lexsort([-left, pvalues / self.weights])[0]
        return Evidence(
            pvalue=max(simes(pvalues, self.weights), sys.float_info.min),
            coefficient=min(self.coefficient, 1.0),
            allowance=float(allowances[leading]),
            robustness_value=robustness_value(
                left[best] * self.inflation[best] / self.freedom[best]
            ),
        )


def robustness_value(r_squared: float) -> float:
    """(√(f⁴ + 4f²) - f²) / 2 with f² = R² / (1 - R²) (Cinelli and Hazlett 2020), also at R² = 1."""
    r = min(r_squared, 1) ** 0.5
    return float(2 * r / (r + (4 - 3 * r * r) ** 0.5))


def _weights(x: Variable, y: Variable, n: int) -> tuple[Floats, Floats]:
    """For each pair of sets, its weight from all components, and its share of the trend's."""
    trends = np.outer(x.weights[Transform.TREND], y.weights[Transform.TREND])
    weights = np.zeros_like(trends)
    for component, weight in weighted_components("conditional"):
        if component.x in x.weights and component.y in y.weights:
            weight *= trend_factor("conditional", n) if component.x is Transform.TREND else 1
            weights += weight * np.outer(x.weights[component.x], y.weights[component.y])
    return weights, trends
