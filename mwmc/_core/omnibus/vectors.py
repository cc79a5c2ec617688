"""The feature map of a variable with several columns: each column's features, and joint ones.

A column's *scores* are its normal scores or, if it is nominal, its indicators.
"""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from operator import mul

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray, as_ints, namespace, row_major, to_device
from ..bases.feature_maps import (
    Features,
    centred_at,
    joined,
    mean_and_covariance,
    remembered,
    tabulated,
)
from ..components import AnyTransform, Transform, rank_functions
from ..execution import Execution
from ..linalg import correlation_whitener, inverse_deviations
from .columns import TAILS, Tabulated
from .contrasts import Contrasts, FeatureMap, sum_of_squares

# Products of scores are taken while their table with the other variable has this many entries.
MOST_PRODUCT_ENTRIES = 2**14
# The wavelets of more columns are features themselves: their block-diagonal matrix grows too large.
MOST_COLUMNS_IN_ONE_MATRIX = 64
# Wavelets are permuted while the scores of x and of y make no more than this many pairs.
MOST_PAIRS_WITH_WAVELETS = 2**14
# Products of three columns find parity. They are taken while there are no more than this many.
MOST_TRIPLES = 128
# Products meet the other variable's products if neither has more than this many.
FEW_PRODUCTS = 40
# Random Fourier features of Gaussian kernels (Rahimi and Recht 2007), at these frequencies per
# root mean square score.
KERNEL_FEATURES = 24
KERNEL_FREQUENCIES = (1.0, 2.0, 3.0)
# Each column is searched for waves only if there are no more columns than this.
MOST_COLUMNS_WITH_WAVES = 3
# Keeps whitening from inflating directions in which the scores hardly vary.
WHITENING_RIDGE = 1e-3


