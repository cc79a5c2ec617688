"""A variable of any type as the columns that are regressed, and its features' places."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from math import comb

import numpy as np
from scipy.special import ndtri

from ..arrays import FloatArray, Floats, IntArray, as_floats, gather, namespace, to_device
from ..bases.ranks import rank_bins
from ..bases.scaling import robustly_standardised
from ..components import PRODUCTS_OF_TRENDS, AnyTransform, Transform, evaluate, weighted_components
from ..regression.confounders import Confounders

# A factor's categories are dealt, in order of frequency, into this many groups at most; or into
# more, if each has so many rows, and all their indicators have no more than so many values.
_MOST_CATEGORIES, _ROWS_A_GROUP, _MOST_INDICATED = 64, 5, 2**21
# A variable with more columns than this has only trends, spreads and shapes.
_MOST_DETAILED = 8
# The most features that are products: of a column's trends with z, or of columns' trends.
_MOST_PRODUCTS = 32
# A value that takes this share of the rows makes a column's residuals a sharp function of z.
_COMMON = 0.3
# These are functions of a column's residuals. Other transforms are functions of its ranks.
_OF_RESIDUALS = (Transform.TREND, Transform.LINE, Transform.PARABOLA, Transform.SMOOTH)


@dataclass(frozen=True)
class Numeric:
    """A column of three or more numbers.

    Attributes
    ----------
    values, normal_scores, ranks
        Robustly standardised; as normal quantiles; and as ranks on [-1, 1].
    tied
        Whether one value is very common, as 0 is among amounts.
    transforms
        The functions of its ranks that are features.
    varying
        Whether its trend times each modifier is a feature too.
    """

    values: FloatArray
    normal_scores: FloatArray
    ranks: FloatArray
    tied: bool
    transforms: tuple[AnyTransform, ...]
    varying: bool


@dataclass(frozen=True)
class Indicator:
    """One category of a column."""

    codes: FloatArray
    code: int
    varying: bool

    def at(self, rows: IntArray) -> FloatArray:
        return as_floats(namespace(rows).take(self.codes, rows) == self.code)


@dataclass(frozen=True)
class Variable:
    """What is regressed, and which of the resulting features are tested together.

    Attributes
    ----------
    responses
        Each gives its trend; if numeric, its spread, two shapes and its `transforms`; and if
        `varying`, its trend times each modifier.
    interactions
        Pairs of responses. The products of their trends are the last features.
    sets
        A row of zeros and ones for each set of features that is pooled in one statistic.
    weights
        How each transform's weight is shared among the sets.
    """

    responses: tuple[Numeric | Indicator, ...]
    interactions: tuple[tuple[int, int], ...]
    sets: Floats
    weights: Mapping[AnyTransform, Floats]

    @classmethod
    def of(
        cls,
        columns: Sequence[FloatArray],
        categorical: Sequence[bool],
        z: Confounders,
        modifiers: int,
        brief: bool = False,
    ) -> "Variable":
        """For a scalar, vector, categorical or mixed variable. Constant columns play no part.

        A `brief` one has only trends, spreads and shapes.
        """
        used = dict.fromkeys(entry.x for entry, _ in weighted_components("conditional"))
        special = (*_OF_RESIDUALS, *PRODUCTS_OF_TRENDS)
        detailed = len(columns) <= _MOST_DETAILED and not brief
        of_ranks = tuple(t for t in used if t not in special and detailed)
        layout, responses, trends = _Layout(), list[Numeric | Indicator](), list[list[int]]()
        owners: list[int] = []
        for column, coded in zip(columns, categorical, strict=True):
            if own := _responses(column, coded, z, of_ranks, modifiers * detailed):
                trends.append(layout.add_column(own, of_ranks, modifiers))
                owners += [len(trends)] * len(own)
                responses += own
        # All trends together find a weak effect of many columns, and their products a joint one.
        pairs = comb(len(owners), 2) - sum(comb(len(own), 2) for own in trends)
        interactions = tuple(
            (i, j)
            for i, j in combinations(range(len(owners) * (0 < pairs <= _MOST_PRODUCTS)), 2)
            if owners[i] != owners[j]
        )
        if len(trends) > 1:
            together = [place for own in trends for place in own]
            layout.assign([Transform.TREND, Transform.LINE], together, len(trends))
            layout.assign([Transform.PRODUCTS], layout.reserve(len(interactions)), len(trends))
        return cls(tuple(responses), interactions, *layout.matrices())

    @cached_property
    def layout(self) -> Hashable:
        """Variables that agree in this have the same regressions, features and statistics."""
        weights = tuple((transform, each.tobytes()) for transform, each in self.weights.items())
        return tuple(map(type, self.responses)), self.sets.shape, self.sets.tobytes(), weights


def _responses(
    column: FloatArray,
    coded: bool,
    z: Confounders,
    transforms: tuple[AnyTransform, ...],
    modifiers: int,
) -> Sequence[Numeric | Indicator]:
    bins = rank_bins(column, merge=not coded)
    if len(bins.counts) <= 2:
        return [Indicator(as_floats(bins.codes), 1, modifiers > 0)][: len(bins.counts) - 1]
    if coded:
        # Categories that are seen once show nothing but z, by which they are numbered.
        repeated = int(np.count_nonzero(bins.counts > 1))
        places = namespace(column).minimum(z.numbered(column), float(repeated))
        count = min(len(bins.counts), repeated + 1, _most_groups(z.n))
        codes = places - count * namespace(places).floor(places / count)
        return [Indicator(codes, k, 0 < count * modifiers <= _MOST_PRODUCTS) for k in range(count)]
    quantiles = (bins.ranks + 0.5) / z.n
    ranks, normal = (
        gather(to_device(table, column), bins.codes)
        for table in (2 * quantiles - 1, ndtri(quantiles))
    )
    tied = bool(bins.counts.max() > _COMMON * z.n)
    return [
        Numeric(robustly_standardised(column)[0], normal, ranks, tied, transforms, modifiers > 0)
    ]


def _most_groups(n: int) -> int:
    return max(_MOST_CATEGORIES, min(n // _ROWS_A_GROUP, _MOST_INDICATED // n))


@cache
def _size(transform: AnyTransform) -> int:
    return evaluate(transform, np.zeros(1)).shape[0]


class _Layout:
    """Numbers the features in the order in which `features` computes them."""

    def __init__(self) -> None:
        self._size = 0
        self._weights: dict[tuple[int, ...], dict[AnyTransform, float]] = {}

    def reserve(self, count: int) -> list[int]:
        self._size += count
        return list(range(self._size - count, self._size))

    def assign(self, transforms: Iterable[AnyTransform], places: list[int], weight: float) -> None:
        for transform in transforms if places else ():
            self._weights.setdefault(tuple(places), defaultdict(float))[transform] += weight

    def add_column(
        self, own: Sequence[Numeric | Indicator], of_ranks: Sequence[AnyTransform], modifiers: int
    ) -> list[int]:
        """Returns the places of its trends."""
        trends, varying = [], []
        for response in own:
            trends += self.reserve(1)
            if isinstance(response, Numeric):
                shapes = self.reserve(3)
                self.assign([Transform.TREND, Transform.LINE], trends, 1)
                self.assign([Transform.PARABOLA], shapes[:1], 1)
                self.assign([Transform.SMOOTH], shapes, 1)
                for transform in of_ranks:
                    self.assign([transform], self.reserve(_size(transform)), 1)
            varying += self.reserve(modifiers * response.varying)
        self.assign([Transform.LINE_BY_CONFOUNDER], varying, 1)
        if isinstance(own[0], Indicator):
            # Every function of a category is a sum of its indicators. Half of the weight goes to
            # all of them together, and half to each alone.
            self.assign([*_OF_RESIDUALS, *of_ranks], trends, 1 / 2)
            for place in trends:
                self.assign([*_OF_RESIDUALS, *of_ranks], [place], 1 / (2 * len(trends)))
        return trends

    def matrices(self) -> tuple[Floats, dict[AnyTransform, Floats]]:
        sets = np.zeros((len(self._weights), self._size))
        weights: dict[AnyTransform, Floats] = defaultdict(lambda: np.zeros(len(sets)))
        for k, (places, shares) in enumerate(self._weights.items()):
            sets[k, places] = 1
            for transform, share in shares.items():
                weights[transform][k] = share
        return sets, {transform: each / each.sum() for transform, each in weights.items()}
