"""Close pairs of points, without a matrix of all distances. Points are the rows of a matrix."""

import math
from collections.abc import Iterator
from typing import Literal, Protocol, TypeAlias

import numpy as np

from ..arrays import FloatArray, Indices, IntArray, gather, namespace, to_device, to_host
from ..execution import Execution, spans

Norm: TypeAlias = Literal["euclidean", "manhattan", "chebyshev"]
ORDERS: dict[Norm, float] = {"euclidean": 2, "manhattan": 1, "chebyshev": math.inf}

# A pair takes about 100 bytes while it is weighed and summed. A search for the nearest finds more.
MOST_PAIRS, MOST_FOUND = 20_000_000, 30_000_000
# Bounds the relative rounding error in |a|² + |b|² - 2ab for thousands of coordinates.
_CANCELLATION = 1e-12
_LEAF_SIZE = 16


class PairSearch(Protocol):
    def reach(self, count: int) -> float:
        """About the `count`-th smallest distance from a probe to a point, itself included."""

    def within(self, radius: float) -> tuple[IntArray, IntArray]:
        """Both ends of every pair at most `radius` apart, and perhaps of a few more."""


def probes(size: int) -> Indices:
    """An even sample of 4 √size points, whose distances estimate those of all.

    A cluster that it misses has fewer pairs than there are points.
    """
    count = min(size, 4 * math.isqrt(size))
    return (2 * np.arange(count) + 1) * size // (2 * count)


def searcher(points: FloatArray, dimension: int, norm: Norm, execution: Execution) -> PairSearch:
    """A k-d tree if there are about 4^dimension points or more. With fewer it prunes little."""
    few = dimension <= math.log2(points.shape[0]) / 2 + 1
    return Tree(points, norm) if few else Tiles(points, norm, execution)


def distances(
    points: FloatArray, first: IntArray, second: IntArray, norm: Norm, chunk: int
) -> FloatArray:
    xp = namespace(points)
    pieces = [
        _lengths(gather(points, first[start:stop]) - gather(points, second[start:stop]), norm)
        for start, stop in spans(first.shape[0], chunk // points.shape[1])
    ]
    return xp.concat([points[:0, 0], *pieces])


def _lengths(gaps: FloatArray, norm: Norm) -> FloatArray:
    return namespace(gaps).linalg.vector_norm(gaps, axis=-1, ord=ORDERS[norm])


def _check_count(pairs: float) -> None:
    if pairs > MOST_FOUND:
        raise ValueError(
            f"more than {MOST_FOUND:,} pairs of distinct rows of given are this close, which is "
            "the limit; choose a smaller radius or n_pairs"
        )


class Tree:
    """A k-d tree, on the host."""

    def __init__(self, points: FloatArray, norm: Norm) -> None:
        from scipy.spatial import KDTree

        self._like, self._order = points, ORDERS[norm]
        self._tree = KDTree(to_host(points), _LEAF_SIZE, balanced_tree=False)
        self._probes = KDTree(self._tree.data[probes(self._tree.n)])

    def reach(self, count: int) -> float:
        # Only the probes whose neighbours all count are asked for more, so memory stays O(count).
        asking, settled = self._probes.data, np.empty(0)
        neighbours = 2 * -(-count // self._probes.n)
        while True:
            neighbours = min(neighbours, self._tree.n)
            found = np.asarray(self._tree.query(asking, neighbours, p=self._order)[0])
            limit = float(np.partition(np.append(settled, found), count - 1)[count - 1])
            unsettled = found[:, -1] < limit
            if neighbours == self._tree.n or not unsettled.any():
                return limit
            asking, settled = asking[unsettled], np.append(settled, found[~unsettled])
            neighbours *= 4

    def within(self, radius: float) -> tuple[IntArray, IntArray]:
        size = self._tree.n
        if size * size > 2 * MOST_FOUND:
            near = int(self._probes.count_neighbors(self._tree, radius, p=self._order))
            _check_count((near / self._probes.n - 1) * size / 2)
        ends = self._tree.query_pairs(radius, p=self._order, output_type="ndarray")
        first, second = np.ascontiguousarray(ends.T, dtype=np.int64)
        return to_device(first, self._like), to_device(second, self._like)


class Tiles:
    """All distances, a square tile at a time, on the device."""

    def __init__(self, points: FloatArray, norm: Norm, execution: Execution) -> None:
        xp = namespace(points)
        self._norm, self._execution, self._size = norm, execution, points.shape[0]
        self._side = math.isqrt(execution.chunk)
        self._power, self._left, self._right = 1, points, points
        if norm == "euclidean":
            # One product then gives squared distances, never larger than the true ones.
            squares = (1 - _CANCELLATION) * xp.vecdot(points, points)[:, None]
            ones = xp.ones_like(squares)
            self._power = 2
            self._left = xp.concat([points, squares, ones], axis=1)
            self._right = xp.concat([-2 * points, ones, squares], axis=1)

    def _tile(self, left: FloatArray, start: int, stop: int) -> FloatArray:
        """The distances to these points, to the `_power`, flattened."""
        xp, right = namespace(left), self._right[start:stop, :]
        if self._norm == "euclidean":
            return xp.reshape(left @ right.T, (-1,))
        strips = [
            _lengths(left[low:high, None, :] - right, self._norm)
            for low, high in spans(left.shape[0], self._execution.chunk // right.size)
        ]
        return xp.reshape(xp.concat(strips), (-1,))

    def reach(self, count: int) -> float:
        xp = namespace(self._left)
        left = gather(self._left, to_device(probes(self._size), self._left))
        smallest, limit = left[:0, 0], math.inf
        for span in spans(self._size, max(self._execution.chunk, count) // left.shape[0]):
            tile = self._tile(left, *span)
            smallest = xp.concat([smallest, tile[tile < limit]])
            if smallest.shape[0] >= count:
                smallest = xp.sort(smallest, stable=False)[:count]
                limit = float(smallest[-1])
        return math.pow(max(limit, 0.0), 1 / self._power)

    def within(self, radius: float) -> tuple[IntArray, IntArray]:
        xp, blocks = namespace(self._left), spans(self._size, self._side)
        limit = math.prod([radius] * self._power)

        def tiles() -> Iterator[tuple[int, int, int, int]]:
            for i, rows in enumerate(blocks):
                yield from ((*rows, *columns) for columns in blocks[i:])

        def close(corners: tuple[int, int, int, int]) -> tuple[IntArray, IntArray]:
            top, bottom, start, stop = corners
            places = xp.nonzero(self._tile(self._left[top:bottom, :], start, stop) <= limit)[0]
            first, second = top + places // (stop - start), start + places % (stop - start)
            self._execution.advance(2 / (len(blocks) * (len(blocks) + 1)))
            return first[first < second], second[first < second]

        firsts, seconds, count = [], [], 0
        for first, second in self._execution.map(close, tiles()):
            firsts.append(first)
            seconds.append(second)
            count += first.shape[0]
            _check_count(count)
        return xp.concat(firsts), xp.concat(seconds)
