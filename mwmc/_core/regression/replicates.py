"""A test for lack of fit: do rows with one value of a numeric column share their residuals?

Numbers may be mere labels, as those of sites are. Their effects then follow no curve, and the
column must enter the regression as a factor.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import (
    FloatArray,
    Floats,
    Indices,
    IntArray,
    Mask,
    namespace,
    rows_at,
    to_device,
    to_host,
)
from ..linalg import standardised

# In standard errors. A needless factor costs only its degrees of freedom, so the test is lenient.
_THRESHOLD = 2.0
# A trend of so many standard errors is not that of labels, even if their rows are alike.
_TREND = 5.0


def repeating(gaps: FloatArray) -> Mask:
    """Whether a quarter of each column's rows repeat a value, from its `gaps` between values."""
    return 1 + to_host(namespace(gaps).sum(gaps, axis=1)) <= 0.75 * (gaps.shape[1] + 1)


def intraclass_terms(
    sums: FloatArray, squares: FloatArray, sizes: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Each group's sum of products of two different residuals over size - 1, and its variance.

    With s rows in a group, that variance is at most 2 squares² / (s (s - 1)).
    """
    xp = namespace(sums)
    weights = xp.minimum(sizes - 1, 1.0) / xp.maximum(sizes - 1, 1.0)
    return weights * (sums * sums - squares), 2 * weights * squares * squares / sizes


@dataclass(frozen=True)
class Replicates:
    """The runs of equal values in some `columns`, which `sorting` lays end to end in sorted order.

    Each run has its `edges` there, its size, and its column's place among `columns`.
    """

    columns: Indices
    sorting: IntArray
    edges: IntArray
    sizes: Floats
    owners: Indices

    @classmethod
    def of(cls, sorting: IntArray, gaps: FloatArray, fewest: int) -> "Replicates":
        """For the columns with more than `fewest` values that are `repeating`."""
        xp, n = namespace(gaps), sorting.shape[1]
        counts = 1 + to_host(xp.sum(gaps, axis=1))
        columns = np.flatnonzero((counts > fewest) & repeating(gaps))
        ends = np.pad(to_host(rows_at(gaps, columns)), ((0, 0), (0, 1)), constant_values=1)
        edges = np.append(0, np.flatnonzero(ends) + 1)
        order = xp.reshape(rows_at(sorting, columns), (-1,))
        return cls(columns, order, to_device(edges, gaps), 1.0 * np.diff(edges), edges[:-1] // n)

    def lacking_fit(
        self, values: FloatArray, residuals: FloatArray, freedom: int, passed: Sequence[int]
    ) -> int | None:
        """The column whose equal values share most of the residuals, if that is significant.

        The columns in `passed` are passed over, and so are those that would leave too few rows,
        or that are plainly measurements.
        """
        if not len(self.columns):
            return None
        xp = namespace(residuals)
        ordered = xp.take(residuals, self.sorting) / xp.max(xp.abs(residuals))  # for fourth powers
        bounded = xp.take(standardised(xp.tanh(values)), self.sorting)
        running = xp.cumulative_sum(
            xp.stack([ordered, ordered * ordered, bounded]), axis=1, include_initial=True
        )
        sums, squares, totals = np.diff(to_host(xp.take(running, self.edges, axis=1)))
        terms = intraclass_terms(sums, squares, self.sizes)
        shared, variances = (np.bincount(self.owners, to_host(each)) for each in terms)
        usable = freedom - np.bincount(self.owners) >= residuals.shape[0] / 5
        usable &= (variances > 0) & ~np.isin(self.columns, passed)
        usable &= ~self._are_measurements(totals, residuals.shape[0])
        scores = shared / np.sqrt(np.where(usable, variances, np.inf))
        # A factor that takes a larger share of the degrees of freedom must show more.
        scores *= np.sqrt(np.maximum(1 - np.bincount(self.owners) / freedom, 0))
        return int(self.columns[scores.argmax()]) if scores.max() > _THRESHOLD else None

    def _are_measurements(self, totals: Floats, n: int) -> Mask:
        """Whether over a quarter of the rows have a value of their own, and the variable has a
        trend in the column's ranks. As a factor, it would cost all of those rows.

        `totals` holds each run's sum of the standardised variable.
        """
        middles = (np.cumsum(self.sizes) - self.sizes / 2) % n / n - 1 / 2
        trends = np.bincount(self.owners, totals * middles) / np.sqrt(n / 12)
        alone = np.bincount(self.owners, self.sizes == 1)
        measured: Mask = (alone > n / 4) & (np.abs(trends) > _TREND)
        return measured
