"""A sinusoid of unknown period in one column, too fast for the smooth basis: a season, say.

The periodogram of unevenly spaced values (Lomb 1976) is taken from sums over an even grid.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, IntArray, Mask, namespace, to_device, to_host
from ..linalg import LEAST_VARIANCE, Span, least_squares

# The grid reaches so many interquartile ranges from the median, and has at most so many cells.
_REACH, _MOST_CELLS = 3.0, 2048
_OVERSAMPLING, _CELLS_A_CYCLE = 4, 4


@dataclass(frozen=True)
class Periodogram:
    """For the numeric columns, `axes`, which `sorting` lays end to end in sorted order.

    Attributes
    ----------
    edges, lengths
        Where each cell of each column's grid ends in that order, and the length of each grid.
    searched
        1 at each frequency that is sought in each column.
    count
        How many separate frequencies those are in all.
    """

    axes: FloatArray
    sorting: IntArray
    edges: IntArray
    lengths: Floats
    searched: FloatArray
    count: float

    @classmethod
    def of(cls, axes: FloatArray, sorting: IntArray, wanted: Mask, slowest: float) -> "Periodogram":
        """For the `wanted` columns, and from `slowest` cycles over the grid."""
        xp, (d, n) = namespace(axes), axes.shape
        cells, ordered = (
            min(2 << n.bit_length(), _MOST_CELLS),
            xp.take_along_axis(axes, sorting, axis=1),
        )
        low, high = (
            to_host(ordered[:, 0]).clip(min=-_REACH),
            to_host(ordered[:, -1]).clip(max=_REACH),
        )
        grids = low[:, None] + np.outer(high - low, np.arange(cells + 1) / cells)
        # With the columns shifted apart, one search serves them all.
        shifts = 4 * _REACH * np.arange(d)[:, None]
        line = xp.reshape(
            xp.clip(ordered, -_REACH - 1, _REACH + 1) + to_device(shifts, axes), (-1,)
        )
        edges = xp.searchsorted(line, to_device((grids + shifts).ravel(), axes))
        cycles = np.arange(cells // _CELLS_A_CYCLE * _OVERSAMPLING) / _OVERSAMPLING
        searched = np.outer(wanted, cycles >= slowest)
        flat, count = xp.reshape(sorting, (-1,)), np.count_nonzero(searched) / _OVERSAMPLING
        return cls(axes, flat, edges, high - low, to_device(1.0 * searched, axes), count)

    def sinusoid(self, residuals: FloatArray, span: Span, least_gain: float) -> FloatArray | None:
        """The best one to add to `span`, if it lowers the deviance by so much."""
        xp, (d, width) = namespace(residuals), self.searched.shape
        running = xp.cumulative_sum(xp.take(residuals, self.sorting), include_initial=True)
        ends = xp.reshape(xp.take(running, self.edges), (d, -1))
        spectra = xp.fft.rfft(ends[:, 1:] - ends[:, :-1], n=width * _CELLS_A_CYCLE, axis=1)
        heights = xp.reshape(xp.abs(spectra[:, :width]) * self.searched, (-1,))
        best, n = int(xp.argmax(heights)), residuals.shape[0]
        explained = 2 * float(heights[best]) ** 2 / (n * float(residuals @ residuals))
        if -(n - span.rank) * np.log(max(1 - explained, LEAST_VARIANCE)) < least_gain:
            return None
        column, step = divmod(best, width)
        t = self.axes[column, :] / float(self.lengths[column])
        angles = t * (2 * np.pi * step / _OVERSAMPLING)
        waves = xp.stack([xp.cos(angles), xp.sin(angles)])
        # Their derivatives in the frequency correct it, as a step of Gauss and Newton's would.
        functions = xp.concat([waves, waves * xp.clip(t, -1.0, 1.0)])
        return to_device(least_squares(span.residuals(functions), residuals), t) @ functions
