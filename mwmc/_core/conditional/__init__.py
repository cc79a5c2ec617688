"""The conditional independence test: `prepare` z, `fit` each variable on it, `compare` two fits."""

from .evidence import Evidence, compare
from .variables import Fit, fit
from ..regression.confounders import Confounders, prepare

__all__ = ["Confounders", "Evidence", "Fit", "compare", "fit", "prepare"]
