"""Functions of a variable, evaluated a chunk of rows at a time, and their covariances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..arrays import (
    Array,
    FloatArray,
    Floats,
    Indices,
    IntArray,
    arange,
    as_floats,
    dots,
    gather,
    namespace,
    row_major,
    to_device,
    to_host,
)
from ..execution import Execution, spans

MOST_REMEMBERED_VALUES = 2**22


@dataclass(frozen=True)
class Features:
    """`size` functions of a variable.

    `at` takes row numbers of any shape and gives a new array of shape (size, *rows.shape), in
    any memory order. `anchor` is an array with one entry a row, on the variable's device. If they
    were `joined`, `parts` holds the pieces.
    """

    size: int
    at: Callable[[IntArray], FloatArray]
    anchor: Array
    parts: tuple["Features", ...] = ()

    @property
    def n(self) -> int:
        return int(self.anchor.shape[0])


def tabulated(codes: IntArray, table: NDArray[np.floating]) -> Features:
    """Row i has the features `table[:, codes[i]]`."""
    by_code = to_device(np.ascontiguousarray(table.T), codes)
    return Features(len(table), lambda rows: _looked_up(by_code, gather(codes, rows)), codes)


def remembered(features: Features) -> Features:
    """The same features, evaluated once for all rows if that takes little memory."""
    if features.size * features.n > MOST_REMEMBERED_VALUES:
        return features
    by_row = cache(lambda: row_major(features.at(arange(0, features.n, features.anchor)).T))
    return Features(features.size, lambda rows: _looked_up(by_row(), rows), features.anchor)


def _looked_up(by_code: FloatArray, codes: IntArray) -> FloatArray:
    values = gather(by_code, codes)
    return namespace(values).permute_dims(values, (codes.ndim, *range(codes.ndim)))


def in_single_precision(features: Features) -> Features:
    xp = namespace(features.anchor)

    def at(rows: IntArray) -> FloatArray:
        return xp.astype(features.at(rows), xp.float32, copy=False)

    return Features(features.size, at, features.anchor)


def joined(parts: Sequence[Features]) -> Features:
    """The features of all the parts, in order."""
    if len(parts) == 1:
        return parts[0]
    xp = namespace(parts[0].anchor)
    size = sum(part.size for part in parts)

    def at(rows: IntArray) -> FloatArray:
        return xp.concat([part.at(rows) for part in parts])

    return Features(size, at, parts[0].anchor, tuple(parts))


def selected(features: Features, span: range) -> Features:
    """Some of the features. Parts that hold none of them are not evaluated."""
    if len(span) == features.size:
        return features
    if not features.parts:
        own = slice(span.start, span.stop)
        return Features(len(span), lambda rows: features.at(rows)[own, ...], features.anchor)
    starts = accumulate((part.size for part in features.parts), initial=0)
    overlaps = (
        (part, range(max(span.start - start, 0), min(span.stop - start, part.size)))
        for part, start in zip(features.parts, starts, strict=False)
    )
    return joined([selected(part, inside) for part, inside in overlaps if inside])


def combinations(features: Features, weights: Floats) -> Features:
    """Linear combinations of the features, one for each row of `weights`."""
    xp, matrix = namespace(features.anchor), to_device(weights, features.anchor)

    def at(rows: IntArray) -> FloatArray:
        return xp.reshape(matrix @ features.at(xp.reshape(rows, (-1,))), (-1, *rows.shape))

    return Features(len(weights), at, features.anchor)


def centred_at(features: Features, mean: Floats, scales: Floats | None = None) -> Features:
    """(features - mean) * scales."""
    xp, centre = namespace(features.anchor), to_device(mean, features.anchor)
    factors = None if scales is None else to_device(scales, features.anchor)

    def at(rows: IntArray) -> FloatArray:
        values, shape = features.at(rows), (-1, *[1] * rows.ndim)
        values -= xp.reshape(centre, shape)
        if factors is not None:
            values *= xp.reshape(factors, shape)
        return values

    return Features(features.size, at, features.anchor)


def centred_within(features: Features, strata: Indices, execution: Execution) -> Features:
    """The features less their mean in each stratum; `strata` holds codes from 0."""
    xp, order = namespace(features.anchor), np.argsort(strata, kind="stable")

    def of_chunk(span: tuple[int, int]) -> tuple[int, Floats]:
        rows = order[slice(*span)]
        last = np.flatnonzero(np.diff(strata[rows], append=-1))
        running = xp.cumulative_sum(features.at(to_device(rows, features.anchor)), axis=1)
        totals = to_host(xp.take(running, to_device(last, running), axis=1))
        return int(strata[rows[0]]), np.diff(totals, axis=1, prepend=0)

    sizes = np.bincount(strata)
    means = np.zeros((len(sizes), features.size))
    for first, sums in execution.map(of_chunk, spans(features.n, execution.chunk // features.size)):
        means[first : first + sums.shape[1]] += sums.T
    means /= sizes[:, None]
    own_means = tabulated(to_device(strata, features.anchor), means.T)

    def at(rows: IntArray) -> FloatArray:
        values = features.at(rows)
        values -= own_means.at(rows)
        return values

    return Features(features.size, at, features.anchor)


def sums_of_products(x: Features, y: Features, execution: Execution) -> Floats:
    """Σ f g over the rows, for each feature f of x and g of y."""

    def of_chunk(span: tuple[int, int]) -> Floats:
        rows = arange(*span, x.anchor)
        return to_host(dots(as_floats(x.at(rows)), as_floats(y.at(rows))))

    chunks = spans(x.n, execution.rows_a_chunk(max(x.size, y.size)))
    return sum(execution.map(of_chunk, chunks), start=np.zeros((x.size, y.size)))


def mean_and_covariance(
    features: Features, execution: Execution, *, diagonal: bool = False
) -> tuple[Floats, Floats]:
    """The mean, and the covariance matrix over n - 1 or only its `diagonal`."""
    xp, n = namespace(features.anchor), features.n

    def products(values: FloatArray) -> Floats:
        squares = (
            namespace(values).sum(values * values, axis=1) if diagonal else dots(values, values)
        )
        return to_host(squares)

    def of_chunk(span: tuple[int, int]) -> tuple[int, Floats, Floats]:
        values = features.at(arange(*span, features.anchor))
        mean = xp.mean(values, axis=1)
        values -= mean[:, None]
        return span[1] - span[0], to_host(mean), products(values)

    chunks = spans(n, execution.rows_a_chunk(features.size))
    runner = execution if len(chunks) > 1 else execution.inline()
    seen, mean = 0, np.zeros(features.size)
    scatter = products(mean[:, None])
    for count, chunk_mean, chunk_scatter in runner.map(of_chunk, chunks):
        # Pooling centred chunks (Chan, Golub and LeVeque 1983) avoids
        # the cancellation in E[f^2] - E[f]^2.
        step = chunk_mean - mean
        scatter += chunk_scatter + products(step[:, None]) * (seen * count / (seen + count))
        seen += count
        mean += step * (count / seen)
        execution.advance(count / n)
    return mean, scatter / (n - 1)