def vector_feature_map(
    codes: Sequence[IntArray],
    columns: Sequence[Tabulated],
    other_width: int,
    rng: np.random.Generator,
    execution: Execution,
) -> FeatureMap:
    """From each column's bins and table. The other variable has `other_width` scores."""
    parts: list[Features] = []
    contrasts: dict[AnyTransform, Contrasts] = {}

    def add(features: Features) -> range:
        start = sum(part.size for part in parts)
        parts.append(features)
        return range(start, start + features.size)

    def of_each(spans: Sequence[range]) -> Features:
        """These features of each column."""
        return of_tables([c.table[s.start : s.stop] for c, s in zip(columns, spans, strict=True)])

    def of_tables(tables: Sequence[Floats]) -> Features:
        each = [tabulated(*pair) for pair in zip(codes, tables, strict=True) if len(pair[1])]
        return remembered(joined(each))

    own = [score_features(column) for column in columns]
    scores = of_each(own)
    _, covariance = mean_and_covariance(scores, execution)
    at = add(scores)
    contrasts[Transform.TREND] = contrasts[Transform.LINE] = sum_of_squares(at)
    contrasts[Transform.BEST_COLUMN] = Contrasts(at)
    whitener = correlation_whitener(covariance, WHITENING_RIDGE)
    contrasts[Transform.WHITENED] = Contrasts(at, whitener, np.ones((1, len(at))))

    owners = np.repeat(np.arange(len(columns)), [len(span) for span in own])
    joint = _joint_features(scores, covariance, owners, MOST_PRODUCT_ENTRIES // other_width, rng)
    mean, variances = mean_and_covariance(joint, execution, diagonal=True)
    at = add(centred_at(joint, mean, inverse_deviations(variances)))
    # Absolute values count among the products, in place of each score's product with itself.
    absolute, products, kernel = at[: scores.size], at[:-KERNEL_FEATURES], at[-KERNEL_FEATURES:]
    contrasts[Transform.NORM] = Contrasts(absolute, np.ones((1, len(absolute))))
    contrasts[Transform.ABSOLUTE_VALUES] = sum_of_squares(absolute)
    contrasts[Transform.PRODUCTS] = sum_of_squares(products)
    contrasts[Transform.BEST_PRODUCT] = Contrasts(products)
    if len(products) <= FEW_PRODUCTS:
        contrasts[Transform.FEW_PRODUCTS] = sum_of_squares(products)
    contrasts[Transform.KERNEL] = sum_of_squares(kernel)

    wavelets = [column.contrasts[Transform.WAVELETS] for column in columns]
    at = add(of_each([each.features for each in wavelets]))
    contrasts[Transform.SMOOTH] = _sum_of(at, [c.contrasts[Transform.SMOOTH] for c in columns])
    if len(columns) <= MOST_COLUMNS_IN_ONE_MATRIX:
        contrasts[Transform.WAVELETS] = _best_of(at, wavelets)
    else:
        tables = [_wavelet_table(column) for column in columns]
        penalties = np.hstack(
            [_penalties(*each) for each in zip(wavelets, map(len, tables), strict=True)]
        )
        contrasts[Transform.WAVELETS] = Contrasts(add(of_tables(tables)), penalties=penalties)

    waves = [column.contrasts.get(Transform.CURVES) for column in columns]
    if any(waves) and len(columns) <= MOST_COLUMNS_WITH_WAVES:
        at = add(of_each([each.features if each else range(0) for each in waves]))
        contrasts[Transform.CURVES] = _best_of(at, [each for each in waves if each])

    for functions in rank_functions("omnibus"):
        sums = [column.contrasts[functions] for column in columns]
        contrasts[functions] = _sum_of(add(of_each([each.features for each in sums])), sums)

    if scores.size * other_width <= MOST_PAIRS_WITH_WAVELETS:
        return FeatureMap(joined(parts), contrasts)
    # Here a column's wavelets are those of level 0, which span its line and its kink. Its score and
    # the absolute value are much the same functions, and their tables are computed anyway.
    both, untested = range(absolute.stop), contrasts[Transform.WAVELETS]
    contrasts[Transform.WAVELETS] = Contrasts(both)
    contrasts[Transform.SMOOTH] = sum_of_squares(both, np.repeat([1, 1 / 2], scores.size))
    return FeatureMap(joined(parts), contrasts, untested)


def as_vector(column: Tabulated, nominal: bool) -> dict[AnyTransform, Contrasts]:
    """The contrasts of a single column when the other variable has several."""
    scores = score_features(column)
    absolute = column.contrasts[Transform.LINE] if nominal else Contrasts(TAILS[1:])
    return {
        **column.contrasts,
        Transform.LINE: sum_of_squares(scores),
        Transform.TREND: sum_of_squares(scores),
        Transform.WHITENED: sum_of_squares(scores),
        Transform.BEST_COLUMN: Contrasts(scores),
        Transform.NORM: absolute,
        Transform.ABSOLUTE_VALUES: absolute,
        Transform.KERNEL: column.contrasts[Transform.SMOOTH],
    }


def score_features(column: Tabulated) -> range:
    """Where a column's scores are among its features."""
    numeric = Transform.CURVES in column.contrasts
    return TAILS[:1] if numeric else column.contrasts[Transform.LINE].features


def _sum_of(features: range, sums: Sequence[Contrasts]) -> Contrasts:
    """The total of several sums of squares, whose features are laid end to end."""
    weights = [np.ones(len(each.features)) if each.sets is None else each.sets[0] for each in sums]
    return sum_of_squares(features, np.hstack(weights))


def _best_of(features: range, parts: Sequence[Contrasts]) -> Contrasts:
    """The sets of several contrasts, whose features are laid end to end."""
    from scipy.linalg import block_diag

    coefficients, sets, penalties = [], [], []
    for part in parts:
        rows = np.eye(len(part.features)) if part.coefficients is None else part.coefficients
        own = np.eye(len(rows)) if part.sets is None else part.sets
        coefficients.append(rows)
        sets.append(own)
        penalties.append(_penalties(part, len(own)))
    singletons = all(part.sets is None for part in parts)
    return Contrasts(
        features,
        block_diag(*coefficients),
        None if singletons else block_diag(*sets),
        np.hstack(penalties),
    )


def _penalties(contrasts: Contrasts, sets: int) -> Floats:
    """Its own, or else 2 log m for each of its m sets."""
    own = contrasts.penalties
    return np.full(sets, 2 * math.log(sets)) if own is None else own


def _wavelet_table(column: Tabulated) -> Floats:
    wavelets = column.contrasts[Transform.WAVELETS]
    basis = column.table[wavelets.features.start : wavelets.features.stop]
    return basis if wavelets.coefficients is None else wavelets.coefficients @ basis


def _joint_features(
    scores: Features, covariance: Floats, owners: Indices, most: int, rng: np.random.Generator
) -> Features:
    """The scores' absolute values, up to about `most` products of them, and the kernel features.

    `owners` gives each score's column. Scores of one column are not multiplied.
    """
    xp, width = namespace(scores.anchor), scores.size
    first, second = np.triu_indices(width, 1)
    distinct = owners[first] != owners[second]
    factors, directions = [np.array([first[distinct], second[distinct]])], None
    if distinct.sum() > most:  # too many: multiply the leading principal components instead
        leading = min(width, max(2, math.isqrt(2 * most)))
        directions = to_device(np.linalg.eigh(covariance)[1][:, -leading:].T, scores.anchor)
        factors = [np.array(np.triu_indices(leading, 1))]
    elif 0 < math.comb(width, 3) <= MOST_TRIPLES:
        triples = [t for t in combinations(range(width), 3) if len(set(owners[list(t)])) == 3]
        factors += [np.array(triples).T] if triples else []
    on_device = [xp.unstack(as_ints(to_device(places, scores.anchor))) for places in factors]
    frequencies = np.resize(KERNEL_FREQUENCIES, KERNEL_FEATURES)[:, None] / math.sqrt(width)
    waves = to_device(frequencies * rng.normal(size=(KERNEL_FEATURES, width)), scores.anchor)
    phases = to_device(rng.uniform(0, 2 * np.pi, (KERNEL_FEATURES, 1)), scores.anchor)

    def at(rows: IntArray) -> FloatArray:
        z = xp.reshape(scores.at(rows), (width, -1))
        base = row_major(z) if directions is None else directions @ z
        products = [reduce(mul, (xp.take(base, i, axis=0) for i in each)) for each in on_device]
        values = xp.concat([xp.abs(z), *products, xp.cos(waves @ z + phases)])
        return xp.reshape(values, (-1, *rows.shape))

    count = sum(places.shape[1] for places in factors)
    return Features(width + count + KERNEL_FEATURES, at, scores.anchor)
