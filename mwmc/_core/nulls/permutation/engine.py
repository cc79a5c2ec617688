"""Statistics of every permutation in a design, from tables that are summed over chunks of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from ...arrays import Array, FloatArray, Floats, as_floats, namespace, to_host
from ...bases.feature_maps import Features
from ...execution import Execution, spans
from .designs import Cycles, Design
from .lengths import Workload
from .orderings import Orderings, stacked
from .spectra import at_shifts, products, spectra

# The features of x, and those of y, whose sums of products make one table.
Subtable: TypeAlias = tuple[slice, slice]

# Adding a chunk's spectra to the total costs as much as multiplying this many cycles.
FEWEST_CYCLES_A_CHUNK = 24


@dataclass(frozen=True)
class Problem:
    """The features of x and y, and `count` statistics of their table of sums of products.

    `statistics` takes each of the `subtables`, of shape (x features, y features, permutations),
    and gives shape (count, permutations).
    """

    x: Features
    y: Features
    subtables: Sequence[Subtable]
    statistics: Callable[[list[FloatArray]], FloatArray]
    count: int = 1

    @property
    def workload(self) -> Workload:
        rows, columns = range(self.x.size), range(self.y.size)
        return Workload(self.x.size, sum(len(rows[a]) * len(columns[b]) for a, b in self.subtables))


@dataclass(frozen=True)
class Resampled:
    """`statistics` has a column for each permutation, the sample's first. `tables` are its own."""

    statistics: Floats
    tables: list[Floats]


def resample(problem: Problem, design: Design, execution: Execution) -> Resampled:
    longest = max(design.per_round, *(part.length * part.bunches for part in design.parts))
    per_round = max(problem.x.n * problem.x.size, longest * problem.workload.entries)
    batches = spans(design.rounds, execution.chunk // per_round)
    # Threads share out the batches of a short sample, and the chunks of a long one.
    by_batch = len(batches) > 1 and problem.x.n * problem.x.size <= execution.chunk
    outer, inner = (execution, execution.inline()) if by_batch else (execution.inline(), execution)

    def of_batch(batch: tuple[int, int, Orderings]) -> tuple[Floats, list[Floats]]:
        first, last, x_orders = batch
        tables = _tables(problem, design, x_orders, inner.portion((last - first) / design.rounds))
        own = [np.array(to_host(table[:, :, 0])) for table in tables] if first == 0 else []
        low, high = np.searchsorted(design.dropped, np.array([first, last]) * design.per_round)
        values = to_host(problem.statistics(tables))
        if high > low:
            values = np.delete(values, design.dropped[low:high] - first * design.per_round, axis=1)
        return values, own

    statistics, observed, filled = np.empty((problem.count, design.draws)), [], 0
    for values, own in outer.map(of_batch, orders_of_x(design, batches, problem.x.anchor)):
        statistics[:, filled : filled + values.shape[1]] = values
        filled += values.shape[1]
        observed += own
    return Resampled(statistics, observed)


def orders_of_x(
    design: Design, batches: Sequence[tuple[int, int]], like: Array
) -> Iterator[tuple[int, int, Orderings]]:
    """For each batch, its first round, the one after its last, and their orders of x."""
    for first, last in batches:
        own = [design.order] if first == 0 else []
        fresh = last - first - len(own)
        yield first, last, stacked(own + ([design.cosets(fresh)] if fresh else []), like)


def chunks_of(part: Cycles, rows: int) -> list[tuple[int, int]]:
    """Spans of about so many places, each with the same whole number of cycles of every bunch."""
    step = part.length * part.bunches
    return [
        (part.start + a * step, part.start + b * step) for a, b in spans(part.count, rows // step)
    ]


def _tables(
    problem: Problem, design: Design, x_orders: Orderings, execution: Execution
) -> list[FloatArray]:
    """Each subtable for every shift of every order of x."""
    xp = namespace(problem.x.anchor)
    totals: list[FloatArray] = []
    for part in design.parts:
        each = _summed_spectra(problem, design, x_orders, part, execution)
        # One inverse transform serves all the subtables.
        cross = xp.concat([xp.reshape(s, (-1, *s.shape[2:])) for s in each])
        cross *= part.length
        totals = _added(totals, [as_floats(at_shifts(cross, part))])
    shapes = [s.shape[:2] for s in each]
    ends = pairwise(accumulate((a * b for a, b in shapes), initial=0))
    return [
        xp.reshape(totals[0][start:stop, ...], (*shape, -1))
        for (start, stop), shape in zip(ends, shapes, strict=True)
    ]


def _summed_spectra(
    problem: Problem, design: Design, x_orders: Orderings, part: Cycles, execution: Execution
) -> list[FloatArray]:
    """Each subtable's `products`, summed over the cycles."""
    xp = namespace(problem.x.anchor)

    def of_chunk(span: tuple[int, int]) -> list[FloatArray]:
        y_rows = design.order(*span)
        of_x = spectra(problem.x, y_rows if x_orders is design.order else x_orders(*span), part)
        of_y = xp.conj(spectra(problem.y, y_rows, part))
        execution.advance((span[1] - span[0]) / problem.x.n)
        return [products(of_x[a, ...], of_y[b, ...]) for a, b in problem.subtables]

    fewest = _fewest_cycles(problem) * part.length * part.bunches
    chunks = chunks_of(
        part, max(execution.rows_a_chunk(max(problem.x.size, problem.y.size)), fewest)
    )
    totals: list[FloatArray] = []
    for terms in (execution if len(chunks) > 1 else execution.inline()).map(of_chunk, chunks):
        totals = _added(totals, terms)
    return totals


def _fewest_cycles(problem: Problem) -> int:
    """The cycles in a chunk whose features are no larger than the tables, which are held anyway."""
    per_feature = problem.workload.entries // max(problem.x.size, problem.y.size)
    return min(FEWEST_CYCLES_A_CHUNK, 2 * per_feature)


def _added(totals: list[FloatArray], terms: list[FloatArray]) -> list[FloatArray]:
    for total, term in zip(totals, terms, strict=False):
        total += term
    return totals or terms
