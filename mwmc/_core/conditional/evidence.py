"""From sums of products to p-values. Pairs of variables run along the last axis."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, chdtrc

from ..arrays import Floats, Indices, Mask
from ..combination import simes
from ..linalg import LEAST_VARIANCE, inverse_deviations
from .crossing import Crossing
from .sums import Sums


class Allowance(NamedTuple):
    """In standard errors: (1 + min(s, reach)) (neighbours · N + terms · T) - tolerance.

    N and T are the two measures of bias, and s is the standard error of N. The larger s, the
    farther apart the rows, and the less of a missed function shows in either. Past the `reach`,
    a larger factor would mostly magnify chance.
    """

    neighbours: float
    terms: float
    tolerance: float
    reach: float


# Set by `python -m benchmarks.conditional.calibration`.
ALLOWANCE = Allowance(neighbours=0.5, terms=2.5, tolerance=3.0, reach=3.0)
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


class Evidences(NamedTuple):
    """The fields of `Evidence`, for many pairs."""

    pvalue: Floats
    coefficient: Floats
    allowance: Floats
    robustness_value: Floats
    testable: Mask

    def each(self) -> list[Evidence]:
        return list(map(Evidence, *(field.tolist() for field in self)))


def traces(sets: Floats, gram: Floats) -> Floats:
    """For each set of features, their number k and, of their correlations R, tr(R²) / k and
    tr(R³) / k. From the variables' Gram matrices, with shape (3, sets, variables)."""
    scales = inverse_deviations(gram.diagonal(0, 1, 2))
    correlations = gram * scales[:, :, None] * scales[:, None, :]
    found = np.ones((3, len(sets), len(gram)))
    found[0] = sets @ (scales.T > 0)
    for j in np.flatnonzero(found[0].max(axis=1) > 1):
        members, several = np.flatnonzero(sets[j]), found[0, j] > 1
        r = correlations[several][:, members[:, None], members]
        found[1:, j, several] = np.sum([r * r, (r @ r) * r], axis=(2, 3)) / found[0, j, several]
    return found


