"""Are these variables dependent, where, and still so given others?"""

from . import bounds, datasets
from ._conditional_rv import conditional_rv, u_covariance
from ._conditional_rv_pvalue import ConditionalRvResult, conditional_rv_test
from ._wit import WaveletPair, WaveletSpan, WitResult, coefficient, wit

__all__ = [
    "ConditionalRvResult",
    "WaveletPair",
    "WaveletSpan",
    "WitResult",
    "bounds",
    "coefficient",
    "conditional_rv",
    "conditional_rv_test",
    "datasets",
    "u_covariance",
    "wit",
]
