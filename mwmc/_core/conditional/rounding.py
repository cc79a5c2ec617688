"""Rounding makes residuals, and any function of them, periodic in the fitted mean."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import FloatArray, namespace, to_device, to_host
from ..bases.scaling import robustly_standardised
from ..regression.adaptive import Regression

# Harmonics fall off fast. Each takes two degrees of freedom.
_MOST_HARMONICS = 6
# Gaps are multiples of a step if they are within this share of one, which allows for float32.
_ON_THE_GRID = 0.01
# Values are taken for rounded if fewer than this share of them are distinct.
_SOME_TIES = 0.8


@dataclass(frozen=True)
class Rounding:
    """Where each fitted value lies between two possible values, in steps from the lower one.

    `coarseness` is the mean step over the residuals' interquartile range. It is 0 unless the values
    are on a grid or often tied.
    """

    phases: FloatArray
    coarseness: float

    @classmethod
    def of(cls, mean: Regression) -> "Rounding":
        xp, n = namespace(mean.values), mean.values.shape[0]
        distinct = xp.sort(xp.unique_values(xp.round(mean.values * 2.0**30))) / 2.0**30
        if distinct.shape[0] < 3:
            return cls(mean.fitted, 0.0)
        gaps = to_host(xp.diff(distinct))
        multiples = gaps / gaps.min()
        if np.abs(multiples - multiples.round()).max() < _ON_THE_GRID:
            units = np.full(len(gaps), gaps.min())
        elif len(gaps) < _SOME_TIES * n:
            units = sliding_window_view(np.pad(gaps, 3, mode="edge"), 7).min(axis=1)
        else:
            return cls(mean.fitted, 0.0)
        # A gap of several units holds possible values that did not occur.
        places = xp.searchsorted(distinct[1:-1], mean.fitted)
        steps = xp.take(to_device(gaps / (gaps / units).round(), distinct), places)
        spread = robustly_standardised(mean.residuals)[1] or np.inf
        return cls(
            (mean.fitted - xp.take(distinct, places)) / steps, float(xp.mean(steps)) / spread
        )

    def harmonics(self, most: int) -> FloatArray:
        """Sines and cosines of the phase, which Sheppard's corrections neglect.

        There are none if the noise spans more than two steps, and so smooths the sawtooth away.
        """
        xp, count = (
            namespace(self.phases),
            min(most // 2, _MOST_HARMONICS) * (self.coarseness > 1 / 2),
        )
        angles = to_device(2 * np.pi * np.arange(1, count + 1), self.phases)[:, None] * self.phases
        return xp.concat([xp.cos(angles), xp.sin(angles)])
