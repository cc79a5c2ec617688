"""Statistics of every permutation in a design, by FFT.

Shifting x along a cycle turns the sums of products of features, sum_t f(x[t + s]) g(y[t]), into a
circular cross-correlation, which one FFT gives for all shifts s together.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ...arrays import FloatArray, Floats, IntArray, namespace, row_major, to_device, to_host
from ...bases.feature_maps import Features
from ...execution import Execution, spans
from .designs import Cycles, Design
from .lengths import Workload
from .orderings import Orderings, stacked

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
    longest = max(design.per_round, *(part.length for part in design.parts))
    per_round = max(problem.x.n * problem.x.size, longest * problem.workload.entries)
    batches = spans(design.rounds, execution.chunk // per_round)
    # Threads share out the batches of a short sample, and the chunks of a long one.
    by_batch = len(batches) > 1 and problem.x.n * problem.x.size <= execution.chunk
    outer, inner = (execution, execution.inline()) if by_batch else (execution.inline(), execution)

    def orders() -> Iterator[tuple[int, int, Orderings]]:
        for first, last in batches:
            own = [design.order] if first == 0 else []
            fresh = last - first - len(own)
            cosets = [design.cosets(fresh)] if fresh else []
            yield first, last, stacked(own + cosets, problem.x.anchor)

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
    for values, own in outer.map(of_batch, orders()):
        statistics[:, filled : filled + values.shape[1]] = values
        filled += values.shape[1]
        observed += own
    return Resampled(statistics, observed)


def _tables(
    problem: Problem, design: Design, x_orders: Orderings, execution: Execution
) -> list[FloatArray]:
    """Each subtable for every shift of every order of x."""
    xp = namespace(problem.x.anchor)
    totals: list[FloatArray] = []
    for part in design.parts:
        spectra = _summed_spectra(problem, design, x_orders, part, execution)
        totals = _added(totals, _at_shifts(spectra, part))
    return [xp.reshape(total, (*total.shape[:2], -1)) for total in totals]


def _at_shifts(spectra: list[FloatArray], part: Cycles) -> list[FloatArray]:
    """The inverse transforms, at the shifts that these cycles take."""
    xp = namespace(spectra[0])
    if part.length == 1:  # rows that stay put add the same to every shift
        return [xp.real(spectrum) for spectrum in spectra]
    tables = [xp.fft.irfft(row_major(spectrum), n=part.length, axis=-1) for spectrum in spectra]
    if part.takes_every_shift_in_turn:
        return tables
    shifts = to_device(part.shifts, tables[0])
    return [xp.take(table, shifts, axis=-1) for table in tables]


def _summed_spectra(
    problem: Problem, design: Design, x_orders: Orderings, part: Cycles, execution: Execution
) -> list[FloatArray]:
    """Cross-spectra summed over cycles: shape (x features, y features, orders, frequencies)."""
    xp = namespace(problem.x.anchor)

    def transform(features: Features, rows: IntArray) -> FloatArray:
        return xp.fft.rfft(features.at(xp.reshape(rows, (rows.shape[0], -1, part.length))), axis=-1)

    def of_chunk(cycles: tuple[int, int]) -> list[FloatArray]:
        start, stop = (part.start + cycle * part.length for cycle in cycles)
        y_rows = design.order(start, stop)
        of_x = transform(problem.x, y_rows if x_orders is design.order else x_orders(start, stop))
        of_y = xp.conj(transform(problem.y, y_rows))
        execution.advance((stop - start) / problem.x.n)
        return [_products(of_x[a, ...], of_y[b, ...]) for a, b in problem.subtables]

    per_cycle = part.length * max(problem.x.size, problem.y.size)
    chunks = spans(part.count, max(execution.chunk // per_cycle, _fewest_cycles(problem)))
    totals: list[FloatArray] = []
    for spectra in (execution if len(chunks) > 1 else execution.inline()).map(of_chunk, chunks):
        totals = _added(totals, spectra)
    return totals


def _fewest_cycles(problem: Problem) -> int:
    """The cycles in a chunk whose features are no larger than the tables, which are held anyway."""
    per_feature = problem.workload.entries // max(problem.x.size, problem.y.size)
    return min(FEWEST_CYCLES_A_CHUNK, 2 * per_feature)


def _products(of_x: FloatArray, of_y: FloatArray) -> FloatArray:
    """At each frequency, the sum over cycles. The axes are (feature, order, cycle, frequency)."""
    xp = namespace(of_x)
    if of_x.shape[2] == 1:
        return row_major(of_x)[:, None, :, 0, :] * row_major(of_y)[None, :, :, 0, :]
    products = xp.permute_dims(of_x, (1, 3, 0, 2)) @ xp.permute_dims(of_y, (1, 3, 2, 0))
    return xp.permute_dims(products, (2, 3, 0, 1))


def _added(totals: list[FloatArray], terms: list[FloatArray]) -> list[FloatArray]:
    for total, term in zip(totals, terms, strict=False):
        total += term
    return totals or terms
