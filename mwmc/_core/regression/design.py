"""The functions of z from which every adaptive regression on one box starts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import (
    FloatArray,
    Floats,
    Indices,
    IntArray,
    as_floats,
    namespace,
    rows_at,
    to_host,
)
from ..bases.scaling import OUTLIER_DISTANCE
from ..groups import Groups, indicators
from ..linalg import Span, mean_squares, moments, principal_components, standardised
from .basis import TIED_WITHIN, smooth_basis
from .confounders import MANY_LEVELS, Confounders
from .periodogram import Periodogram
from .replicates import Replicates, repeating

# Smooth functions of one column, and of all columns together. These limits bound the time.
_MOST_EACH, _MOST_IN_ALL = 22, 320
_FINEST_FACTOR, _MOST_FACTORS = 10, 100
# A factor with more levels than this is swept out by its means, and is then the last one.
_MOST_INDICATORS = 500
# From so many rows, the passes over them take most of a regression's time.
_LONG = 4096


@dataclass(frozen=True)
class Design:
    """Functions of z, as rows.

    Attributes
    ----------
    width
        The number of columns in z.
    linear
        The span of the numeric columns and of every category. All models contain it.
    mains, columns, orders
        The main effects: each numeric column's smooth basis, then the indicators of categories.
        Each has the number of its column, and its place in that column's basis (1 for these).
    whitened
        The numeric columns' principal components.
    axes, sorting, gaps
        The numeric columns; the order that sorts each; and 1 between unequal sorted values.
    replicates
        The equal values in those columns that have too many for the smooth basis to span.
    periodogram
        Of the columns that seldom repeat a value, above the frequencies of the smooth basis.
    factors
        The numeric columns that `linear` also holds as factors.
    """

    width: int
    linear: Span
    mains: FloatArray
    columns: Indices
    orders: Indices
    whitened: FloatArray
    axes: FloatArray
    sorting: IntArray
    gaps: FloatArray
    replicates: Replicates
    periodogram: Periodogram
    factors: tuple[int, ...] = ()

    @classmethod
    def of(cls, z: Confounders) -> "Design":
        xp, (d, n) = namespace(z.numeric), z.numeric.shape
        # A series estimator's bias must vanish faster than n^(-1/4) for a valid test.
        size = max(3, min(int(4 * n**0.25), _MOST_EACH, _MOST_IN_ALL // max(d, 1)))
        smooth = xp.reshape(smooth_basis(z.numeric, size), (d * size, n))
        present = np.flatnonzero(to_host(mean_squares(smooth)) > 0.5)  # ties make some rows 0
        columns, orders = np.divmod(present, size)
        slopes = rows_at(smooth, present[orders == 0])
        factors = [indicators(codes) for codes in z.codes]
        narrow = [rows for rows in factors if rows.shape[0] <= MANY_LEVELS]
        owners = np.repeat(np.arange(len(narrow)), [rows.shape[0] for rows in narrow])
        # The basis draws outliers in, but a linear effect reaches them too.
        outlying = np.flatnonzero(to_host(xp.max(xp.abs(z.numeric), axis=1)) > OUTLIER_DISTANCE)
        linear = xp.concat([slopes, rows_at(z.numeric, outlying), *factors])
        sorting = xp.argsort(z.numeric, axis=1, stable=False)
        ordered = xp.take_along_axis(z.numeric, sorting, axis=1)
        gaps = as_floats(xp.diff(ordered, axis=1) > TIED_WITHIN)
        return cls(
            width=z.width,
            linear=Span.of(standardised(linear)),
            mains=xp.concat([rows_at(smooth, present), *narrow]),
            columns=np.concatenate([columns, d + owners]),
            orders=np.concatenate([orders + 1, np.ones_like(owners)]),
            whitened=principal_components(slopes) if d > 1 else slopes,
            axes=z.numeric,
            sorting=sorting,
            gaps=gaps,
            replicates=Replicates.of(sorting, gaps, size),
            periodogram=Periodogram.of(z.numeric, sorting, ~repeating(gaps), size / 2),
        )

    @cached_property
    def interacting(self) -> Indices:
        """The main effects that may be multiplied with the others, coarse to fine."""
        coarse = np.flatnonzero(self.orders <= _FINEST_FACTOR)
        return coarse[np.argsort(self.orders[coarse], kind="stable")[:_MOST_FACTORS]]

    @cached_property
    def product_variances(self) -> Floats:
        """`variances_of_products` for those, which every round of every regression needs."""
        return self.variances_of_products(rows_at(self.screened, self.interacting))

    def variances_of_products(self, rows: FloatArray) -> Floats:
        """Of each of these `screened` rows with each main effect."""
        return moments(rows * rows, self._squares) - moments(rows, self.screened) ** 2

    @property
    def long(self) -> bool:
        return self.mains.shape[1] >= _LONG

    def roughly(self, rows: FloatArray) -> FloatArray:
        """In the precision that a shortlist needs."""
        xp = namespace(rows)
        return xp.astype(rows, xp.float32) if self.long else rows

    @cached_property
    def screened(self) -> FloatArray:
        return self.roughly(self.mains)

    @cached_property
    def gram(self) -> Floats:
        """The mean products of the main effects, less their parts in the linear span."""
        return self.linear.residual_moments(self.mains)

    @cached_property
    def _squares(self) -> FloatArray:
        return self.screened * self.screened

    def with_factor(self, column: int) -> "Design":
        """With an indicator for each value of a numeric column in the linear span."""
        xp = namespace(self.axes)
        values = Groups.of([xp.round(self.axes[column, :] / TIED_WITHIN)])
        if values.count <= _MOST_INDICATORS:
            linear = self.linear.extended(standardised(indicators(values.codes)))
        else:
            linear = Span(self.mains[:0, :], values).extended(standardised(self.linear.basis))
        return replace(self, linear=linear, factors=(*self.factors, column))
