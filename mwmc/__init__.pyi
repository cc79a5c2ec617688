# The public names. __init__.py reads this file and imports each on first use.

from . import bounds as bounds
from . import datasets as datasets
from . import integrations as integrations
from . import plot as plot
from . import rbridge as rbridge
from ._api.check_graph.call import check_graph as check_graph
from ._api.graphs.call import discover as discover
from ._api.graphs.result import CausalGraph as CausalGraph
from ._api.independence.call import independence_test as independence_test
from ._api.independence.result import IndependenceResult as IndependenceResult
from ._api.power.call import power as power
from ._api.power.result import PowerCurve as PowerCurve
from ._api.rv.call import conditional_rv_test as conditional_rv_test
from ._api.rv.coefficients import conditional_rv as conditional_rv
from ._api.rv.coefficients import u_covariance as u_covariance
from ._api.rv.result import ConditionalRvResult as ConditionalRvResult
from ._api.screen.call import screen as screen
from ._api.screen.table import ColumnsLeftOutWarning as ColumnsLeftOutWarning
from ._api.select.call import select as select
from ._api.wit.call import coefficient as coefficient
from ._api.wit.call import wit as wit
from ._api.wit.result import WaveletPair as WaveletPair
from ._api.wit.result import WaveletSpan as WaveletSpan
from ._api.wit.result import WitResult as WitResult
from ._core.effects.intervals import Estimate as Estimate
from ._files import read_table as read_table
