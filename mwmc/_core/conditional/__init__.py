"""The conditional independence test: `prepare` z, `fit` each variable on it, `compare` two fits."""

from mwmc._core.conditional.evidence import Evidence, compare
from mwmc._core.conditional.variables import Fit, fit
from mwmc._core.regression.confounders import Confounders, prepare

__all__ = ["Confounders", "Evidence", "Fit", "compare", "fit", "prepare"]
