"""Functions of z with fitted inner weights, for shapes that a fixed dictionary holds badly.

Each is a linear combination of the outputs of a `Shape` of projections of z. The weights are
fitted by Levenberg-Marquardt, with the outer coefficients solved exactly at every step.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Array, Floats, namespace, to_device, to_host
from ..linalg import Span, mean_squares, moments, standardised

# From projections to outputs, and a map from the outputs' coefficients to the fit's slope along
# each projection.
Shape: TypeAlias = Callable[[Array], tuple[Array, Callable[[Array], Array]]]

_STEPS = 14
# On many rows the weights are found on a sample, and then polished on all.
_SAMPLE = 2000
_POLISHING_STEPS = 2
_RETRIES = 4
_DAMPING = 0.03
# Selection will still improve on a pursuit, so it may trail its rival by this factor.
_TRAILING = 1.15
# Keeps the outer coefficients from growing without bound to cancel each other.
_SHRINKAGE = 1e-6


def bends(projections: Array) -> tuple[Array, Callable[[Array], Array]]:
    """A sigmoid and a hyperbola of each projection: a jump and a kink, as its weights grow."""
    xp = namespace(projections)
    count = projections.shape[0]
    squares = 1 + projections * projections
    hyperbolas = xp.sqrt(squares)
    sigmoids = projections / hyperbolas

    def slopes(outer: Array) -> Array:
        steep: Array = outer[:count, None] / (squares * hyperbolas)
        steep += outer[count:, None] * sigmoids
        return steep

    return xp.concat([sigmoids, hyperbolas]), slopes


def curve(projection: Array) -> tuple[Array, Callable[[Array], Array]]:
    """Bends at three places along a single projection."""
    outputs, slopes = bends(projection + to_device([[-2.0], [0.0], [2.0]], projection))
    return outputs, lambda outer: namespace(outer).sum(slopes(outer), axis=0, keepdims=True)


def envelope(projections: Array) -> tuple[Array, Callable[[Array], Array]]:
    """The soft maximum of the projections."""
    xp = namespace(projections)
    top = xp.max(projections, axis=0)
    powers = xp.exp(xp.maximum(projections - top, -50.0))
    total = xp.sum(powers, axis=0)
    return (top + xp.log(total))[None, :], lambda outer: powers * (outer[0] / total)


@dataclass(frozen=True)
class _Trial:
    weights: Floats
    outputs: Array
    slopes: Callable[[Array], Array]
    outer: Array
    loss: float


@dataclass(frozen=True)
class Pursuit:
    """The problem of fitting `target` by a shape plus any function in `known`.

    `inputs` is (projections or 1, weights, rows): what each projection combines.
    """

    shape: Shape
    inputs: Array
    known: Span
    target: Array

    def search(self, start: Floats, rival: Array, lead: float) -> tuple[Floats, float] | None:
        """The best weights near `start`, and their loss as a share of the residuals' of `rival`.

        None if that share is not heading for `lead`.
        """
        xp = namespace(rival)
        problem = self
        if self._is_long():
            # A hash of the values, so that the order of the rows does not matter.
            rows = xp.nonzero(1e4 * xp.abs(self.target) % 1 < _SAMPLE / rival.shape[0])[0]
            if rows.shape[0] > _SAMPLE / 2:
                problem, rival = self._on(rows), xp.take(rival, rows)
        loss = float(mean_squares(rival))
        best = problem._descend(start, _TRAILING * lead * loss)
        return None if best is None else (best.weights, max(best.loss, 0) / loss)

    def terms(self, weights: Floats) -> Array:
        """The outputs at the weights that were found, and the fit's derivatives in them."""
        best, damping = self._trial(weights), _DAMPING
        for _ in range(_POLISHING_STEPS * self._is_long()):
            best, damping = self._improve(best, damping)
        return standardised(self._linearised(best))

    def _is_long(self) -> bool:
        return bool(self.target.shape[0] > 2 * _SAMPLE)

    def _on(self, rows: Array) -> "Pursuit":
        xp = namespace(rows)
        known = Span.of(standardised(xp.take(self.known.basis, rows, axis=1)))
        inputs = xp.take(self.inputs, rows, axis=2)
        return Pursuit(self.shape, inputs, known, xp.take(self.target, rows))

    def _descend(self, start: Floats, goal: float) -> _Trial | None:
        n = self.target.shape[0]
        best, damping = self._trial(start), _DAMPING
        for step in range(_STEPS):
            improved, damping = self._improve(best, damping)
            gain, best = best.loss - improved.loss, improved
            if step > 0 and best.loss - goal > gain * (_STEPS - step):
                return None
            if n * gain <= best.loss:
                break
        return best if best.loss < goal else None

    def _improve(self, best: _Trial, damping: float) -> tuple[_Trial, float]:
        gram = self._gram(self._linearised(best))
        weights, size = best.weights, best.weights.size
        # A step is measured against the weights it changes, so sharp shapes keep sharpening.
        stiffness = np.repeat(best.loss / (1 + np.vecdot(weights, weights)), weights.shape[1])
        for _ in range(_RETRIES):
            penalty = np.full(len(gram) - 1, _SHRINKAGE)
            penalty[:size] = damping * stiffness + _SHRINKAGE**2
            step = np.linalg.solve(gram[:-1, :-1] + np.diag(penalty), gram[:-1, -1])
            trial = self._trial(weights + step[:size].reshape(weights.shape))
            if trial.loss < best.loss:
                return trial, damping / 4
            damping *= 8
        return best, damping

    def _trial(self, weights: Floats) -> _Trial:
        projections = to_device(weights[:, None, :], self.inputs) @ self.inputs
        outputs, slopes = self.shape(projections[:, 0, :])
        gram = self._gram(outputs)
        outer = np.linalg.solve(gram[:-1, :-1] + _SHRINKAGE * np.eye(len(gram) - 1), gram[:-1, -1])
        return _Trial(weights, outputs, slopes, outer, float(gram[-1, -1] - outer @ gram[:-1, -1]))

    def _linearised(self, trial: _Trial) -> Array:
        xp = namespace(self.inputs)
        derivatives = trial.slopes(to_device(trial.outer, self.inputs))[:, None, :] * self.inputs
        return xp.concat([xp.reshape(derivatives, (-1, self.target.shape[0])), trial.outputs])

    def _gram(self, rows: Array) -> Floats:
        """The Gram matrix of `rows` and the target, once `known` is removed from them."""
        xp = namespace(rows)
        n = rows.shape[1]
        rows = xp.concat([rows, self.target[None, :]])
        mean = to_host(xp.sum(rows, axis=1)) / n
        along = moments(rows, self.known.basis)
        gram: Floats = moments(rows, rows) - n * (along @ along.T) - mean[:, None] * mean
        return gram