@dataclass(frozen=True)
class Statistics:
    """A row for each statistic of a `Crossing`, and a column for each pair of variables.

    Attributes
    ----------
    weights, trends
        Its weight in the combination, and its share of the trend's weight. Both are 0 if it has
        no features.
    squares, degrees, shapes
        Its sum of squared z-scores, scaled so that its null law has the mean and variance of
        chi-squared with these `degrees`; and the degrees that would give that law's skewness.
    single, freedom, inflation
        Whether it is of one pair of features; its residual degrees of freedom; and how far its
        observed variance exceeds the modelled one.
    neighbour_bias, term_bias, neighbour_error
        Those of `Sums`, in standard errors along the direction of the z-scores.
    gaps
        Whether the variables were fitted on other rows than those that they share. Their sums of
        squares in those are then estimates, for which Student's law has too short a tail.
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
    coefficient: Floats
    gaps: bool

    @classmethod
    def of(
        cls, crossing: Crossing, sums: Sums, x: Floats, y: Floats, gaps: bool = False
    ) -> "Statistics":
        """`x` and `y` are the `traces` of each pair's variables."""
        pooled = crossing.pooled
        used = pooled(sums.modelled) > LEAST_VARIANCE

        def positive(table: Floats) -> Floats:
            return np.where(used, pooled(table), 1)

        # A cell of a sparse table counts less, so that one coincidence there does not stand out.
        precisions = 1 / (sums.modelled + sums.coincidences + LEAST_VARIANCE)
        shares, along = sums.modelled * precisions, sums.products * precisions
        sizes, second, third = x[:, crossing.x_sets] * y[:, crossing.y_sets]
        squared = shares * shares
        mean, seconds, thirds = positive(shares), positive(squared), positive(squared * shares)
        variance, skew = 2 * seconds * second, 8 * thirds * third + 4 * (seconds - thirds)
        # A correlation r itself raises the mean squared product of normal variables to 1 + 2r².
        scatter = sums.x_squares * sums.y_squares
        r_squared = sums.products**2 / np.where(scatter > LEAST_VARIANCE, scatter, np.inf)
        expected = mean + 2 * pooled(shares * r_squared)
        # Rare events may not have coincided by luck, so half of one coincidence always counts.
        degrees = 2 * mean**2 / variance
        rare = pooled(sums.coincidences * precisions) / (2 * mean * degrees)
        inflation = np.maximum(pooled(sums.observed * precisions) / expected, 1 + rare)
        unit = inflation * variance / (2 * mean)
        squares = pooled(sums.products * along) / unit
        lengths = unit * np.sqrt(squares) + LEAST_VARIANCE
        return cls(
            weights=crossing.weights[:, None] * used,
            trends=crossing.trends[:, None] * used,
            squares=squares,
            degrees=degrees,
            shapes=8 * variance * (variance / skew) ** 2,
            single=sizes == 1,
            freedom=positive(scatter) / positive(sums.usual),
            inflation=inflation,
            neighbour_bias=pooled(sums.neighbour_bias * along) / lengths,
            term_bias=pooled(sums.term_bias * along) / lengths,
            neighbour_error=pooled(sums.neighbour_error * np.abs(along)) / lengths,
            coefficient=np.sqrt(np.max(r_squared * (shares > 0), axis=0)),
            gaps=gaps,
        )

    def pvalues(self, squares: Floats, wanted: Mask) -> Floats:
        """Student's t for one pair of features, and otherwise Pearson's type III law.

        Those that are not `wanted` are 1.
        """
        found, student = np.ones_like(squares), self.single & (not self.gaps)
        one, several = wanted & student, wanted & ~student
        freedom, shapes, degrees = self.freedom[one], self.shapes[several], self.degrees[several]
        unexplained = np.clip(1 - squares[one] / freedom, LEAST_VARIANCE, 1)
        found[one] = betainc(np.maximum(freedom - 1, 1) / 2, 0.5, unexplained)
        shifted = shapes + (squares[several] - degrees) * np.sqrt(shapes / degrees)
        found[several] = chdtrc(shapes, np.maximum(shifted, 0))
        return found

    def evidence(self, rule: Allowance = ALLOWANCE) -> Evidences:
        """Shorten each statistic's signal by its allowance, and combine the p-values."""
        used = self.weights > 0
        signals = np.sqrt(np.maximum(self.squares - self.degrees + 1, LEAST_VARIANCE))
        allowances = self._allowances(signals, rule)
        left, allowed = np.maximum(signals - allowances, 0) ** 2, used & (allowances > 0)
        before = self.pvalues(self.squares, used)
        pvalues = np.where(allowed, self.pvalues(self.squares - signals**2 + left, allowed), before)
        leading, best = self._strongest(before, signals), self._strongest(pvalues, left)
        testable, pairs = np.count_nonzero(used, axis=0) > 0, np.arange(used.shape[1])
        r_squared = left[best, pairs] * self.inflation[best, pairs] / self.freedom[best, pairs]
        return Evidences(
            pvalue=np.maximum(simes(pvalues, self.weights), sys.float_info.min),
            coefficient=np.minimum(self.coefficient, 1),
            allowance=allowances[leading, pairs] * testable,
            robustness_value=robustness_value(r_squared) * testable,
            testable=testable,
        )

    def _allowances(self, signals: Floats, rule: Allowance) -> Floats:
        # Near a correlation of 1, roughness that one variable has by chance is the other's too.
        alike = self.single * np.minimum(self.squares / self.freedom, 1)
        by_chance = 8 * alike * alike * alike * self.neighbour_error
        neighbours = self.neighbour_bias - np.clip(self.neighbour_bias, -by_chance, by_chance)
        biases = rule.terms * self.term_bias + rule.neighbours * neighbours
        biases *= 1 + np.minimum(self.neighbour_error, rule.reach)
        # A missed mean also shows in spreads and shapes, in a direction that is not known. Under
        # the null it cannot be much more than the trend's own statistic.
        shares = self.trends / (self.trends.sum(axis=0) + LEAST_VARIANCE)
        of_means = np.sum(shares * np.minimum(np.abs(biases), signals + rule.tolerance), axis=0)
        biases *= np.sqrt(self.squares) / signals
        biases = np.where(self.trends > 0, biases, np.maximum(biases, of_means))
        # Where near rows measure a bias precisely, none of it need be tolerated.
        evident = neighbours - _CHANCE * self.neighbour_error
        allowances: Floats = np.maximum(np.maximum(biases - rule.tolerance, evident), 0)
        return allowances

    def _strongest(self, pvalues: Floats, signals: Floats) -> Indices:
        """Each pair's statistic with the least p-value for its weight, and then the most signal."""
        used = self.weights > 0
        scaled = np.where(used, pvalues, np.inf) / np.where(used, self.weights, 1)
        best: Indices = np.where(scaled == scaled.min(axis=0), signals, -1).argmax(axis=0)
        return best


def robustness_value(r_squared: Floats) -> Floats:
    """(√(f⁴ + 4f²) - f²) / 2 with f² = R² / (1 - R²) (Cinelli and Hazlett 2020), also at R² = 1."""
    r = np.sqrt(np.minimum(r_squared, 1))
    value: Floats = 2 * r / (r + np.sqrt(4 - 3 * r * r))
    return value
