"""What `wit` returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._core.bases.scaling import Scaling
from ..._core.bases.wavelets import Wavelet
from ..._inputs.columns import Column, DataValue
from ..regions import Extent
from ..results import Result


@dataclass(frozen=True)
class WaveletSpan:
    """One wavelet, by its level and its shift m, and its support in the data's units."""

    level: int
    shift: int
    low: DataValue
    high: DataValue


@dataclass(frozen=True)
class WaveletPair:
    """A wavelet of x, a wavelet of y, and their signed correlation."""

    x: WaveletSpan
    y: WaveletSpan
    correlation: float


@dataclass(frozen=True)
class Strongest:
    """A `WaveletPair` with the columns that it is of."""

    x: Extent
    y: Extent
    correlation: float


@dataclass(frozen=True, eq=False, repr=False)
class WitResult(Result):
    """The outcome of `wit`. Its `statistic` is the coefficient, in [0, 1].

    Attributes
    ----------
    pvalue_interval
        A 95% interval for the p-value that all permutations would give.
    null_distribution
        The coefficients of the `n_resamples` permuted samples.
    level_coefficients
        Entry (i, j) is the coefficient of level i of x with level j of y (Eq. 4).
    n_resamples, level, kappa, wavelet, scaling, regression
        The options. After a regression, supports are in the units of the residuals.
    """

    pvalue_interval: tuple[float, float]
    null_distribution: NDArray[np.float64]
    level_coefficients: NDArray[np.float64]
    n_resamples: int
    level: int
    kappa: float
    wavelet: Wavelet
    scaling: Scaling
    regression: str | None
    _preview: tuple[tuple[Column, ...], tuple[Column, ...]]
    _strongest: Strongest | None
    _shifts: tuple[int, int]

    @property
    def strongest(self) -> WaveletPair | None:
        """The pair of wavelets that attains the maximum; None if a variable is constant."""
        if (region := self._strongest) is None:
            return None
        x, y = (
            WaveletSpan(at.level, shift, at.column.restore(at.low), at.column.restore(at.high))
            for at, shift in zip((region.x, region.y), self._shifts, strict=True)
        )
        return WaveletPair(x, y, region.correlation)

    def __repr__(self) -> str:
        lines = {
            "wavelets": f"{self.wavelet}, to level {self.level}, {self.scaling} scaling"
            + (f", kappa {self.kappa:g}" if self.kappa else ""),
            "coefficient": f"{self.statistic:.4f} on a scale of 0 to 1 "
            f"(permuted samples average {self.null_distribution.mean():.4f})",
            "p-value": self._resampled_p(self.pvalue_interval),
        }
        if self.regression:
            lines["residuals of"] = f"{self.regression} regression"
        if at := self._strongest:
            places = (f"{side.words} (level {side.level})" for side in (at.x, at.y))
            lines["strongest at"] = ", ".join(places)
        return self._report("Wavelet independence test", lines)
