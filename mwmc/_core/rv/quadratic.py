"""Quadratic effects of z: a regression on its terms, and an allowance for those that do not fit.

d columns have d²/2 products, often too many to regress on, and in many dimensions no pair is near.
But the covariance that all products together cause between u and v has an unbiased estimate. For
whitened z it is proportional to the U-statistic Σ_{i≠j} (z_i · z_j)² u_i v_j, which holds no term
u_i v_i. So it takes up no dependence of u and v themselves, and can be subtracted from Eq. 11.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, as_floats, namespace, rows_at, to_device
from ..bases.scaling import OUTLIER_DISTANCE
from ..groups import indicators
from ..linalg import Span, moments, principal_components, standardised, whitener
from ..regression.confounders import Confounders
from .covariance import unexplained
from .graph import NeighbourGraph

Operator: TypeAlias = Callable[[FloatArray], FloatArray]

# Products are regressed on if there are this many rows for each, and they take at most 160 MB.
_ROWS_PER_PRODUCT = 3
_MOST_PRODUCT_VALUES = 20_000_000
# Random quadratic forms, which calibrate the U-statistic against Eq. 11. Each gives the ratio of
# the two to about a fifth.
_FORMS = 16


@dataclass(frozen=True)
class Quadratic:
    """z's standardised numeric columns, and a span of them, their squares and its categories.

    If `complete`, the span has the columns' products too.
    """

    z: FloatArray
    span: Span
    complete: bool


def quadratic(confounders: Confounders) -> Quadratic:
    xp = namespace(confounders.numeric)
    z = standardised(xp.clip(as_floats(confounders.numeric), -OUTLIER_DISTANCE, OUTLIER_DISTANCE))
    d, n = z.shape
    complete = d * (d - 1) / 2 <= min(n / _ROWS_PER_PRODUCT, _MOST_PRODUCT_VALUES / n)
    factors = np.triu_indices(d) if complete else (np.arange(d), np.arange(d))
    curved = standardised(rows_at(z, factors[0]) * rows_at(z, factors[1]))
    factor_terms = [standardised(indicators(codes)) for codes in confounders.codes]
    span = Span.of(xp.concat([z, curved, *factor_terms]))
    return Quadratic(z, span, complete)


def allowance(terms: Quadratic, graph: NeighbourGraph, rng: np.random.Generator) -> Operator:
    """For residuals on `terms`, the part of `graph.laplacian` that z's products account for."""
    xp, z = namespace(terms.z), terms.z
    white = principal_components(z)
    # The terms i = j, which the U-statistic leaves out. The residuals are orthogonal to z's
    # squares, so the squares' part of those terms is absent already.
    squares = to_device(whitener(moments(z, z) ** 2), z) @ (z * z)
    own = xp.sum(white * white, axis=0) ** 2 - xp.sum(squares * squares, axis=0)

    def form(matrix: FloatArray) -> FloatArray:
        return xp.sum((matrix @ white) * white, axis=0)

    def curvature(variable: FloatArray) -> FloatArray:
        """Σ_{j≠i} (z_i · z_j)² v_j for each i."""
        return xp.stack([form((white * v) @ white.T) - own * v for v in xp.unstack(variable)])

    matrices = to_device(rng.standard_normal((_FORMS, *[white.shape[0]] * 2)), z)
    forms = xp.stack([form(matrix) for matrix in xp.unstack(matrices)])
    forms = unexplained(forms, terms.span.exact_residuals(forms))
    passed, measured = (float(xp.sum(forms * of(forms))) for of in (graph.laplacian, curvature))
    ratio = passed / measured if measured else 0.0
    return lambda variable: ratio * curvature(variable)
