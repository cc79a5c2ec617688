"""An allowance for curvature in z that neither the regression nor the pairs remove.

d columns have d²/2 products, too many to regress on, and in many dimensions no pair is near. But
the covariance that all products together cause between u and v has an unbiased estimate, which is
proportional to the U-statistic Σ_{i≠j} (z_i · z_j)² u_i v_j for whitened z. It holds no term
u_i v_i, so it takes up no dependence of u and v themselves, and can be subtracted from Eq. 11.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, namespace, to_device, to_host
from ..regression.basis import picked
from ..regression.span import Span, centred, moments
from .graph import Graph

# Random quadratic forms that measure how much of one gets through. Each is good to about a tenth.
_FORMS = 8
# A direction of z with less than this share of the largest variance is rounding error.
_FLAT = 1e-10


def allowing_for_products(
    graph: Graph, z: Array, removed: Span, rng: np.random.Generator
) -> Callable[[Array], Array]:
    """`graph.contrasts`, less the part of them that products of z's rows account for."""
    xp = namespace(z)
    if z.shape[0] < 2:
        return graph.contrasts
    white = _whitened(z)
    own = xp.sum(white * white, axis=0) ** 2

    def form(matrix: Array) -> Array:
        return xp.sum((matrix @ white) * white, axis=0)

    def curvature(variable: Array) -> Array:
        return xp.stack([form((white * v) @ white.T) - own * v for v in xp.unstack(variable)])

    matrices = to_device(rng.standard_normal((_FORMS, *[white.shape[0]] * 2)), z)
    forms = removed.exact_residuals(xp.stack([form(matrix) for matrix in xp.unstack(matrices)]))
    passed, measured = (float(xp.sum(forms * of(forms))) for of in (graph.contrasts, curvature))
    share = passed / measured if measured > 0 else 0.0
    return lambda variable: graph.contrasts(variable) - share * curvature(variable)


def _whitened(z: Array) -> Array:
    """Principal components of variance 1, which depend on no column's place or sign."""
    z = centred(z)
    variances, axes = np.linalg.eigh(moments(z, z))
    kept = np.flatnonzero(variances > _FLAT * variances[-1])
    white = picked(to_device(axes.T, z) @ z, kept)
    signs = np.where(to_host(white[:, 0]) < 0, -1.0, 1.0)
    return white * to_device((signs / np.sqrt(variances[kept]))[:, None], z)
