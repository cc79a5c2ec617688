"""Are these variables dependent, where, and still so given others?"""

from . import bounds, datasets
from ._wit import WaveletPair, WaveletSpan, WitResult, coefficient, wit

__all__ = [
    "WaveletPair",
    "WaveletSpan",
    "WitResult",
    "bounds",
    "coefficient",
    "datasets",
    "wit",
]
