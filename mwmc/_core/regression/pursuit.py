"""Projection pursuit (Friedman and Stuetzle 1981): a curve g(w·z) along an oblique direction w.

Such a curve is spread too thinly over main effects and their products for any to be chosen. It may
be added to the fit, or multiply it, as the denominator of a ratio does.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_device, to_host
from ..linalg import LEAST_VARIANCE, Span, least_squares, mean_squares, moments, standardised
from .candidates import Terms, curves
from .design import Design

# Residuals grow with the fit if their squares correlate with its square by so many standard errors.
_GROWTH = 3.0
# g is a line, a parabola and five sigmoids t / √(1 + t²), at these values of t = w·z + w₀. As w
# grows they close in on one place, so that g can also be a jump.
_KNOTS = np.linspace(-2.25, 2.25, 5)[:, None]
_FIRST_LENGTH = 1.5
_MOST_STEPS = 8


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


def added_ridge(fit: FloatArray, residuals: FloatArray, span: Span, design: Design) -> list[Terms]:
    """The best curve to add to `span`, if it is promising, and more along its direction."""
    found = _pursued(fit, residuals, 1.0, span, design)
    return [found[0], curves(found[1], design, 2 * (design.whitened.shape[0] - 1))] if found else []


def multiplied_ridge(
    fit: FloatArray, residuals: FloatArray, span: Span, design: Design
) -> list[Terms]:
    """The best product of the fit and a curve, if the residuals grow with the fit."""
    parent = standardised(fit)
    sizes = standardised(namespace(fit).stack([parent, standardised(residuals)]) ** 2)
    if float(sizes[0, :] @ sizes[1, :]) < _GROWTH * fit.shape[0] ** 0.5:
        return []
    found = _pursued(parent * residuals, residuals, parent, span, design)
    return [found[0]] if found else []


def _pursued(
    guide: FloatArray, residuals: FloatArray, parent: FloatArray | float, span: Span, design: Design
) -> tuple[Terms, FloatArray] | None:
    """The term `parent` · g(w·z), and w·z.

    The search starts from the direction of the linear trend in `guide` or, if that is worse, from
    the principal Hessian direction of the `residuals` (Li 1992).
    """
    z, xp = design.whitened, namespace(guide)
    d, n = z.shape
    parameters, free = d + len(_KNOTS) + 3, n - span.rank
    if d < 2 or free < 3 * (parameters - 1):
        return None
    total, cost = float(mean_squares(residuals)), 2.0 * parameters  # Akaike's penalty

    def fitted(weights: Floats) -> _Ridge:
        length = float(np.linalg.norm(weights[:-1]))
        index = to_device(weights[:-1] / length, z) @ z
        t = length * index + to_device(weights[-1] - _KNOTS, z)
        scales = 1 / xp.sqrt(1 + t * t)
        functions = xp.concat([t * scales, (index * index)[None, :], index[None, :]])
        functions *= parent
        rows = span.residuals(functions)
        coefficients = to_device(least_squares(rows, residuals), z)
        left = residuals - coefficients @ rows
        loss = float(mean_squares(left)) + LEAST_VARIANCE * total
        return _Ridge(weights, index, scales, functions, rows, coefficients, left, loss)

    curvatures, axes = np.linalg.eigh(moments(z * (parent * residuals), z))
    starts = [w for w in (to_host(z @ guide), axes[:, np.abs(curvatures).argmax()]) if w.any()]
    ridges = (fitted(np.append(_FIRST_LENGTH * w / np.linalg.norm(w), 0)) for w in starts)
    best = min(ridges, key=lambda ridge: ridge.loss)
    for taken in range(_MOST_STEPS):
        # To be worth the time, it must earn 2/3 of its penalty at once, and all of it in a step.
        if free * log(total / best.loss) < cost * (1 if taken else 2 / 3):
            return None
        slope = parent * best.slope()
        jacobian = span.residuals(xp.concat([z * slope, slope[None, :]]))
        step = least_squares(xp.concat([jacobian, best.residualised]), best.residuals)[: d + 1]
        trial = fitted(best.weights + step)
        trial = trial if trial.loss < best.loss else fitted(best.weights + step / 3)
        gain = free * log(best.loss / trial.loss)
        best = trial if gain > 0 else best
        if gain < 2:
            break
    curve = Terms.of((best.coefficients @ best.functions)[None, :], np.array([cost]))
    return curve, best.index
