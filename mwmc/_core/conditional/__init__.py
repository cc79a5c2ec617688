"""The conditional independence test: `prepare` z, `fit` each variable on it, `compare` two fits."""

from ..regression.confounders import Confounders, prepare
from .evidence import Evidence, compare
from .variables import Fit, fit

__all__ = ["Confounders", "Evidence", "Fit", "compare", "fit", "prepare"]
