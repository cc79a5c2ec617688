"""What the features of many pairs of variables have in common: sums that add up over boxes."""

from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from ..arrays import FloatArray, Floats, Indices, namespace, to_host
from ..linalg import LEAST_VARIANCE
from ..regression.candidates import penalty
from ..regression.confounders import SPARE_ROWS
from .crossing import Crossing, inner
from .summary import Summary

# The covariance of two rough functions with variances a₁ and a₂ is at most √(a₁a₂). The standard
# deviation of its normal prior is this multiple of that, since term selection makes a₁ and a₂ look
# too small. So the prior matters only where a variable shows no roughness at all.
_PRIOR_WIDTH = 8.0


@dataclass(frozen=True)
class Sums:
    """Tables with a row for each entry of a `Crossing`, and a column for each pair of variables.

    Attributes
    ----------
    products, x_squares, y_squares
        The sums of products of the scores, as in the generalised covariance measure (Shah and
        Peters 2020); and of their squares.
    usual, modelled, observed
        The first one's variance under independence: if no spread follows z; with the spreads that
        follow the fitted means; and from the squared products themselves.
    coincidences
        The squared product of the skewnesses. For two rare events, the square of what one
        coincidence adds to `products`.
    neighbour_bias, term_bias
        Two measures of what a function of z that both fits missed adds to `products`.
    neighbour_error
        The standard error of the first before shrinkage. It is small if rows have near neighbours.
    """

    products: Floats
    x_squares: Floats
    y_squares: Floats
    usual: Floats
    modelled: Floats
    observed: Floats
    coincidences: Floats
    neighbour_bias: Floats
    term_bias: Floats
    neighbour_error: Floats

    @classmethod
    def of(cls, x: Summary, y: Summary, crossing: Crossing, pairs: Indices) -> "Sums":
        """For `pairs`, which are flat places in the grid of x's variables by y's."""
        i, j, shared = crossing.x_features, crossing.y_features, _SharedRows.of(x, y, crossing)
        products = crossing.products(x.scores, y.scores) - shared.product_of_means
        x_squares = x.gram.diagonal(0, 1, 2).T[i, :, None] * shared.x_share * shared.x_spread
        y_squares = y.gram.diagonal(0, 1, 2).T[j, None, :] * shared.y_share * shared.y_spread
        overlap, spreads = (
            np.sqrt(shared.x_share * shared.y_share),
            shared.x_spread * shared.y_spread,
        )
        usual, total, second = (
            crossing.products(x.weights * x.band_smoothness**k, y.weights) * overlap
            for k in range(3)
        )
        # The cross-variogram: products that grow with the smoothness come from z and not from the
        # noise. Their slope on it, times the total smoothness, is that part of their sum.
        mean, rough = total / (usual + LEAST_VARIANCE), x.smoothness.shape[0]
        scatter = np.maximum(second - mean * total, 0)
        score = crossing.products(x.scores[..., :rough] * x.smoothness, y.scores[..., :rough])
        score -= mean * products
        prior = _PRIOR_WIDTH**2 * x.roughness[i, :, None] * y.roughness[j, None, :]
        correlations = products / np.sqrt(x_squares * y_squares + LEAST_VARIANCE)
        modelled = np.maximum(crossing.products(x.variances, y.variances) / shared.n, spreads)
        table = partial(_at_pairs, shape=products.shape, pairs=pairs)
        return cls(
            products=table(products * (overlap > 0)),
            x_squares=table(x_squares),
            y_squares=table(y_squares),
            usual=table(usual * spreads),
            modelled=table(usual * modelled),
            observed=table(usual * crossing.products(x.squares, y.squares) / shared.n),
            coincidences=table(x.skewness[i, :, None] ** 2 * y.skewness[j, None, :] ** 2),
            neighbour_bias=table(score * prior / (1 + scatter * prior) * total),
            term_bias=table(_term_biases(x, y, crossing, correlations) * (overlap > 0)),
            neighbour_error=table(total / np.sqrt(scatter + LEAST_VARIANCE)),
        )

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def _at_pairs(table: Floats, shape: tuple[int, ...], pairs: Indices) -> Floats:
    flat = (table if table.shape == shape else np.broadcast_to(table, shape)).reshape(shape[0], -1)
    return flat.take(pairs, axis=1)


