"""Forward selection of the terms to adjust for, by generalised least squares.

`regression.adaptive` counts each row as independent evidence, and so would fit every cluster's own
level. Here the rows are first weighted so that they are uncorrelated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..arrays import FloatArray, Floats, Indices, as_floats, namespace, rows_at, to_device, to_host
from ..linalg import LEAST_VARIANCE, mean_squares, moments, orthonormal, whitener
from ..regression.basis import curves_of, smooth_basis
from ..regression.candidates import penalty

# A linear map of functions of the sample that makes the rows' errors uncorrelated.
Weighting: TypeAlias = Callable[[FloatArray], FloatArray]

# These limits bound the time: smooth functions of one column and of all, the factors of
# products, and the rounds of new products.
_MOST_EACH, _MOST_IN_ALL, _MOST_FACTORS, _MOST_ROUNDS = 22, 640, 64, 4
_CURVES = 8
# A term adds nothing reliable if the chosen ones explain all but this share of its variance.
_LEAST_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Candidates:
    """Functions of the sample, each with the number of its column and its order in that column."""

    rows: FloatArray
    columns: Indices
    orders: Indices

    @classmethod
    def of(cls, bases: Sequence[FloatArray]) -> "Candidates":
        """From each column's basis, smoothest first."""
        sizes = [basis.shape[0] for basis in bases]
        orders = np.concatenate([1 + np.arange(size) for size in sizes])
        rows = namespace(bases[0]).concat(bases)
        return cls(rows, np.repeat(np.arange(len(sizes)), sizes), orders)

    def with_neighbours(self, place: int) -> Indices:
        """A term, its column's smoother ones and the next two.

        What two fits both miss looks like dependence, so a curve is undersmoothed.
        """
        order = self.orders[place]
        near = self.orders <= (order + 2 if order > 1 else 1)
        return np.flatnonzero((self.columns == self.columns[place]) & near)


def smooth_bases(scores: FloatArray, columns: int) -> list[FloatArray]:
    """The smooth basis of each row of robust scores, sized for so many `columns` in all."""
    size = min(int(4 * scores.shape[1] ** 0.25), _MOST_EACH, _MOST_IN_ALL // max(columns, 1))
    return list(namespace(scores).unstack(smooth_basis(scores, max(size, 3))))


def unit_rows(rows: FloatArray) -> FloatArray:
    """Rows of about unit size with a mean square of 1, or 0 if they are rounding error."""
    squares = mean_squares(rows)
    return (
        rows * (as_floats(squares > LEAST_VARIANCE) / (squares + LEAST_VARIANCE) ** 0.5)[..., None]
    )


@dataclass(frozen=True)
class Model:
    """Least squares on some `terms`, after `weigh`, which leaves so many `dimensions`.

    The `basis` spans the weighted terms, in orthogonal rows of norm 1 or 0.
    """

    terms: FloatArray
    weigh: Weighting
    dimensions: int
    basis: FloatArray

    @classmethod
    def of(cls, terms: FloatArray, weigh: Weighting, dimensions: int) -> "Model":
        return cls(terms[:0, :], weigh, dimensions, terms[:0, :]).extended(terms)

    @property
    def freedom(self) -> int:
        return self.dimensions - round(float(namespace(self.basis).sum(self.basis * self.basis)))

    def extended(self, terms: FloatArray) -> "Model":
        xp = namespace(terms)
        new = orthonormal(self.rest(unit_rows(self.weigh(terms)))) / terms.shape[1] ** 0.5
        return replace(
            self, terms=xp.concat([self.terms, terms]), basis=xp.concat([self.basis, new])
        )

    def rest(self, weighted: FloatArray) -> FloatArray:
        """The residuals of functions that are already weighted."""
        return weighted - (weighted @ self.basis.mT) @ self.basis

    def fitted(self, targets: FloatArray) -> FloatArray:
        """On the targets' own scale."""
        terms = self.weigh(self.terms)
        inverse_root = whitener(moments(terms, terms))
        slopes = moments(self.weigh(targets), terms) @ inverse_root.T @ inverse_root
        return to_device(slopes, targets) @ self.terms

    def selected(self, targets: FloatArray, mains: Candidates | None, index: FloatArray) -> "Model":
        """With the terms that any of the targets needs.

        They are main effects, their products, and curves of the `index`, which is a first fit.
        """
        if mains is None:
            return self
        xp, weighted = namespace(targets), self.weigh(targets)
        offered = Candidates.of([curves_of(index, _CURVES)])
        offered = Candidates(
            xp.concat([mains.rows, offered.rows]),
            np.concatenate([mains.columns, offered.columns - 1]),
            np.concatenate([mains.orders, offered.orders]),
        )
        searched = offered.orders * (mains.columns[-1] + 1.0) * targets.shape[0]
        model = self._forward(weighted, offered, penalty(searched))
        factors = np.argsort(mains.orders, kind="stable")[
            : min(np.sum(mains.orders <= 2), _MOST_FACTORS)
        ]
        for _ in range(_MOST_ROUNDS if mains.columns[-1] else 0):
            products = model._products(weighted, rows_at(mains.rows, factors), mains.rows)
            searched = np.full(len(products.orders), len(factors) ** 2 / 2 * targets.shape[0])
            before, model = model, model._forward(weighted, products, penalty(searched))
            if model is before:
                break
            model = model._forward(
                weighted, offered, penalty(1.0 * offered.orders * (mains.columns[-1] + 1))
            )
        return model

    def _products(self, weighted: FloatArray, factors: FloatArray, mains: FloatArray) -> Candidates:
        """Each factor times the one with which it best matches a target's residuals."""

        residuals = self.weigh(unit_rows(self.rest(weighted)))
        leading = residuals[: min(residuals.shape[0], 2), :]
        matches = to_host((leading[:, None, :] * factors) @ factors.mT) ** 2
        matches = matches.max(axis=0) / (
            moments(factors * factors, factors * factors) + LEAST_VARIANCE
        )
        np.fill_diagonal(matches, 0)
        rows = factors * rows_at(factors, matches.argmax(axis=1))
        return Candidates(rows, np.arange(len(matches)), np.ones(len(matches), dtype=np.int64))

    def _forward(self, weighted: FloatArray, offered: Candidates, penalties: Floats) -> "Model":
        """Add the term that most lowers a target's deviance, while that exceeds its penalty."""
        xp, n = namespace(weighted), weighted.shape[1]
        rows, model, counted = unit_rows(self.weigh(offered.rows)), self, 0
        left = to_host(xp.vecdot(rows, rows))
        while (freedom := model.freedom) > self.dimensions / 2:
            shared = (
                rows @ model.basis[counted:, :].mT
                if counted < model.basis.shape[0]
                else rows[:, :0]
            )
            left, counted = left - to_host(xp.vecdot(shared, shared)), model.basis.shape[0]
            residuals = unit_rows(model.rest(weighted))
            explained = to_host(xp.max((rows @ residuals.mT) ** 2, axis=1)) / n
            explained /= np.where(left > _LEAST_TOLERANCE * n, left, np.inf)
            gains = -freedom * np.log1p(-np.minimum(explained, 1 - LEAST_VARIANCE)) - penalties
            if gains.max() <= 0:
                break
            places = offered.with_neighbours(int(gains.round(6).argmax()))
            places = places[left[places] > _LEAST_TOLERANCE * n]
            model, left[places] = model.extended(rows_at(offered.rows, places)), 0
        return model
