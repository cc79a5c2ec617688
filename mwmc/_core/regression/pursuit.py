"""Projection pursuit (Friedman and Stuetzle 1981): a curve g(w·z) along an oblique direction w.

Such a curve is spread too thinly over main effects and their products for any to be chosen.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_device, to_host
from ..linalg import LEAST_VARIANCE, Span, mean_squares, moments
from .candidates import Terms, curves
from .design import Design

# g is a line, a parabola and five sigmoids t / √(1 + t²), at these values of t = w·z + w₀. As w
# grows they close in on one place, so that g can also be a jump.
_KNOTS = np.linspace(-2.25, 2.25, 5)[:, None]
_FIRST_LENGTH = 1.5
_MOST_STEPS = 8
# Keeps nearly collinear functions from cancelling each other with huge coefficients.
_SHRINKAGE = 1e-6


@dataclass(frozen=True)
class _Ridge:
    """The least-squares g for one (w, w₀), with what a Gauss-Newton step needs."""

    weights: Floats
    index: FloatArray
    sigmoid_scales: FloatArray
    functions: FloatArray
    residualised: FloatArray
    coefficients: FloatArray
    residuals: FloatArray
    loss: float

    def slope(self) -> FloatArray:
        """The derivative of g at each observation."""
        c, length = self.coefficients, float(np.linalg.norm(self.weights[:-1]))
        cubes = self.sigmoid_scales * self.sigmoid_scales * self.sigmoid_scales
        return c[:-2] @ cubes + (2 * c[-2] * self.index + c[-1]) / length


def ridge_function(
    fit: FloatArray, residuals: FloatArray, span: Span, design: Design
) -> list[Terms]:
    """The best curve to add to `span` and further curves along its direction, if it is promising.

    The search starts from the direction of the linear trend in `fit` or, if that is worse, from
    the principal Hessian direction of the `residuals` (Li 1992).
    """
    z, xp = design.whitened, namespace(fit)
    d, n = z.shape
    parameters, free = d + len(_KNOTS) + 3, n - span.rank
    if d < 2 or free < 3 * (parameters - 1):
        return []
    total, cost = float(mean_squares(residuals)), 2.0 * parameters  # Akaike's penalty

    def fitted(weights: Floats) -> _Ridge:
        length = float(np.linalg.norm(weights[:-1]))
        index = to_device(weights[:-1] / length, z) @ z
        t = length * index + to_device(weights[-1] - _KNOTS, z)
        scales = 1 / xp.sqrt(1 + t * t)
        functions = xp.concat([t * scales, (index * index)[None, :], index[None, :]])
        rows = span.residuals(functions)
        coefficients = to_device(_least_squares(rows, residuals), z)
        left = residuals - coefficients @ rows
        loss = float(mean_squares(left)) + LEAST_VARIANCE * total
        return _Ridge(weights, index, scales, functions, rows, coefficients, left, loss)

    curvatures, axes = np.linalg.eigh(moments(z * residuals, z))
    starts = [w for w in (to_host(z @ fit), axes[:, np.abs(curvatures).argmax()]) if w.any()]
    ridges = (fitted(np.append(_FIRST_LENGTH * w / np.linalg.norm(w), 0)) for w in starts)
    best = min(ridges, key=lambda ridge: ridge.loss)
    for taken in range(_MOST_STEPS):
        # To be worth the time, it must earn 2/3 of its penalty at once, and all of it in a step.
        if free * log(total / best.loss) < cost * (1 if taken else 2 / 3):
            return []
        slope = best.slope()
        jacobian = span.residuals(xp.concat([z * slope, slope[None, :]]))
        step = _least_squares(xp.concat([jacobian, best.residualised]), best.residuals)[: d + 1]
        trial = fitted(best.weights + step)
        trial = trial if trial.loss < best.loss else fitted(best.weights + step / 3)
        gain = free * log(best.loss / trial.loss)
        best = trial if gain > 0 else best
        if gain < 2:
            break
    curve = Terms.of((best.coefficients @ best.functions)[None, :], np.array([cost]))
    return [curve, curves(best.index, design, 2 * (d - 1))]


def _least_squares(rows: FloatArray, target: FloatArray) -> Floats:
    gram = to_host(rows @ rows.T)
    gram.flat[:: len(gram) + 1] += _SHRINKAGE * target.shape[0]
    return np.linalg.solve(gram, to_host(rows @ target)).astype(np.float64, copy=False)
