"""Are these variables dependent, where, and still so given others?"""

from . import bounds, datasets, integrations, plot, rbridge
from ._conditional_rv import conditional_rv, u_covariance
from ._conditional_rv_pvalue import ConditionalRvResult, conditional_rv_test
from ._discover import discover
from ._files import read_table
from ._graph import CausalGraph
from ._independence import independence_test
from ._independence_result import IndependenceResult
from ._power import PowerCurve, power
from ._screen import screen
from ._screen_table import ColumnsLeftOutWarning
from ._wit import WaveletPair, WaveletSpan, WitResult, coefficient, wit

__all__ = [
    "CausalGraph",
    "ColumnsLeftOutWarning",
    "ConditionalRvResult",
    "IndependenceResult",
    "PowerCurve",
    "WaveletPair",
    "WaveletSpan",
    "WitResult",
    "bounds",
    "coefficient",
    "conditional_rv",
    "conditional_rv_test",
    "datasets",
    "discover",
    "independence_test",
    "integrations",
    "plot",
    "power",
    "rbridge",
    "read_table",
    "screen",
    "u_covariance",
    "wit",
]
