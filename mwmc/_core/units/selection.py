"""Forward selection of the terms to adjust for, by generalised least squares.

`regression.adaptive` counts each row as independent evidence, and so would fit every cluster's own
level. Here the rows are first weighted so that they are uncorrelated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ..arrays import (
    FloatArray,
    Floats,
    Indices,
    IntArray,
    as_floats,
    dots,
    namespace,
    rows_at,
    to_device,
    to_host,
)
from ..groups import indicators
from ..linalg import (
    LEAST_VARIANCE,
    centred,
    mean_squares,
    moments,
    orthonormal,
    standardised,
    whitener,
)
from ..regression.basis import TIED_WITHIN, curves_of, smooth_basis
from ..regression.candidates import THRESHOLDS, penalty
from ..regression.confounders import MANY_LEVELS, Confounders

# A linear map of functions of the sample that makes the rows' errors uncorrelated.
Weighting: TypeAlias = Callable[[FloatArray], FloatArray]

# These limits bound the time: smooth functions of one column and of all, the factors of
# products, and the rounds of new steps and products.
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

    @classmethod
    def each(cls, rows: FloatArray) -> "Candidates":
        """With every row as a column of its own."""
        return cls(rows, np.arange(rows.shape[0]), np.ones(rows.shape[0], dtype=np.int64))

    def joined(self, other: "Candidates") -> "Candidates":
        return Candidates(
            namespace(self.rows).concat([self.rows, other.rows]),
            np.concatenate([self.columns, other.columns + self.columns[-1] + 1]),
            np.concatenate([self.orders, other.orders]),
        )

    def steps(self, residuals: FloatArray) -> FloatArray:
        """For each column, the step at which the running sum of some residuals stands out most."""
        xp, (lines, sorting, ordered, weights) = namespace(residuals), self._sorted
        taken = xp.take(residuals, xp.reshape(sorting, (-1,)), axis=1)
        running = xp.cumulative_sum(xp.reshape(taken, (-1, *sorting.shape)), axis=2)
        best = xp.argmax(xp.max(running[..., :-1] ** 2, axis=0) * weights, axis=1)
        return as_floats(lines > xp.take_along_axis(ordered, best[:, None], axis=1) + TIED_WITHIN)

    def products(self, residuals: FloatArray) -> FloatArray:
        """Each line or parabola, times the one with which it best matches some residuals."""
        factors, variances = self._factors
        matches = (to_host((residuals[:, None, :] * factors) @ factors.mT) ** 2).max(axis=0)
        return factors * rows_at(factors, (matches / variances).argmax(axis=1))

    @cached_property
    def _sorted(self) -> tuple[FloatArray, IntArray, FloatArray, FloatArray]:
        """The lines, their orders and sorted values, and 1 / the variance of each running sum."""
        lines = rows_at(self.rows, np.flatnonzero(self.orders == 1))
        xp, n = namespace(lines), lines.shape[1]
        sorting = xp.argsort(lines, axis=1, stable=False)
        ordered = xp.take_along_axis(lines, sorting, axis=1)
        weights = to_device(1 / (np.arange(1.0, n) * np.arange(n - 1, 0, -1)), lines)
        return lines, sorting, ordered, as_floats(xp.diff(ordered, axis=1) > TIED_WITHIN) * weights

    @cached_property
    def _factors(self) -> tuple[FloatArray, Floats]:
        """The factors, and each product's mean square. A factor does not meet its own column."""
        places = np.argsort(self.orders, kind="stable")
        places = places[: min(np.count_nonzero(self.orders <= 2), _MOST_FACTORS)]
        squares, columns = rows_at(self.rows, places) ** 2, self.columns[places]
        variances = moments(squares, squares) + LEAST_VARIANCE
        return rows_at(self.rows, places), np.where(columns == columns[:, None], np.inf, variances)

    def with_neighbours(self, place: int) -> Indices:
        """A term and, unless it is a line, the two on either side of it in its column's basis.

        What two fits both miss looks like dependence, so a curve is undersmoothed.
        """
        order = self.orders[place]
        near = np.abs(self.orders - order) <= (2 if order > 1 else 0)
        return np.flatnonzero((self.columns == self.columns[place]) & near)


