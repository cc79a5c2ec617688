"""Rivals to a model from the fixed dictionary, one for each kind of shape that it holds badly."""

import numpy as np

from mwmc._core.arrays import Array, Floats, namespace, to_device, to_host
from mwmc._core.regression.cuts import jump_terms, sharpest_cuts
from mwmc._core.regression.design import Design
from mwmc._core.regression.model import Model, imposing, selected
from mwmc._core.regression.pursuit import Pursuit, Shape, bends, envelope
from mwmc._core.regression.span import Span, moments

# A difference of scores that chance seldom gives.
CLEAR_GAIN = 12.0
_ROUNDS_OF_CUTS = 8
# A cut is the best of n thresholds, so its terms are dear.
_CUT_COST = 20.0
_SMOOTH_ORDER = 6


def with_jumps(target: Array, model: Model, design: Design) -> Model:
    """The model after rounds of new thresholds, for as long as they clearly help."""
    xp = namespace(target)
    cuts = design.axes[:0, :]
    for _ in range(_ROUNDS_OF_CUTS):
        new = sharpest_cuts(model.residuals, design.axes)
        rows = jump_terms(new, cuts, design.axes)
        dictionary, _ = model.dictionary.extended(rows, np.full(rows.shape[0], _CUT_COST))
        rival = selected(target, dictionary, design.always)
        if rival.score > model.score - CLEAR_GAIN:
            break
        model, cuts = rival, xp.concat([cuts, new])
    return model


def directions(trend: Array, residuals: Array, axes: Array) -> Floats:
    """Weights on the axes: the slope of `trend`, then the residuals' directions of curvature.

    Those are the principal Hessian directions of Li (1992), strongest first. Each projection has
    variance 1.
    """
    variances, vectors = np.linalg.eigh(moments(axes, axes))
    white = vectors[:, variances > 1e-6] / np.sqrt(variances[variances > 1e-6])
    slope = moments(trend[None, :], axes) @ white
    curvatures, bent = np.linalg.eigh(white.T @ moments(axes * residuals, axes) @ white)
    found = np.vstack(
        [slope / (np.linalg.norm(slope) + 1e-9), bent.T[np.argsort(-abs(curvatures))]]
    )
    return np.asarray(found @ white.T, dtype=np.float64)


def oblique(target: Array, trend: Array, model: Model, additive: Model, design: Design) -> Model:
    """A sum of curves along several directions: a network with one hidden layer."""
    d, n = design.axes.shape
    count = min(3 if n < 2500 else 4, n // (6 * (d + 3)))
    found = 1.5 * directions(trend, additive.residuals, design.axes)[:count]
    start = np.array([[*weights, offset] for weights in found for offset in (-1.0, 1.0)])
    return _best(
        bends, _with_ones(design.axes)[None, ...], start, additive.span, target, model, design
    )


def extreme(target: Array, model: Model, design: Design) -> Model:
    """The largest or smallest of the columns, each with either sign, scale and offset."""
    xp = namespace(target)
    axes = xp.concat([design.axes, -design.axes])
    inputs = xp.stack([axes, xp.ones_like(axes)], axis=1)
    start = np.tile([3.0, 0.0], (axes.shape[0], 1))
    return _best(envelope, inputs, start, design.linear, target, model, design)


def linked(target: Array, trend: Array, model: Model, design: Design) -> Model:
    """A curve applied to a whole model, such as a product or a saturating sum of effects."""
    smooth = np.flatnonzero(design.dictionary.cost[: design.n_main] <= _SMOOTH_ORDER)
    inputs = model.dictionary.span(np.union1d(model.terms, smooth)).basis * target.shape[0] ** 0.5
    weights = moments((trend + target - model.residuals)[None, :], inputs)
    start = np.c_[weights / np.linalg.norm(weights), 0.0]
    return _best(bends, _with_ones(inputs)[None, ...], start, design.linear, target, model, design)


def _with_ones(rows: Array) -> Array:
    xp = namespace(rows)
    return xp.concat([rows, xp.ones_like(rows[:1, :])])


def _best(
    shape: Shape,
    inputs: Array,
    start: Floats,
    known: Span,
    target: Array,
    model: Model,
    design: Design,
) -> Model:
    """The better of `model` and the pursuit from `start`."""
    n = target.shape[0]
    if not 0 < start.size <= (n - len(design.always)) / 3:
        return model
    # Selection will still improve on the pursuit, so it may trail a little.
    rows = Pursuit(shape, inputs, known, target).terms(start, 1.15 * model.loss)
    if rows is None:
        return model
    rival = imposing(rows, target, model.dictionary, design.always)
    return rival if rival.score < model.score else model
