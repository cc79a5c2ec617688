"""The periods with which a series repeats, such as 7 days or 12 months."""

import numpy as np

from ..arrays import Floats, Indices
from ..nulls.large_deviations import log_chi2_tail

# A needless period costs only its degrees of freedom, so the test is lenient.
_LEVEL = 0.01
_FEWEST_CYCLES, _LONGEST, _MOST_PERIODS = 3, 400, 3


def periods(residuals: Floats, times: Indices) -> list[int]:
    """Those whose means explain significantly much of residuals that are nearly white.

    This is the chi-squared periodogram (Sokolove and Bushell 1978). The sum of squares between the
    p phases is p / n times the sum of the autocovariances at the multiples of p.
    """
    n, times, found = len(times), times - times[0], list[int]()
    candidates = np.arange(2, min(n // _FEWEST_CYCLES, _LONGEST) + 1)
    each = [np.arange(period, times[-1] + 1, period) for period in candidates]
    multiples, starts = np.concatenate(each), np.cumsum([0, *map(len, each[:-1])])
    line = np.zeros((len(residuals), times[-1] + 1))
    size = 1 << (2 * line.shape[1]).bit_length()
    residuals = residuals - residuals.mean(axis=1, keepdims=True)
    while len(found) < _MOST_PERIODS:
        line[:, times] = residuals
        covariances = np.fft.irfft(np.abs(np.fft.rfft(line, size)) ** 2)[:, : line.shape[1]]
        correlations = covariances / (covariances[:, :1] + 1e-12 * n)
        between = candidates * (1 + 2 * np.add.reduceat(correlations[:, multiples], starts, axis=1))
        logs = log_chi2_tail(between.max(axis=0), candidates.astype(np.float64) - 1)
        if logs.min() > np.log(_LEVEL / len(candidates) / len(residuals)):
            break
        found.append(period := int(candidates[logs.argmin()]))
        phases = times % period
        counts = np.maximum(np.bincount(phases), 1)
        residuals = residuals - np.array(
            [(np.bincount(phases, row) / counts)[phases] for row in residuals]
        )
    return found