@dataclass(frozen=True)
class _SharedRows:
    """The `n` rows that both variables of a pair have, where each was fitted on all of its own.

    Attributes
    ----------
    x_share, y_share
        Their share of each variable's rows, or 0 if they are too few for a test.
    x_spread, y_spread
        Each feature's mean square in them, if that is above its mean square of 1 in all rows.
    product_of_means
        n times that of the scores. It is not 0 if each variable decides where the other is missing.
    """

    n: Floats | float
    x_share: Floats | float = 1.0
    y_share: Floats | float = 1.0
    x_spread: Floats | float = 1.0
    y_spread: Floats | float = 1.0
    product_of_means: Floats | float = 0.0

    @classmethod
    def of(cls, x: Summary, y: Summary, crossing: Crossing) -> "_SharedRows":
        if x.present is None and y.present is None:
            return cls(x.squares.shape[-1])
        xp, ones = namespace(x.squares), namespace(x.squares).ones_like(x.squares[:1, :1, :])
        x_rows, y_rows = (ones if each.present is None else each.present for each in (x, y))
        counts = inner(x_rows, y_rows)[0].astype(np.float64)
        n, enough = np.maximum(counts, 1), counts * (counts >= SPARE_ROWS)

        def of_x(values: FloatArray, rows: FloatArray) -> Floats:
            return inner(values, rows)[:, 0].take(crossing.x_features, axis=0)

        def of_y(values: FloatArray, rows: FloatArray) -> Floats:
            return inner(rows, values)[0, ...].take(crossing.y_features, axis=0)

        product: Floats | float = 0.0
        if x.present_scores is not None and y.present_scores is not None:
            product = of_x(x.scores, y.present_scores) * of_y(y.scores, x.present_scores) / n
        return cls(
            n,
            enough / np.maximum(to_host(xp.sum(x_rows, axis=-1))[:, :, None], 1),
            enough / np.maximum(to_host(xp.sum(y_rows, axis=-1))[:, None, :], 1),
            np.maximum(of_x(x.squares, y_rows) / n, 1),
            np.maximum(of_y(y.squares, x_rows) / n, 1),
            product,
        )


def _term_biases(x: Summary, y: Summary, crossing: Crossing, correlations: Floats) -> Floats:
    """Those of x's terms and of y's together, in the entries whose features have regressions."""
    entries = crossing.places[x.regressed[:, None], y.regressed]
    r, turned = correlations[entries], (1, 0, 3, 2)
    both = _term_bias(x, y, r) + _term_bias(y, x, r.transpose(turned)).transpose(turned)
    found = np.zeros_like(correlations)
    found[entries[entries >= 0]] = both[entries >= 0]
    return found


def _term_bias(own: Summary, other: Summary, correlations: Floats) -> Floats:
    """Coefficient stability (Oster 2019): terms that were barely chosen speak for those missed.

    A term has the t-statistic a for its own variable and b for the other, and the strength
    t² = (a² + b²) / 2. If the residuals' correlation r is all true dependence, b is r·a on average,
    so the excess agreement is a (b - r·a) / t². A search among m candidates misses terms of a
    strength up to about c = 2 log m. So each term counts c times that excess on Fisher's z scale,
    and less by (3 + c) / t² if it is stronger than its penalty.

    The shape is (own regressions, other's regressions, own variables, other's variables).
    """
    found, (variables, regressions) = np.zeros(correlations.shape), own.owners
    if not len(variables):
        return found
    a, searches = own.strengths[:, None, None], own.searches[:, None, None]
    b = inner(own.directions[None, ...], other.targets)[0].swapaxes(0, 1)
    strengths, r = (a * a + b * b) / 2 + LEAST_VARIANCE, correlations[regressions, :, variables]
    excess = a * (b - r * a) / strengths / np.maximum(1 - r * r, 1 / 4)
    counted = excess * searches * np.minimum((searches + penalty(1)) / strengths, 1)
    firsts = np.flatnonzero(np.diff(own.owners, prepend=-1).any(axis=0))
    found[regressions[firsts], :, variables[firsts]] = np.add.reduceat(counted, firsts)
    return found
