"""Fitting one variable on z: the costly step, which screens and graph search can reuse."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from ..arrays import Array, as_floats, gather, namespace, to_device
from ..bases.ranks import rank_bins
from ..linalg import mean_squares, standardised
from ..regression import categories
from ..regression.basis import located
from ..regression.confounders import Confounders
from ..regression.design import Design
from ..regression.regions import signature
from .features import Features, numeric_features, plain_features, tied_features

# A factor's categories are dealt, in order of frequency, into at most this many groups.
_GROUPS = 16
# The most rows in a part that joins several columns. A block's work grows as the fourth power.
_JOINT_ROWS = 24
# A value that takes this share of the rows makes a numeric column tied.
_COMMON = 0.3
# A column this close to its normal scores, in mean square, is not fitted both ways.
_NEARLY_NORMAL = 0.02

_Recipe = Callable[[Array, Design], Features]


@dataclass(frozen=True)
class Part:
    """The features of a column, or of several together, in each region of z.

    If `graded`, they are a numeric column's wavelets; otherwise their order means nothing.
    """

    regions: tuple[Features, ...]
    graded: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Fit:
    """One variable, freed of z. Constant columns have no part."""

    parts: tuple[Part, ...]


def fit(columns: Sequence[Array], categorical: Sequence[bool], confounders: Confounders) -> Fit:
    """Fit a scalar, vector, categorical or mixed variable on z."""
    recipes = [
        _recipe(column, coded, confounders)
        for column, coded in zip(columns, categorical, strict=True)
        if bool(namespace(column).any(column != column[0]))
    ]
    graded = [is_graded for _, is_graded in recipes]
    regions = []
    for rows, design in confounders.designs() if recipes else ():
        own = [recipe(rows, design) for recipe, _ in recipes]
        regions.append([*own, *_joint(own, graded, design)])
    parts = list(zip(*regions, strict=True))
    single = [Part(part, is_graded) for part, is_graded in zip(parts, graded, strict=False)]
    # The columns' trends together weigh half as much as all the columns one by one.
    weights = (len(graded) / 2, len(graded) / 4)
    joint = [Part(p, False, w) for p, w in zip(parts[len(graded) :], weights, strict=False)]
    return Fit((*single, *joint))


def _recipe(column: Array, coded: bool, confounders: Confounders) -> tuple[_Recipe, bool]:
    """How to find a column's features in a region, and whether they are graded."""
    from scipy.special import ndtri

    xp = namespace(column)
    bins = rank_bins(column)
    levels = len(bins.counts)
    if levels == 2:
        binary = as_floats(bins.codes)
        return lambda rows, design: plain_features(xp.take(binary, rows), design), False
    if coded:
        marks = signature(confounders.numeric, confounders.codes)
        groups = categories.by_frequency(column, marks) % _GROUPS

        def of_factor(rows: Array, design: Design) -> Features:
            codes = xp.take(groups, rows)
            indicators = (as_floats(codes == k) for k in range(min(levels, _GROUPS)))
            return Features.joined([plain_features(each, design) for each in indicators])

        return of_factor, False

    shares = (bins.ranks + 0.5) / column.shape[0]
    ranks = gather(to_device(2 * shares - 1, column), bins.codes)
    normal = gather(to_device(ndtri(shares), column), bins.codes)
    values = located(column)[0]
    tied = bins.counts.max() > _COMMON * column.shape[0]
    skewed = float(mean_squares(standardised(values) - standardised(normal))) > _NEARLY_NORMAL

    def of_numbers(rows: Array, design: Design) -> Features:
        scores, local = xp.take(normal, rows), xp.take(ranks, rows)
        if tied:
            return tied_features(scores, local, design)
        return numeric_features(xp.take(values, rows), scores if skewed else None, local, design)

    return of_numbers, True


def _joint(own: list[Features], graded: list[bool], design: Design) -> list[Features]:
    """All the columns' trends, for a weak effect of many; then their products, for a joint one."""
    trends = [
        each.first() if is_graded else each for each, is_graded in zip(own, graded, strict=True)
    ]
    if len(own) < 2 or sum(each.rows.shape[0] for each in trends) > _JOINT_ROWS:
        return []
    xp = namespace(own[0].rows)
    pairs = [
        (a, b)
        for left, right in combinations(trends, 2)
        for a in xp.unstack(left.rows)
        for b in xp.unstack(right.rows)
    ]
    joint = [Features.joined(trends)]
    if len(pairs) <= _JOINT_ROWS:
        joint.append(Features.joined([plain_features(a * b, design) for a, b in pairs]))
    return joint
