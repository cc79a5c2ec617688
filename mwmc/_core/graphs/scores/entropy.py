"""How far a sample is from normal, in units of log-likelihood."""

import numpy as np
from scipy.special import digamma, ndtri

from ...arrays import Floats
from .additive import TINY

# So many standard errors are put down to chance.
_CHANCE = 3.0


class Negentropy:
    """n times the amount by which the entropy is below that of a normal law of the same variance.

    The entropy is that of a histogram with about 2 ∛n bins. Its edges are quantiles at Chebyshev
    points, which crowd in the tails, and no bin fits within a tie. For normal values the estimate
    is about half of a chi-squared variable, so that they nearly always get 0.
    """

    def __init__(self, n: int, most_tied: int) -> None:
        marks = (1 - np.cos(np.linspace(0, np.pi, round(2 * n ** (1 / 3)) + 1))) / 2 * (n - 1)
        edges = [0]
        for mark in marks.round().astype(int).tolist():
            if edges[-1] + most_tied <= mark <= n - 1 - most_tied:
                edges.append(mark)
        self._edges = np.array([*edges, n - 1])
        self._counts = counts = np.diff(self._edges)
        # The logarithm of k uniform spacings falls short of that of their mean by log k - ψ(k).
        bias, error = counts @ (np.log(counts) - digamma(counts)), (len(counts) / 2) ** 0.5
        self._normal = self._entropy(ndtri((np.arange(n) + 0.5) / n)) - bias - _CHANCE * error

    def __call__(self, values: Floats) -> float:
        return max(float(self._normal - self._entropy(values)), 0.0)

    def _entropy(self, values: Floats) -> float:
        """Up to a constant, and at variance 1."""
        widths = np.diff(np.sort(values)[self._edges]) / values.std()
        return float(self._counts @ np.log(widths + TINY))
