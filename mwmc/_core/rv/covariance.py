"""The poster's estimators, each as the covariance matrix of all components of a variable."""

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_host
from ..execution import spans
from ..linalg import Span, centred, mean_squares, moments
from .graph import NeighbourGraph

# Residuals below this share of a component's variance are rounding error.
_EXPLAINED = 1e-20
# So is a direction of z below this share of the widest.
_SINGULAR = 1e-10


def complete(variable: FloatArray) -> Floats:
    """Eq. 6, whose sum over all pairs is the usual sample covariance."""
    deviations = centred(variable)
    return to_host(deviations @ deviations.T / (variable.shape[1] - 1))


def incomplete(variable: FloatArray) -> Floats:
    """Eq. 7: the incomplete U-statistic that pairs row i with row i + n // 2."""
    half = variable.shape[1] // 2
    steps = variable[:, :half] - variable[:, half : 2 * half]
    return moments(steps, steps) / 2


def paired(variable: FloatArray, graph: NeighbourGraph, chunk: int) -> Floats:
    """Eq. 9 and 11: Σ w_ij (v_i - v_j)(v_i - v_j)ᵀ / 2 over the graph's pairs.

    The pairs between two cells add up to the step between their means and the scatter in each.
    """
    means, deviations = graph.cells.means_and_deviations(variable)
    total = (deviations * graph.degrees()) @ deviations.T
    for start, stop in spans(graph.weights.shape[0], chunk // variable.shape[0]):
        steps = graph.steps(means, start, stop)
        total += (steps * graph.weights[start:stop]) @ steps.T
    return to_host(total) / 2


def schur(variable: FloatArray, z: FloatArray) -> Floats:
    """The Schur complement (Eq. 5), as the covariance of residuals, which avoids cancellation."""
    _, sizes, axes = namespace(z).linalg.svd(centred(z), full_matrices=False)
    rank = int(np.count_nonzero(to_host(sizes) > _SINGULAR * float(sizes[0])))
    if rank >= z.shape[1] - 1:
        raise ValueError(
            f"the Schur complement needs more rows than given has columns, plus one, and there "
            f'are {z.shape[1]}; method="nearest" has no such limit'
        )
    return complete(unexplained(variable, Span(axes[:rank, :]).residuals(variable)))


def unexplained(
    variable: FloatArray, residuals: FloatArray, least: float = _EXPLAINED
) -> FloatArray:
    """The residuals, with zeros where they have under `least` of the component's variance."""
    left = mean_squares(residuals) > least * mean_squares(centred(variable))
    return namespace(residuals).where(left[:, None], residuals, 0.0)


def rv(covariance: Floats, width: int) -> float:
    """Escoufier's RV coefficient ‖Cxy‖² / (‖Cxx‖ ‖Cyy‖) (Eq. 4), or 0 if x or y is constant.

    x is the first `width` components, and y the rest.
    """
    x, y = slice(width), slice(width, None)
    sizes = [float(np.abs(covariance[side, side]).max()) for side in (x, y)]
    if not all(sizes):
        return 0.0
    of_x, of_y = (np.linalg.norm(covariance[s, s] / k) for s, k in zip((x, y), sizes, strict=True))
    shared = np.linalg.norm(covariance[x, y] / sizes[0] ** 0.5 / sizes[1] ** 0.5)
    return min(float(shared**2 / (of_x * of_y)), 1.0)
