"""Signs that a variable's mean is too intricate for its fit, though none of them is proof.

A function with kinks or jumps across columns has a long tail of terms, each too weak to be picked.
Together they can bias the test by several standard errors while every check for lack of fit is
still inconclusive. So the weak signs are added up, and count only where z has shown curvature.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, namespace, to_host
from ..linalg import standardised, whitener
from ..regression.basis import ROUNDING, clipped, located
from ..regression.design import Design
from ..regression.mean import Mean
from ..regression.model import Model

# The weights were fitted on the "intricate" nulls of the benchmarks, for 100 to 5000 rows, as the
# least loss of power that brings their rates of rejection down.
# The sum of squares missed for each picked product or jump, and for each term of a pursuit.
_PER_JOINT, _PER_IMPOSED = 8.0, 0.8
# The bias, in standard errors, for each standard error of a sign.
_LEFTOVER, _SLICES, _GRID = 0.9, 1.3, 1.5
# What is put down to chance: this, plus 1 over the number of columns, since few hide little.
_CHANCE = 0.3
# The gain over a linear fit at which the signs count in full: about that of one picked term.
_CURVED = 6.0
# Residuals are drawn in to this many interquartile ranges, so that outliers hide no sign.
_BOUND = 2.5
# Uneven noise looks like strain too, so its weight is bounded.
_MOST_STRAIN = 4.0
# Terms that the model all but holds already say nothing of what it missed.
_LEAST_NOVELTY = 0.05


@dataclass(frozen=True)
class Intricacy:
    """What one fit in one region shows.

    Attributes
    ----------
    curvature
        From 0 if the fit is no better than a linear one, to 1 if it is clearly better.
    missed
        The sum of squares that it may have missed, in units of the residuals' variance. It is
        negative where the signs are weaker than chance often makes them.
    """

    curvature: float = 0.0
    missed: float = 0.0

    @classmethod
    def of(cls, mean: Mean, design: Design) -> "Intricacy":
        model, n = mean.model, mean.residuals.shape[0]
        curvature = min(model.gain(len(design.always)) / _CURVED, 1.0)
        if curvature <= 0 or len(model.terms) == len(design.always):
            return cls()
        residuals = standardised(clipped(located(mean.residuals, ROUNDING)[0], _BOUND))
        grid, *slices = (cells.resemblance(residuals)[1] for cells in design.cells)
        # The largest of several scores is about 1 by chance.
        signs = _GRID * grid + _SLICES * (max([1.0, *slices]) - 1)
        signs -= _CHANCE + 1 / max(len(slices), 1)
        signs += _LEFTOVER * leftover(residuals, model, design)
        imposed = len(model.terms) - model.picked - len(design.always)
        beyond_main = np.setdiff1d(model.terms, design.always) >= design.plan.n_main
        terms = _PER_JOINT * (np.count_nonzero(beyond_main) - imposed)
        terms += _PER_IMPOSED * imposed * _strain(residuals, model) if imposed else 0
        return cls(curvature, float(terms + signs * n**0.5))

    @classmethod
    def worst(cls, each: Sequence["Intricacy"]) -> "Intricacy":
        return max(each, key=lambda one: one.curvature * one.missed)

    def shared(self, other: "Intricacy") -> float:
        """The sum of products of the residuals, if both fits missed the same function."""
        return float((self.curvature * other.curvature) ** 0.5 * (self.missed + other.missed) / 2)


NONE = Intricacy()


def _strain(residuals: Array, model: Model) -> float:
    """In standard errors, how much larger the residuals are where a pursuit turns sharply.

    A misplaced jump leaves a few large errors, which neighbours and smooth terms hardly show.
    """
    xp, leverage = namespace(residuals), model.span.leverage
    sharpness = standardised(xp.tanh(located(leverage, ROUNDING)[0]))
    squares = standardised(residuals * residuals / xp.maximum(1 - leverage, 0.1))
    score = float(sharpness @ squares) / int(residuals.shape[0]) ** 0.5
    return float(min(max(score, 1), _MOST_STRAIN))


def leftover(residuals: Array, model: Model, design: Design) -> float:
    """How far the unpicked terms' squared t-statistics exceed 1 in all, in standard errors."""
    xp = namespace(residuals)
    n, fixed = residuals.shape[0], design.dictionary
    gram = model.dictionary.gram[model.terms]
    held = whitener(gram[:, model.terms]) @ gram[:, : len(fixed)]
    partial = fixed.gram - held.T @ held
    new = np.flatnonzero(partial.diagonal() > _LEAST_NOVELTY)
    novelty = partial.diagonal()[new]
    residuals = standardised(model.span.residuals(residuals))
    products = fixed.blocks[0] * residuals
    # A term's own products can raise its variance, so that uneven noise is not taken for misfit.
    variances = np.maximum(to_host(xp.vecdot(products, products)), n)[new] * novelty
    squares = to_host(fixed.blocks[0] @ residuals)[new] ** 2 / variances
    excess = np.sum(squares * (1 - len(model.terms) / n) - 1)
    overlap = float((1 / novelty) @ partial[new][:, new] ** 2 @ (1 / novelty))
    return float(excess / max(2 * overlap, 1) ** 0.5)
