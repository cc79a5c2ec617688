"""What `conditional_rv_test` returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._core.rv.graph import Kernel
from ..._core.rv.search import Norm
from ..results import Result


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalRvResult(Result):
    """The outcome of `conditional_rv_test`.

    Its `statistic` is the coefficient of the standardised residuals of x and y on z, perhaps
    after an allowance for the products of z's columns.

    Attributes
    ----------
    coefficient
        What `conditional_rv` gives. It keeps whatever confounding the pairs alone do not remove.
    pvalue_interval
        A 95% interval for the p-value that unlimited resamples would give.
    null_distribution
        The statistics of the `n_resamples` resamples.
    n_pairs, radius
        How many pairs were used, and the distance in z that they lie within.
    n_resamples, norm, kernel, standardize, level
        The options.
    """

    coefficient: float
    pvalue_interval: tuple[float, float]
    null_distribution: NDArray[np.float64]
    n_pairs: int
    radius: float
    n_resamples: int
    norm: Norm
    kernel: Kernel
    standardize: bool
    level: int | None

    def __repr__(self) -> str:
        unit = " standard deviations" if self.standardize else ""
        mapping = "" if self.level is None else f", of wavelets to level {self.level}"
        lines = {
            "pairs": f"{self.n_pairs:,} within {self.radius:.3g}{unit} "
            f"({self.norm} norm, {self.kernel} kernel)",
            "coefficient": f"{self.coefficient:.4f} on a scale of 0 to 1{mapping}",
            "statistic": f"{self.statistic:.4f} after regression "
            f"(resamples average {self.null_distribution.mean():.4f})",
            "p-value": self._resampled_p(self.pvalue_interval, "sign flips"),
        }
        return self._report("Conditional RV test", lines)