def smooth_bases(scores: FloatArray, columns: int) -> list[FloatArray]:
    """The smooth basis of each row of robust scores, sized for so many `columns` in all."""
    size = min(int(4 * scores.shape[1] ** 0.25), _MOST_EACH, _MOST_IN_ALL // max(columns, 1))
    return list(namespace(scores).unstack(smooth_basis(scores, max(size, 3))))


def terms_of(z: Confounders, rows: slice, copies: int = 1) -> tuple[FloatArray, list[FloatArray]]:
    """In these rows, z's linear terms; and the bases of its columns and its few categories."""
    xp, factors = namespace(z.numeric), [standardised(indicators(codes[rows])) for codes in z.codes]
    bases = smooth_bases(z.numeric[:, rows], z.width * copies) if z.numeric.shape[0] else []
    linear = xp.concat([*(basis[:1, :] for basis in bases), *factors])
    narrow = [factor for factor in factors if factor.shape[0] <= MANY_LEVELS]
    return linear, bases + [row[None, :] for factor in narrow for row in xp.unstack(factor)]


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

    @cached_property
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
        return weighted - dots(weighted, self.basis) @ self.basis

    def fitted(self, targets: FloatArray) -> FloatArray:
        """On the targets' own scale."""
        terms = self.weigh(self.terms)
        inverse_root = whitener(moments(terms, terms))
        slopes = moments(self.weigh(targets), terms) @ inverse_root.T @ inverse_root
        return to_device(slopes, targets) @ self.terms

    def selected(self, targets: FloatArray, mains: Candidates | None, index: FloatArray) -> "Model":
        """With the terms that any of the targets needs.

        They are main effects, steps, products, and curves of the `index`, which is a first fit.
        Each pays for the number of candidates that it is the best of, as in `regression.adaptive`.
        """
        if mains is None:
            return self
        xp, weighted, model = namespace(targets), self.weigh(targets), self
        curves, count = Candidates.of([curves_of(index, _CURVES)]), mains.columns[-1] + 1.0
        for _ in range(_MOST_ROUNDS):
            before = model = model._forward(weighted, mains, mains.orders * count)
            # The first two targets guide the search, which keeps it quick.
            leading = self.weigh(unit_rows(model.rest(weighted[: min(targets.shape[0], 2), :])))
            steps, products = mains.steps(leading), mains.products(leading)
            rivals = np.repeat(
                [THRESHOLDS * count, products.shape[0] ** 2 / 2],
                [steps.shape[0], products.shape[0]],
            )
            offered = curves.joined(Candidates.each(xp.concat([steps, products])))
            model = model._forward(weighted, offered, np.append(curves.orders * count, rivals))
            if model is before:
                break
        return model

    def _forward(self, weighted: FloatArray, offered: Candidates, rivals: Floats) -> "Model":
        """Add the term that most lowers a target's deviance, while that exceeds its penalty."""
        xp, n = namespace(weighted), weighted.shape[1]
        rows, model, new = self.weigh(offered.rows), self, self.basis
        left, penalties = to_host(xp.vecdot(rows, rows)), penalty(rivals * weighted.shape[0])
        least = np.maximum(_LEAST_TOLERANCE * left, LEAST_VARIANCE * n)
        while (freedom := model.freedom) > self.dimensions / 2:
            shared = dots(rows, new)
            left -= to_host(xp.vecdot(shared, shared))
            residuals = unit_rows(model.rest(weighted))
            squares = np.where(left > least, n * left, np.inf)
            explained = to_host(dots(residuals, rows)) ** 2 / squares
            gains = -freedom * np.log1p(-np.minimum(explained, 1 - LEAST_VARIANCE))
            targets, gains = gains.argmax(axis=0), gains.max(axis=0)
            if not len(paying := np.flatnonzero(gains > penalties)):
                break
            # A gain counts less as far as White's (1980) variance exceeds the usual one, so that a
            # term cannot pay by fitting a few stray rows.
            products = unit_rows(model.rest(rows_at(rows, paying))) * rows_at(
                residuals, targets[paying]
            )
            inflation = np.maximum(to_host(mean_squares(centred(products))), 1)
            if (net := gains[paying] / inflation - penalties[paying]).max() <= 0:
                break
            places = offered.with_neighbours(paying[net.round(6).argmax()])
            places = places[(left > least)[places]]
            model, left[places] = model.extended(rows_at(offered.rows, places)), 0
            new = model.basis[-len(places) :, :]
        return model
