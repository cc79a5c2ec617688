"""Which pairs of observations count, and how much (Eq. 9 and 10)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..arrays import FloatArray, IntArray, as_floats, gather, namespace
from ..execution import Execution
from ..groups import Groups, group_sums
from .coordinates import Space
from .search import Norm, distances, probes, searcher

Kernel: TypeAlias = Literal["uniform", "triangular", "epanechnikov"]
# A pair's weight, from its distance as a share of the radius.
KERNELS: dict[Kernel, Callable[[FloatArray], FloatArray]] = {
    "uniform": lambda t: namespace(t).ones_like(t),
    "triangular": lambda t: 1 - t,
    "epanechnikov": lambda t: 1 - t * t,
}

# Distances within this share of each other are equal but for rounding or a change of units.
RELATIVE_TIE = 1e-9
# The probes misjudge a count by about a tenth, and a second search costs as much as the first.
_MARGIN = 1.25


@dataclass(frozen=True)
class NeighbourGraph:
    """Weights of pairs of observations, which add up to 1.

    Attributes
    ----------
    cells
        Observations with equal z, whose pairs would be too many to list.
    inside
        The weight of each pair inside a cell.
    first, second, weights
        The links: the pairs between cells `first[k]` and `second[k]` together weigh `weights[k]`.
    count, radius
        How many pairs are used, and the distance of the farthest.
    """

    cells: Groups
    inside: float
    first: IntArray
    second: IntArray
    weights: FloatArray
    count: int
    radius: float

    def at_cells(self, at_first: FloatArray, at_second: FloatArray) -> FloatArray:
        """Values at the two ends of each link, added up by cell and shared among its members."""
        xp, sizes = namespace(self.weights), self.cells.sizes
        values, ends = (
            xp.concat([at_first, at_second], axis=-1),
            xp.concat([self.first, self.second]),
        )
        return group_sums(values, ends, sizes.shape[0]) / sizes

    def degrees(self) -> FloatArray:
        """For each observation, the weight of its pairs, counting one with itself."""
        outside = self.at_cells(self.weights, self.weights)
        return self.cells.at_rows(self.inside * self.cells.sizes + outside)

    def steps(self, means: FloatArray, start: int, stop: int) -> FloatArray:
        """The differences of the cells' `means` along these links."""
        xp = namespace(means)
        a, b = (xp.take(means, end[start:stop], axis=1) for end in (self.first, self.second))
        return a - b

    def laplacian(self, variable: FloatArray) -> FloatArray:
        """Half the graph Laplacian: Σ_j w_ij (v_i - v_j) / 2. Its product with u is Eq. 11."""
        means, deviations = self.cells.means_and_deviations(variable)
        flows = self.weights * self.steps(means, 0, self.weights.shape[0])
        sums: FloatArray = self.degrees() * deviations + self.cells.at_rows(
            self.at_cells(flows, -flows)
        )
        return sums / 2


@dataclass(frozen=True)
class _Links:
    """Pairs of cells, with the number of pairs of observations that each stands for."""

    first: IntArray
    second: IntArray
    lengths: FloatArray
    counts: FloatArray


class Neighbours:
    """The distinct points of z, and a search for the close pairs among them."""

    def __init__(self, space: Space, norm: Norm, execution: Execution) -> None:
        xp = namespace(space.coordinates)
        self._cells = cells = Groups.of(xp.unstack(space.coordinates))
        self._points = gather(space.coordinates.T, cells.representatives)
        self._search = searcher(
            self._points, space.numeric + len(space.categories), norm, execution
        )
        self._equal = int(xp.sum(cells.sizes * (cells.sizes - 1))) // 2
        self._unit, self._norm, self._chunk = space.unit, norm, execution.chunk

    def within(self, radius: float, kernel: Kernel) -> NeighbourGraph:
        """Eq. 9: the pairs that are at most `radius` apart."""
        links = self._links(radius / self._unit)
        xp = namespace(links.counts)
        count = self._equal + int(xp.sum(links.counts))
        if not count:
            raise ValueError(
                f"no two rows of given are within radius={radius:g} of each other; choose a "
                "larger radius, or n_pairs in its place"
            )
        return self._graph(links, links.counts, radius / self._unit, kernel, count)

    def nearest(self, count: int, kernel: Kernel) -> NeighbourGraph:
        """Eq. 10: the `count` nearest pairs. Those that tie for the last places share them."""
        xp, wanted = namespace(self._points), count - self._equal
        if wanted <= 0:
            return self.within(0.0, kernel)
        radius, links = self._closest(wanted)
        nearer = links.lengths < radius * (1 - RELATIVE_TIE)
        places = wanted - float(xp.sum(links.counts[nearer]))
        share = places / float(xp.sum(links.counts[~nearer]))
        used = xp.where(nearer, links.counts, share * links.counts)
        return self._graph(links, used, radius, kernel, count)

    def _closest(self, wanted: int) -> tuple[float, _Links]:
        """The distance of the `wanted`-th pair of unequal observations, and the links within it."""
        xp, size = namespace(self._points), self._points.shape[0]
        asked = len(probes(size))
        target = _MARGIN * wanted * 2 * asked / size + math.sqrt(asked)
        while True:
            count = asked + math.ceil(target)
            reach = self._search.reach(count) if count < asked * size else math.inf
            links = self._links(reach * (1 + 3 * RELATIVE_TIE))
            order = xp.argsort(links.lengths, stable=False)
            last = int(xp.count_nonzero(xp.cumulative_sum(xp.take(links.counts, order)) < wanted))
            if last < order.shape[0]:
                radius = float(links.lengths[int(order[last])])
                if radius <= reach * (1 + 2 * RELATIVE_TIE):  # so all that tie with it were found
                    return radius, _up_to(links, radius)
            target *= 2

    def _links(self, radius: float) -> _Links:
        """The pairs of cells that are at most `radius` apart, or tie with it."""
        first, second = self._search.within(radius * (1 + 2 * RELATIVE_TIE))
        lengths = distances(self._points, first, second, self._norm, self._chunk)
        counts = gather(self._cells.sizes, first) * gather(self._cells.sizes, second)
        return _up_to(_Links(first, second, lengths, counts), radius)

    def _graph(
        self, links: _Links, used: FloatArray, radius: float, kernel: Kernel, count: int
    ) -> NeighbourGraph:
        """Kernel weights for links of which so many pairs are `used`."""
        xp = namespace(used)
        inner = links.lengths < radius * (1 - RELATIVE_TIE)
        # Pairs that are all at the radius are equally good, though the kernel gives them nothing.
        shape = KERNELS[kernel if self._equal or bool(xp.any(inner)) else "uniform"]
        weights = used * shape(xp.where(inner, links.lengths / (radius or 1.0), as_floats(~inner)))
        total = self._equal + float(xp.sum(weights))
        ends = links.first, links.second
        return NeighbourGraph(
            self._cells, 1 / total, *ends, weights / total, count, radius * self._unit
        )


def _up_to(links: _Links, radius: float) -> _Links:
    kept = links.lengths <= radius * (1 + RELATIVE_TIE)
    return _Links(links.first[kept], links.second[kept], links.lengths[kept], links.counts[kept])
