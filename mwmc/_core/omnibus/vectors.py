"""The features of a variable with several columns: each column's, and those of them together."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from operator import mul

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray, as_ints, namespace, to_device
from ..bases.feature_maps import Features, centred, joined, moments, tabulated
from ..execution import Execution
from ..linalg import correlation_whitener, inverse_deviations
from .columns import TAILS, Tabulated
from .lenses import Lens, Side, pooled

# Products of scores are taken while their table with the other variable stays this small.
PRODUCT_CELLS = 2**14
# Products of three columns find parity. They are taken while there are no more than this many.
MOST_TRIPLES = 128
# Products meet the other variable's products if neither has more than this many.
MOST_QUADRATIC = 40
# Random Fourier features of Gaussian kernels, at these frequencies per root mean square score.
KERNEL_FEATURES = 24
KERNEL_FREQUENCIES = (1.0, 2.0, 3.0)
# Each column is searched for waves only if there are no more columns than this.
MOST_COLUMNS_WITH_WAVES = 3
# Keeps whitening from inflating directions in which the scores hardly vary.
WHITENING_RIDGE = 1e-3


def vector_side(
    codes: Sequence[IntArray],
    columns: Sequence[Tabulated],
    other_width: int,
    rng: np.random.Generator,
    execution: Execution,
) -> Side:
    """`other_width` is the number of scores that the other variable has."""
    parts: list[Features] = []
    lenses: dict[str, Lens] = {}

    def add(features: Features) -> range:
        start = sum(part.size for part in parts)
        parts.append(features)
        return range(start, start + features.size)

    def of_each(spans: Sequence[range]) -> Features:
        tables = (c.table[span.start : span.stop] for c, span in zip(columns, spans, strict=True))
        return joined(
            [tabulated(*pair) for pair in zip(codes, tables, strict=True) if len(pair[1])]
        )

    own = [score_features(column) for column in columns]
    scores = of_each(own)
    _, covariance = moments(scores, execution)
    at = add(scores)
    lenses["trend"] = lenses["line"] = pooled(at)
    lenses["score"] = Lens(at)
    lenses["contrasts"] = Lens(
        at, correlation_whitener(covariance, WHITENING_RIDGE), pooled(at).pooling
    )

    patches = [column.lenses["patches"] for column in columns]
    at = add(of_each([lens.features for lens in patches]))
    lenses["patches"] = _side_by_side(at, patches)
    lenses["texture"] = pooled(at, np.hstack([_shares(c.lenses["texture"]) for c in columns]))

    waves = [column.lenses.get("waves") for column in columns]
    if any(waves) and len(columns) <= MOST_COLUMNS_WITH_WAVES:
        at = add(of_each([lens.features if lens else range(0) for lens in waves]))
        lenses["waves"] = _side_by_side(at, [lens for lens in waves if lens])

    owners = np.repeat(np.arange(len(columns)), [len(span) for span in own])
    joint, sizes = _joint_features(scores, covariance, owners, PRODUCT_CELLS // other_width, rng)
    mean, variances = moments(joint, execution, diagonal=True)
    at = add(centred(joint, mean, inverse_deviations(variances)))
    squares, products, kernel = at[: sizes[0]], at[: sum(sizes[:2])], at[sum(sizes[:2]) :]
    lenses["size"] = Lens(squares, np.ones((1, len(squares))))
    lenses["squares"] = pooled(squares)
    lenses["products"], lenses["product"] = pooled(products), Lens(products)
    if len(products) <= MOST_QUADRATIC:
        lenses["quadratic"] = pooled(products)
    lenses["kernel"] = pooled(kernel)
    return Side(joined(parts), lenses)


def score_features(column: Tabulated) -> range:
    """A numeric column's normal scores, or a nominal column's indicators."""
    return TAILS[:1] if "waves" in column.lenses else column.lenses["line"].features


def _shares(lens: Lens) -> Floats:
    return np.ones(len(lens.features)) if lens.pooling is None else lens.pooling[0]


def _side_by_side(features: range, lenses: Sequence[Lens]) -> Lens:
    """A lens with the groups of all these lenses."""
    from scipy.linalg import block_diag

    weights = [np.eye(len(k.features)) if k.weights is None else k.weights for k in lenses]
    pooling = [
        np.eye(len(w)) if k.pooling is None else k.pooling
        for k, w in zip(lenses, weights, strict=True)
    ]
    penalties = [
        np.full(len(p), 2 * math.log(len(p))) if k.penalty is None else k.penalty
        for k, p in zip(lenses, pooling, strict=True)
    ]
    pools = any(lens.pooling is not None for lens in lenses)
    return Lens(
        features,
        block_diag(*weights),
        block_diag(*pooling) if pools else None,
        np.hstack(penalties),
    )


def _joint_features(
    scores: Features, covariance: Floats, owners: Indices, most: int, rng: np.random.Generator
) -> tuple[Features, tuple[int, int]]:
    """Squares, then other products, then kernel features; and how many of the first two."""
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
    on_device = [xp.unstack(as_ints(to_device(rows, scores.anchor))) for rows in factors]
    frequencies = np.resize(KERNEL_FREQUENCIES, KERNEL_FEATURES)[:, None] / math.sqrt(width)
    waves = to_device(frequencies * rng.normal(size=(KERNEL_FEATURES, width)), scores.anchor)
    phases = to_device(rng.uniform(0, 2 * np.pi, (KERNEL_FEATURES, 1)), scores.anchor)

    def at(rows: IntArray) -> FloatArray:
        z = xp.reshape(scores.at(rows), (width, -1))
        base = z if directions is None else directions @ z
        products = [reduce(mul, (xp.take(base, i, axis=0) for i in rows)) for rows in on_device]
        values = xp.concat([xp.abs(z), *products, xp.cos(waves @ z + phases)])
        return xp.reshape(values, (-1, *rows.shape))

    products = sum(rows.shape[1] for rows in factors)
    return Features(width + products + KERNEL_FEATURES, at, scores.anchor), (width, products)
