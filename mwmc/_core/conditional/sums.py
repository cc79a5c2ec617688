"""What two variables' features have in common: sums that add up over boxes."""

from dataclasses import dataclass, fields

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_host
from ..linalg import LEAST_VARIANCE, mean_squares, moments
from ..regression.adaptive import Regression
from ..regression.candidates import penalty
from .features import Features

# The covariance of two rough functions with variances a₁ and a₂ is at most √(a₁a₂). The standard
# deviation of its normal prior is this multiple of that, since term selection makes a₁ and a₂ look
# too small. So the prior matters only where a variable shows no roughness at all.
_PRIOR_WIDTH = 8.0


@dataclass(frozen=True)
class Summary:
    """What `Sums` needs of one variable in one box, so that many pairs can share it.

    Attributes
    ----------
    gram, skewness, squares
        The sums of products of the scores; and the residuals' third moments and squares.
    targets, regressed
        What each regression fitted, over its residual deviation; and which feature it belongs to,
        as a row with a 1 in that feature's place.
    directions, strengths, searches, owners
        For each term that they chose: the direction that it adds, its t-statistic, 2 log of the
        number of candidates that it was the best of, and its feature likewise.
    """

    features: Features
    gram: Floats
    skewness: Floats
    squares: FloatArray
    targets: FloatArray
    regressed: Floats
    directions: FloatArray
    strengths: Floats
    searches: Floats
    owners: Floats

    @classmethod
    def of(cls, features: Features) -> "Summary":
        xp, each, rows = namespace(features.residuals), features.regressions, features.residuals
        squares, targets = rows * rows, xp.stack([_in_standard_errors(one) for one in each])
        directions = xp.concat([one.directions for one in each])
        owners = np.repeat(np.arange(len(each)), [len(one.penalties) for one in each])
        regressed = np.eye(rows.shape[0])[features.regressed]
        return cls(
            features=features,
            gram=_inner(features.scores, features.scores),
            skewness=to_host(xp.vecdot(squares, rows)) / rows.shape[1],
            squares=squares,
            targets=targets,
            regressed=regressed,
            directions=directions,
            strengths=_inner(directions, targets)[np.arange(len(owners)), owners],
            searches=np.concatenate([one.penalties for one in each]) - penalty(1),
            owners=regressed[owners],
        )


@dataclass(frozen=True)
class Sums:
    """Tables with a row for each feature of x and a column for each of y.

    Attributes
    ----------
    products
        The sums of products of the scores, as in the generalised covariance measure (Shah and
        Peters 2020).
    usual, modelled, observed
        Their variance under independence: if no spread follows z; with the spreads that follow the
        fitted means; and from the squared products themselves.
    coincidences
        The squared product of the skewnesses. For two rare events, the square of what one
        coincidence adds to `products`.
    neighbour_bias, term_bias
        Two measures of what a function of z that both fits missed adds to `products`.
    neighbour_error
        The standard error of the first before shrinkage. It is small if rows have near neighbours.
    """

    products: Floats
    usual: Floats
    modelled: Floats
    observed: Floats
    coincidences: Floats
    neighbour_bias: Floats
    term_bias: Floats
    neighbour_error: Floats

    @classmethod
    def of(cls, x: Summary, y: Summary, eigenvalues: FloatArray) -> "Sums":
        f, g = x.features, y.features
        products, usual = _inner(f.scores, g.scores), _inner(f.weights, g.weights)
        # The cross-variogram: products that grow with the smoothness come from z and not from the
        # noise. Their slope on it, times the total smoothness, is that part of their sum.
        smoothness = eigenvalues / (1 + eigenvalues)
        weighted = f.weights * smoothness
        total = _inner(weighted, g.weights)
        mean = total / (usual + LEAST_VARIANCE)
        scatter = np.maximum(_inner(weighted * smoothness, g.weights) - mean * total, 0)
        score = _inner(f.scores * smoothness, g.scores) - mean * products
        prior = _PRIOR_WIDTH**2 * np.outer(f.roughness, g.roughness)
        slope = score * prior / (1 + scatter * prior)
        correlations = products / np.sqrt(
            np.outer(x.gram.diagonal(), y.gram.diagonal()) + LEAST_VARIANCE
        )
        by_terms = _term_bias(x, y, correlations) + _term_bias(y, x, correlations.T).T
        return cls(
            products=products,
            usual=usual,
            modelled=usual * np.maximum(moments(f.variances, g.variances), 1),
            observed=usual * moments(x.squares, y.squares),
            coincidences=np.outer(x.skewness, y.skewness) ** 2,
            neighbour_bias=slope * total,
            term_bias=by_terms,
            neighbour_error=total / np.sqrt(scatter + LEAST_VARIANCE),
        )

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def _inner(left: FloatArray, right: FloatArray) -> Floats:
    return to_host(left @ right.T)


def _in_standard_errors(regression: Regression) -> FloatArray:
    """The target, scaled so that its product with a unit vector is a t-statistic."""
    span, n = regression.span, regression.target.shape[0]
    variance = float(mean_squares(span.residuals(regression.target))) * n / max(n - span.rank, 1)
    return regression.target / float((variance + LEAST_VARIANCE**2) ** 0.5)


def _term_bias(own: Summary, other: Summary, correlations: Floats) -> Floats:
    """Coefficient stability (Oster 2019): terms that were barely chosen speak for those missed.

    A term has the t-statistics a and b for the two variables, the strength t² = (a² + b²) / 2 and
    the agreement a·b / t². If the residuals' correlation r came from the noise, r is the agreement
    to expect. A search among m candidates misses terms of a strength up to about c = 2 log m. So
    each term counts c times its excess agreement on Fisher's z scale, and less by (3 + c) / t² if
    it is stronger than its penalty.
    """
    a, b = own.strengths[:, None], _inner(own.directions, other.targets)
    strengths, searches = (a * a + b * b) / 2 + LEAST_VARIANCE, own.searches[:, None]
    r = own.owners @ correlations @ other.regressed.T
    excess = (a * b / strengths - r) / np.maximum(1 - r * r, 1 / 4)
    counted = excess * searches * np.minimum((searches + penalty(1)) / strengths, 1)
    return own.owners.T @ counted @ other.regressed
