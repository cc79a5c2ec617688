# The public names. __init__.py reads this file and imports each on first use.

from . import bounds as bounds
from . import datasets as datasets
from . import integrations as integrations
from . import plot as plot
from . import rbridge as rbridge
from ._conditional_rv import conditional_rv as conditional_rv
from ._conditional_rv import u_covariance as u_covariance
from ._conditional_rv_pvalue import ConditionalRvResult as ConditionalRvResult
from ._conditional_rv_pvalue import conditional_rv_test as conditional_rv_test
from ._discover import discover as discover
from ._files import read_table as read_table
from ._graph import CausalGraph as CausalGraph
from ._independence import independence_test as independence_test
from ._independence_result import IndependenceResult as IndependenceResult
from ._power import PowerCurve as PowerCurve
from ._power import power as power
from ._screen import screen as screen
from ._screen_table import ColumnsLeftOutWarning as ColumnsLeftOutWarning
from ._wit import WaveletPair as WaveletPair
from ._wit import WaveletSpan as WaveletSpan
from ._wit import WitResult as WitResult
from ._wit import coefficient as coefficient
from ._wit import wit as wit
