"""The component statistics, and the weight that each test gives them.

A component correlates some functions of x with some functions of y. Each test finds the
components' p-values from its own null distribution, and joins them by a rule of `combination`.

To add one, add an entry to `COMPONENTS`. Its functions take ranks scaled to [-1, 1]::

    Component("skewness", lambda u: [u**3], Transform.LINE, omnibus=0.3, screen=0.1)
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from math import log, pi
from typing import Literal, TypeAlias, TypeVar

from .arrays import FloatArray, Floats, namespace
from .bases.hats import mirrored_hats

Test: TypeAlias = Literal["omnibus", "screen", "conditional"]
# From a vector of ranks in [-1, 1], on any device, to the values of one function or a few.
RankFunctions: TypeAlias = Callable[[FloatArray], Sequence[FloatArray]]


class Transform(Enum):
    """The standard sets of functions of a variable.

    The omnibus test and the screen each have their own version of those that they use, suited to
    how they hold a column: see `omnibus.columns`, `omnibus.vectors` and `screening.contrasts`.
    The conditional test takes `LINE`, `TREND`, `PARABOLA` and `SMOOTH` of a column's residuals.
    """

    # Of one column
    LINE = auto()
    TREND = auto()  # the line, and functions that are close to it
    PARABOLA = auto()
    SMOOTH = auto()  # the first few members of an orthogonal basis
    CURVES = auto()  # many shapes that a mean may take, waves among them
    WAVELETS = auto()
    TAILS = auto()  # of the normal scores
    EDGES = auto()  # of the values, scaled by their range
    # Of a nominal column
    CATEGORIES = auto()  # all indicators together
    BEST_CATEGORY = auto()
    # Of the normal scores of several columns
    BEST_COLUMN = auto()
    WHITENED = auto()
    NORM = auto()  # the sum of their absolute values
    ABSOLUTE_VALUES = auto()
    PRODUCTS = auto()
    BEST_PRODUCT = auto()
    FEW_PRODUCTS = auto()  # `PRODUCTS`, if they are few enough to meet the other variable's
    KERNEL = auto()  # random Fourier features
    # Of a variable in strata. Only x has it, since one way round says all.
    LINE_BY_STRATUM = auto()
    # Of a variable and the confounders: the line times each of them
    LINE_BY_CONFOUNDER = auto()


AnyTransform: TypeAlias = Transform | RankFunctions


def _waves(u: FloatArray) -> list[FloatArray]:
    """Two to nine half waves, on a scale between the ranks and their logits."""
    xp = namespace(u)
    v = (u + xp.log((1.02 + u) / (1.02 - u)) / log(2.02 / 0.02)) / 2
    waves = [xp.ones_like(v), xp.cos(pi / 2 * (v + 1))]
    for _ in range(8):  # Chebyshev's recurrence for cos(kθ)
        waves.append(2 * waves[1] * waves[-1] - waves[-2])
    return waves[2:]


_OF_RANKS: dict[Transform, RankFunctions] = {
    Transform.LINE: lambda u: [u],
    Transform.TREND: lambda u: [u],
    Transform.PARABOLA: lambda u: [u * u],
    Transform.SMOOTH: lambda u: namespace(u).unstack(mirrored_hats(u, 1)),
    Transform.CURVES: _waves,
}
PRODUCTS_OF_TRENDS = (Transform.PRODUCTS, Transform.LINE_BY_CONFOUNDER)
# In the omnibus test these take the values as well as the ranks, so outliers move them.
OF_VALUES = (Transform.TREND, Transform.PARABOLA, Transform.EDGES)
OF_CATEGORIES = (Transform.CATEGORIES, Transform.BEST_CATEGORY)


def evaluate(transform: AnyTransform, ranks: FloatArray) -> FloatArray:
    """A row for each function, at a vector of ranks in [-1, 1]. They are not standardised."""
    functions = _OF_RANKS[transform] if isinstance(transform, Transform) else transform
    return namespace(ranks).stack(list(functions(ranks)))


@dataclass(frozen=True)
class Component:
    """A statistic of functions of x against functions of y, and its weight in each test.

    If `x` and `y` differ, it counts both ways round, with this weight each way. Weights are
    relative: a test divides them by the total of those that apply to the data. The `name` is
    only a label, by which nothing is looked up.
    """

    name: str
    x: AnyTransform
    y: AnyTransform
    omnibus: float = 0.0
    screen: float = 0.0
    conditional: float = 0.0

    def __post_init__(self) -> None:
        for transform in (self.x, self.y):
            of_ranks = callable(transform) or transform in _OF_RANKS
            if not of_ranks and not isinstance(transform, Transform):
                raise TypeError(f"{self.name}: {transform!r} is not a Transform or a function")
            if not of_ranks and (
                (self.conditional and transform not in PRODUCTS_OF_TRENDS)
                or (self.screen and transform not in OF_CATEGORIES)
            ):
                raise ValueError(f"{self.name}: only the omnibus test can compute {transform}")
            if self.omnibus and transform in OF_CATEGORIES:
                raise ValueError(f"{self.name}: only the screen can compute {transform}")

    @cached_property
    def both_ways(self) -> tuple["Component", ...]:
        return (self,) if self.x is self.y else (self, replace(self, x=self.y, y=self.x))


def _bend(u: FloatArray) -> list[FloatArray]:
    """Close to the square of the normal scores, but bounded."""
    return [-namespace(u).log1p(-0.98 * u * u)]


_T = Transform
# Among the entries that apply to a pair of columns, the plainest comes first.
COMPONENTS = (
    Component("trend", _T.TREND, _T.TREND, omnibus=1.0, screen=0.3, conditional=0.52),
    Component("curve", _T.CURVES, _T.LINE, omnibus=0.5, screen=0.2, conditional=0.085),
    Component("shape", _T.SMOOTH, _T.SMOOTH, omnibus=1.0, screen=0.3, conditional=0.015),
    Component("shared spread", _T.PARABOLA, _T.PARABOLA, omnibus=0.6, conditional=0.035),
    Component("bend", _bend, _T.LINE, conditional=0.03),
    Component("spread", _T.LINE, _T.PARABOLA, conditional=0.055),
    Component("bend in spread", _bend, _T.PARABOLA, conditional=0.01),
    Component("varying trend", _T.LINE_BY_CONFOUNDER, _T.LINE, conditional=0.03),
    Component("tails", _T.TAILS, _T.TAILS, omnibus=1.5),
    Component("edges", _T.EDGES, _T.EDGES, omnibus=1.5),
    Component("local", _T.WAVELETS, _T.WAVELETS, omnibus=0.6),
    # If a column is nominal. The omnibus test puts its indicators into the entries above instead.
    Component("crosstab", _T.CATEGORIES, _T.CATEGORIES, screen=0.5),
    Component("one cell", _T.BEST_CATEGORY, _T.BEST_CATEGORY, screen=0.5),
    Component("means", _T.CATEGORIES, _T.LINE, screen=0.6),
    Component("one mean", _T.BEST_CATEGORY, _T.LINE, screen=0.15),
    Component("spreads", _T.CATEGORIES, _T.PARABOLA, screen=0.15),
    Component("one shape", _T.BEST_CATEGORY, _T.SMOOTH, screen=0.1),
    # If a variable has several columns
    Component("one column", _T.BEST_COLUMN, _T.BEST_COLUMN, omnibus=0.5),
    Component("canonical correlations", _T.WHITENED, _T.WHITENED, omnibus=0.5),
    Component("norms", _T.NORM, _T.NORM, omnibus=1.0),
    Component("absolute values", _T.ABSOLUTE_VALUES, _T.ABSOLUTE_VALUES, omnibus=0.5),
    Component("norm", _T.NORM, _T.LINE, omnibus=0.5),
    Component("interactions", _T.PRODUCTS, _T.LINE, omnibus=0.5, conditional=0.1),
    Component("one interaction", _T.BEST_PRODUCT, _T.BEST_COLUMN, omnibus=0.25),
    Component("products", _T.FEW_PRODUCTS, _T.FEW_PRODUCTS, omnibus=1.0),
    Component("kernel", _T.KERNEL, _T.KERNEL, omnibus=1.0),
    # If there are strata
    Component("trends by stratum", _T.LINE_BY_STRATUM, _T.LINE, omnibus=1.5),
)
_TREND_DOUBLES_AT: dict[Test, int] = {"omnibus": 100, "screen": 50, "conditional": 100}
_Size = TypeVar("_Size", float, Floats)


def weighted_components(test: Test) -> Sequence[tuple[Component, float]]:
    """The components that a test uses, each way round, with their weights."""
    weighted = ((entry, getattr(entry, test)) for entry in COMPONENTS)
    return [(way, weight) for entry, weight in weighted if weight for way in entry.both_ways]


def trend_factor(test: Test, n: _Size) -> _Size:
    """What multiplies the trend's weight, since n rows can show little else if they are few."""
    return 1 + (_TREND_DOUBLES_AT[test] / n) ** 2


def rank_functions(test: Test) -> Sequence[RankFunctions]:
    """The transforms in a test's components that are not standard ones."""
    each = (component.x for component, _ in weighted_components(test))
    return list(dict.fromkeys(x for x in each if not isinstance(x, Transform)))
