"""The likelihood of a numeric node: y = f(parents) + s(parents) · noise, of any shape."""

from itertools import combinations
from math import log
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...bases.ranks import mid_ranks
from ...linalg import orthonormal
from ...regression.basis import smooth_basis
from ...regression.stepwise import stepwise
from .additive import EXACT, TINY, AdditiveSteps, Terms
from .entropy import Negentropy
from .grow_shrink import GrowShrink, Model, Nodes, members

# To bound the time, only so many of the strongest parents interact, and fewer by their curves.
_MOST_INTERACTING, _MOST_CURVED = 8, 3
# Absolute residuals count up to so many times their mean, lest outliers pass for a wide spread.
_LARGEST_SIZE = 5
_MISFIT_CURVES = 6


class Misfit(NamedTuple):
    """The log-likelihood that a model misses, and the standard error of that if it misses none."""

    estimate: float = 0.0
    error: float = 0.0


class _Fit(NamedTuple):
    """A fitted mean, with its gain if the noise is normal and of one spread.

    `curves` are the functions of the mean that the spread follows, and `spreads` looks for more.
    It is None if the fit is exact.
    """

    gain: float
    residuals: Floats
    curves: Floats
    spreads: GrowShrink | None


class LocationScale:
    """n times the mutual information of a standardised response and its parents, less penalties.

    The information is H(y) - H(noise) - E log s, where H is the entropy.
    """

    def __init__(self, terms: Terms, response: Floats, node: int, negentropy: Negentropy) -> None:
        self._terms, self._response, self._node = terms, response, node
        self._negentropy, self._own = negentropy, negentropy(response)
        self._means = GrowShrink(AdditiveSteps(terms, response[None], node))
        self._fits: dict[Model, _Fit] = {}
        self._gains: dict[tuple[Model, Model], tuple[float, Nodes]] = {}

    def best(self, allowed: Nodes) -> tuple[float, Nodes]:
        return self._gains[self._models(allowed)]

    def misfit(self, allowed: Nodes) -> Misfit:
        """What the best model leaves of n times the information: ½ (χ² - degrees).

        χ² sets polynomials of the noise's ranks against functions of the parents.
        """
        terms, parents = self._terms, members(self.best(allowed)[1])
        mean, spread = self._models(allowed)
        if not self._fits[mean].spreads:
            # Which column of a curved formula is fitted exactly is up to the basis, not the cause.
            return Misfit(0.0 if len(mean) == len(parents) else np.inf)
        if not parents:
            return Misfit()
        noise = self._shape(mean, spread)[2]
        own = smooth_basis(mid_ranks(noise) / terms.n - 0.5, _MISFIT_CURVES)
        rows = [terms.blocks[parent][:_MISFIT_CURVES] for parent in parents]
        basis = orthonormal(np.concatenate(rows))
        squares = (own @ basis.T) ** 2 / terms.n
        return Misfit(float(squares.sum() - squares.size) / 2, (squares.size / 2) ** 0.5)

    def _models(self, allowed: Nodes) -> tuple[Model, Model]:
        """Of the mean and the spread. A parent of the spread alone may be a factor of a product."""
        terms, first = self._terms, self._with_spread(self._means.best(allowed), allowed)
        if not first[1]:
            return first
        known, every = terms.parents(first[0]), self._gains[first][1]
        if every == known or every.bit_count() < 2:
            return first
        lines = np.searchsorted(terms.owners, members(every & ~known)).tolist()
        second = self._with_spread(tuple(sorted((*first[0], *lines))), allowed)
        return max(first, second, key=self._gains.__getitem__)

    def _with_spread(self, mean: Model, allowed: Nodes) -> tuple[Model, Model]:
        if mean not in self._fits:
            self._fits[mean] = self._fit(mean)
        spreads = self._fits[mean].spreads
        models = mean, spreads.best(allowed) if spreads else ()
        if models not in self._gains:
            self._gains[models] = self._gain(*models)
        return models

    def _fit(self, mean: Model) -> _Fit:
        terms, n = self._terms, self._terms.n
        rows, whitener = terms.rows.take(mean, axis=0), terms.whitener(mean)
        slopes = whitener.T @ whitener @ (rows @ self._response) / n
        residuals, size, penalty = self._with_interactions(mean, rows, whitener, slopes)
        left = float(residuals @ residuals) / n
        # An exact relation leaves what a slight error in each of its columns would. It then scores
        # the same whichever column is its child.
        exact = left <= EXACT
        left = EXACT * (1 + slopes @ slopes) if exact else left
        gain = (size - n) / 2 * log(left) - penalty - terms.penalty(mean) - self._own
        if exact:
            return _Fit(gain, residuals, np.empty((0, n)), None)
        sizes = _unit(_sizes(residuals))
        index = _unit(np.tanh(_unit(self._response - residuals) / 2))
        curves = np.stack([index, _unit(index**2 - (index**2 @ index / n) * index)])
        slopes = curves @ sizes / n
        followed = n * slopes**2 / 2 > terms.per_term
        rest = _unit(sizes - (slopes * followed) @ curves)[None]
        search = GrowShrink(AdditiveSteps(terms, rest, self._node))
        return _Fit(gain, residuals, curves[followed], search)

    def _gain(self, mean: Model, spread: Model) -> tuple[float, Nodes]:
        fit = self._fits[mean]
        if not fit.spreads:
            return fit.gain, self._terms.parents(mean)
        shape, model, _ = self._shape(mean, spread)
        return fit.gain + shape, self._terms.parents(model)

    def _shape(self, mean: Model, spread: Model) -> tuple[float, Model, Floats]:
        """The gain from the noise's shape and, if that pays, its spread; the terms; the noise."""
        terms, (_, residuals, curves, _) = self._terms, self._fits[mean]
        shape = self._negentropy(residuals)
        if spread or len(curves):
            scales = _scales(_sizes(residuals), np.concatenate([curves, terms.basis(spread)]))
            noise = residuals / scales
            varying = terms.n * log(residuals.std() / noise.std()) - np.log(scales).sum()
            varying += self._negentropy(noise) - terms.per_term * len(curves)
            varying -= terms.penalty(mean + spread) - terms.penalty(mean)
            if varying > shape:
                return varying, mean + spread, noise
        return shape, mean, residuals

    def _with_interactions(
        self, mean: Model, rows: Floats, whitener: Floats, slopes: Floats
    ) -> tuple[Floats, int, float]:
        """The residuals, the number of terms, and the penalty of those that are not additive.

        The candidates are powers of the additive fit, and products of two parents' first two
        functions or of their effects.
        """
        terms, y, n = self._terms, self._response, self._terms.n
        owners = terms.owners.take(mean)
        fitted, parents = slopes @ rows, np.unique(owners)
        residuals = y - fitted
        if len(parents) < 2 or residuals @ residuals <= EXACT * n:
            return residuals, len(mean), 0.0
        own = slopes * (owners == parents[:, None])
        strongest = np.argsort(-np.vecdot(own, own))[:_MOST_INTERACTING]
        effects = _unit(own[strongest[:_MOST_CURVED]] @ rows)
        lows = [terms.blocks[parent][:2] for parent in parents[strongest]]
        index = np.tanh(_unit(fitted) / 2)
        square = index * index
        pool = [square, square * index, square * square]
        for i, j in combinations(range(len(strongest)), 2):
            if j < _MOST_CURVED:
                pool += [*(a * b for a in lows[i] for b in lows[j]), effects[i] * effects[j]]
            else:
                pool.append(lows[i][0] * lows[j][0])
        both = np.array([*pool, residuals])
        means, known = both.mean(axis=1), whitener @ (rows @ both.T) / n
        gram = both @ both.T / n - np.outer(means, means)
        scales = (gram.diagonal() + TINY) ** -0.5
        gram = (gram - known.T @ known) * np.outer(scales, scales)
        cost = terms.per_term + log(len(pool)) / 2
        chosen = stepwise(gram.copy(), np.full(len(pool), 2 * cost), 0, n - len(mean))
        if len(chosen):
            weights = np.linalg.solve(gram[chosen][:, chosen], gram[chosen, -1])
            weights *= scales[chosen] / scales[-1]
            residuals -= weights @ both[chosen] - weights @ means[chosen]
            residuals += known[:, chosen] @ weights @ whitener @ rows
        return residuals, len(mean) + len(chosen), cost * len(chosen)


def _unit(rows: Floats) -> Floats:
    """Mean 0 and variance 1, or 0 for what is constant but for rounding."""
    rows = rows - rows.sum(axis=-1, keepdims=True) / rows.shape[-1]
    scaled: Floats = rows * (np.vecdot(rows, rows)[..., None] / rows.shape[-1] + TINY) ** -0.5
    return scaled


def _sizes(residuals: Floats) -> Floats:
    sizes = np.abs(residuals)
    bounded: Floats = np.minimum(sizes * (len(sizes) / sizes.sum()), _LARGEST_SIZE)
    return bounded


def _scales(sizes: Floats, rows: Floats) -> Floats:
    """Their regression on centred rows with a logarithmic link, by 3 steps of Fisher scoring."""
    n, scales = len(sizes), np.ones_like(sizes)
    inverse = np.linalg.inv(rows @ rows.T + TINY * n * np.eye(len(rows)))
    for _ in range(3):
        errors = np.minimum(sizes / scales, _LARGEST_SIZE) - 1
        scales *= np.exp(errors.sum() / n + (inverse @ (rows @ errors) @ rows).clip(-1, 1))
    return scales
