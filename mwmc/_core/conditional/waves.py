"""Fine structure along one index, which is too fast for the regression's smooth terms.

Examples are a season in a long series, and a sawtooth along the fitted mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray, gather, namespace, to_device, to_host
from ..groups import Groups
from ..linalg import LEAST_VARIANCE, standardised
from ..regression.candidates import penalty
from ..regression.confounders import Confounders

# In fewer rows, chance alone can pass for waves that take most of the degrees of freedom.
_FEWEST_ROWS = 60


@dataclass(frozen=True)
class Waves:
    """The rows in the order of z's points, and in that of each numeric column.

    Rows that tie in an index keep the first order, and rows of one point take their mean. So the
    order in which they came plays no part.
    """

    ties: Groups
    by_point: IntArray
    by_column: IntArray
    needed: bool

    @classmethod
    def of(cls, z: Confounders) -> "Waves":
        xp = namespace(z.numeric)
        by_point = xp.argsort(z.ties.codes, stable=False)
        orders = xp.argsort(xp.take(z.numeric, by_point, axis=1), axis=1, stable=True)
        # A lone column is left to the mixed model, which also knows how far apart its values are.
        return cls(
            z.ties, by_point, gather(by_point, orders), needed=z.width > 1 and z.n >= _FEWEST_ROWS
        )

    def columns(self, trend: FloatArray) -> list[IntArray]:
        """The rows in the order of each column along which a standardised trend has waves."""
        if not (self.needed and self.by_column.shape[0]):
            return []
        spectra = namespace(trend).fft.rfft(gather(self._pooled(trend), self.by_column), axis=1)
        wavy = np.flatnonzero(_cutoffs(spectra, trend.shape[0]))
        return [self.by_column[j, :] for j in wavy.tolist()]

    def along(self, fitted: FloatArray) -> list[IntArray]:
        """The rows in the order of a fit."""
        if not self.needed:
            return []
        xp = namespace(fitted)
        index = xp.take(xp.round(standardised(fitted) * 2.0**24), self.by_point)
        return [xp.take(self.by_point, xp.argsort(index, stable=True))]

    def removed(self, rows: FloatArray, orders: Sequence[IntArray]) -> tuple[FloatArray, Floats]:
        """Standardised rows less their waves, and the share of its dimensions that each keeps."""
        xp, n = namespace(rows), rows.shape[1]
        kept = np.ones(rows.shape[0])
        for order in orders:
            spectra = xp.fft.rfft(xp.take(self._pooled(rows), order, axis=1), axis=1)
            if (cutoffs := _cutoffs(spectra, n)).any():
                low = to_device(1.0 * (np.arange(spectra.shape[1]) <= cutoffs[:, None]), rows)
                waves = xp.fft.irfft(spectra * low, n=n, axis=1)
                rows = rows - self._pooled(xp.take(waves, xp.argsort(order, stable=False), axis=1))
                kept *= 1 - np.minimum(2 * cutoffs, self.ties.count - 1) / n
        return rows, kept

    def _pooled(self, rows: FloatArray) -> FloatArray:
        ties = self.ties
        return rows if ties.count == rows.shape[-1] else ties.at_rows(ties.sums(rows) / ties.sizes)


def _cutoffs(spectra: FloatArray, n: int) -> Indices:
    """For each row's spectrum, how many of the lowest frequencies to remove.

    Generalised cross-validation (Craven and Wahba 1979) finds the number that predicts best. A test
    needs less bias than a prediction does, so it is doubled.
    """
    xp, lowest = namespace(spectra), spectra[:, : n // 5 + 1]
    explained = to_host(xp.cumulative_sum(xp.real(lowest * xp.conj(lowest)), axis=1)) * 2 / n**2
    counts = np.arange(explained.shape[1])
    errors = n * np.log(np.maximum(1 - explained, LEAST_VARIANCE) / (1 - 2 * counts / n) ** 2)
    errors[:, 1:] += penalty(2 * len(errors))
    return np.asarray(2 * errors.argmin(axis=1), dtype=np.int64)
