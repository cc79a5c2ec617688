"""Rivals to a model from the fixed dictionary, one for each kind of shape that it holds badly."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Floats, namespace
from ..linalg import moments, standardised
from .basis import picked
from .cuts import jump_terms, sharpest_cuts
from .design import Design
from .model import Model, additions, imposing, projected, score, selected
from .pairs import fine_products
from .pursuit import Pursuit, bends, curve, envelope
from .selection import NOVELTY, prune

# A difference of scores that chance seldom gives.
CLEAR_GAIN = 12.0
_ROUNDS_OF_CUTS = 8
# A cut is the best of n thresholds, so its terms are dear.
_CUT_COST = 20.0
# Squared t-statistics: of a cut that starts a round, and of a term that takes part in it.
_CUT_GAIN, _LEAST_GAIN = 16.0, 2.5
# Main effects up to this order may enter a link's argument without having been selected.
_SMOOTH_ORDER = 6
_ROWS_PER_WEIGHT = 3
# Bends start a little narrower than the spread of the data.
_STEEPNESS = 1.5
# From here on the network has a fourth direction.
_MANY_ROWS = 2500


def with_fine_products(target: Array, model: Model, design: Design) -> Model:
    """The model after up to two rounds of screening for fine interactions."""
    for _ in range(2):
        found = fine_products(standardised(model.residuals), design)
        if found is None:
            break
        model = selected(target, model.dictionary.extended(*found)[0], design.always)
    return model


def with_jumps(target: Array, model: Model, design: Design) -> Model:
    """The model after rounds of new thresholds, for as long as they clearly help."""
    xp = namespace(target)
    cuts, strictness = design.axes[:0, :], 1.0
    for _ in range(_ROUNDS_OF_CUTS):
        new, steps = sharpest_cuts(model.residuals, design.axes)
        rows = standardised(xp.concat([steps, jump_terms(new, cuts, design.axes)]))
        gains = _gains(rows, model)
        # A staircase shows as many middling steps, none of which need stand out.
        stairs = np.maximum(gains[: steps.shape[0]] - _CUT_GAIN / 2, 0).sum()
        if max(gains.max(), stairs) < _CUT_GAIN * strictness:
            break
        useful = np.flatnonzero(gains > _LEAST_GAIN)
        cost = np.full(len(useful), _CUT_COST)
        dictionary, added = model.dictionary.extended(picked(rows, useful), cost)
        # Smooth terms imitate jumps, and must make way for them: either all terms are chosen
        # afresh, or every likely step joins the model and the needless terms are dropped.
        likely = added[useful < steps.shape[0]]
        every = additions(target, dictionary, np.concatenate([model.terms, likely]))
        kept = prune(dictionary, target, every, design.always)
        rival = min(
            selected(target, dictionary, design.always),
            projected(target, dictionary, kept, len(design.always)),
            key=lambda each: each.score,
        )
        if rival.score > model.score - CLEAR_GAIN * strictness:
            break
        # Where there is one jump, more are likely.
        model, cuts, strictness = rival, xp.concat([cuts, new]), 0.25
    return model


def _gains(rows: Array, model: Model) -> Floats:
    """The squared t-statistic of each standardised row, if it alone joined the model."""
    n = rows.shape[1]
    novelty = 1 - n * np.sum(moments(rows, model.span.basis) ** 2, axis=1)
    shared = moments(rows, standardised(model.residuals[None, :]))[:, 0]
    return np.asarray(n * shared**2 / np.maximum(novelty, NOVELTY), dtype=np.float64)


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


def with_pursuits(
    trend: Array, target: Array, model: Model, additive: Model, design: Design
) -> Model:
    """The best of the model and several pursuits. `additive` is one of main effects alone."""
    n, lead, found = target.shape[0], 1.0, []
    for pursuit, start in (
        _extreme(target, design),
        *_oblique(trend, target, additive, design),
        _linked(trend, target, model, design),
    ):
        affordable = 0 < start.size <= (n - len(design.always)) / _ROWS_PER_WEIGHT
        if affordable and (fitted := pursuit.search(start, model.residuals, lead)):
            weights, share = fitted
            size = weights.size + pursuit.known.basis.shape[0]
            found.append((score(share, n, size, size), pursuit, weights))
            lead = min(lead, share)
    if not found:
        return model
    _, pursuit, weights = min(found, key=lambda each: each[0])
    rival = imposing(pursuit.terms(weights), target, model.dictionary, design.always)
    return rival if rival.score < model.score else model


def _extreme(target: Array, design: Design) -> tuple[Pursuit, Floats]:
    """The largest or smallest of the columns, each with either sign, a scale and an offset."""
    xp = namespace(target)
    axes = xp.concat([design.axes, -design.axes])
    inputs = xp.stack([axes, xp.ones_like(axes)], axis=1)
    return Pursuit(envelope, inputs, design.linear, target), np.tile([3.0, 0], (axes.shape[0], 1))


def _oblique(
    trend: Array, target: Array, additive: Model, design: Design
) -> Iterator[tuple[Pursuit, Floats]]:
    """A curve along one direction, then a sum of several: a network with one hidden layer."""
    d, n = design.axes.shape
    inputs = _with_ones(design.axes)
    found = _STEEPNESS * directions(trend, additive.residuals, design.axes)
    yield Pursuit(curve, inputs, design.linear, target), np.c_[found[:1], 0.0]
    count = min(3 + (n > _MANY_ROWS), n // (2 * _ROWS_PER_WEIGHT * (d + 3)))
    start = np.array([[*weights, offset] for weights in found[:count] for offset in (-1.0, 1.0)])
    yield Pursuit(bends, inputs, additive.span, target), start


def _linked(trend: Array, target: Array, model: Model, design: Design) -> tuple[Pursuit, Floats]:
    """A curve applied to a whole model, such as a product or a saturating sum of effects."""
    smooth = np.flatnonzero(design.dictionary.cost[: design.plan.n_main] <= _SMOOTH_ORDER)
    inputs = model.dictionary.span(np.union1d(model.terms, smooth)).basis * target.shape[0] ** 0.5
    weights = moments((trend + target - model.residuals)[None, :], inputs)
    start = np.c_[weights / np.linalg.norm(weights), 0.0]
    return Pursuit(bends, _with_ones(inputs), design.linear, target), start


def _with_ones(rows: Array) -> Array:
    xp = namespace(rows)
    return xp.concat([rows, xp.ones_like(rows[:1, :])])[None, ...]
