"""A screen from start to end: read the table, test every pair, and describe those that are kept."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ..._core.arrays import Array, Floats, namespace, on_host
from ..._core.execution import Execution, cache_sized, spans
from ..._core.screening.columns import Screened, screened, screened_together
from ..._core.screening.discoveries import Fdr, discoveries, pvalues
from ..._core.screening.tiles import tiles
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..._inputs.roles import Role
from ..._inputs.running import running, thread_count
from ..._inputs.sparse import is_annotated
from ..._inputs.tables import annotated_columns, named_columns
from ..choice import varies
from .conditioned import LOG_TAIL, TESTABLE, Conditioning
from .effects import pair_effects, rows_with_effects
from .fitted import Fitting
from .lazy import Lazy
from .options import Options, Selection, require_few_pairs
from .result import pairs_frame, with_conditional_columns, with_effects
from .retests import retest
from .samples import chosen
from .table import ScreenedTable, read_roles, read_screened
from .tasks import Job

if TYPE_CHECKING:
    import polars as pl

# Columns in a block, on a CPU, on a GPU, and if each pair is tested by itself. Tall tables have
# narrower ones.
CPU_WIDTH, GPU_WIDTH, GIVEN_WIDTH = 256, 512, 48
# Values in a block. Each takes 17 bytes in a task for an executor, and up to 1,000 in a fit.
BLOCK_VALUES, GIVEN_BLOCK_VALUES, BRIEF_BLOCK_VALUES = 2**25, 2**18, 2**21
# Values that are ranked and binned together.
BINNED_VALUES = 2**15
# Pairs times rows that take about five seconds. To fit a column costs as much as so many pairs.
LONG_RUN, FIT_COST = 2 * 10**9, 4000
# Given confounders, up to so many pairs each get the test of `independence_test`, whatever it
# costs.
FEW_PAIRS = 500


@dataclass(frozen=True)
class Screening:
    """The `pairs` that were kept, and the log p-values of all, of which some were `untestable`."""

    pairs: "pl.DataFrame"
    logs: Floats
    untestable: int

    def findings(self, fdr: Fdr, max_qvalue: float) -> int:
        return len(discoveries(self.logs, fdr, len(self.logs), max_qvalue)[0])


def run_screen(
    data: object, roles: Mapping[Role, object], selection: Selection, options: Options
) -> Screening:
    sources, notes = annotated_columns(data) if is_annotated(data) else (named_columns(data), {})
    read, taken = read_roles(sources | notes, roles)
    sources = {name: source for name, source in sources.items() if name not in taken}
    require_few_pairs(_pairs(len(sources), len(read.get("target", ()))), selection.keeps_all)
    backend = options.backend if options.executor is None else "numpy"
    table = read_screened(sources, read, options.nan_policy, backend)

    columns, like = table.columns, table.columns[0].values
    pairs = _pairs(len(columns) - table.targets, table.targets)
    conditioning, fitting = _conditional_tests(table, pairs, options)
    fits = 0 if conditioning is None else pairs if fitting is None else len(columns) + pairs // 1000
    work = (pairs + 100 * len(columns) + FIT_COST * fits) * max(like.shape[0], 500)
    shown = False if options.progress is None and work <= LONG_RUN else options.progress
    # BLAS has threads of its own for the matrix products, which take half of a tile's time.
    threads = max(1, thread_count(None) // 2) if options.workers is None else options.workers
    with running(like, work // 100, threads, shown) as execution:
        job = _job(table, _width(like, options.backend, conditioning, fitting), options, execution)
        # The share of the progress bar for testing. The rest is for describing the pairs kept.
        share = 0.5 if selection.keeps_all and conditioning is None else 0.95
        if conditioning is None:
            tested = job.test(execution.portion(share))
        elif fitting is None:
            tested = job.test_given(columns, conditioning, execution.portion(share))
        else:
            job = replace(job, tiles=fitting.ordered(job.tiles))
            tested = job.test_fitted(columns, fitting, execution.portion(share))
            retest(tested, job, columns, conditioning, fitting)
        logs = tested[LOG_TAIL]
        kept, qvalues = discoveries(logs, selection.fdr, selection.top, selection.max_qvalue)
        require_few_pairs(len(kept), keeps_all=True)
        # A conditional test has a coefficient of its own.
        described = job.describe(kept, conditioning is None, execution.portion(1 - share))
    members = np.sort(job.members(kept), axis=0)
    frame = pairs_frame(columns, members, described, pvalues(logs[kept]), qvalues)
    if table.held:
        frame = with_conditional_columns(frame, tested[:, kept] if conditioning else None)
    count = rows_with_effects(selection.effects, qvalues, like.shape[0])
    frame = with_effects(
        frame, pair_effects(columns, members[:, :count], table.held, options.backend)
    )
    return Screening(frame, logs, int(np.sum(tested[TESTABLE] == 0)) if conditioning else 0)


def _pairs(columns: int, targets: int) -> int:
    return columns * targets if targets else columns * (columns - 1) // 2


def _conditional_tests(
    table: ScreenedTable, pairs: int, options: Options
) -> tuple[Conditioning | None, Fitting | None]:
    """The test of each pair by itself, unless nothing is held; and that of a wide table."""
    chosen(table.held)  # refuses too few rows or clusters
    if not any(varies(column) for columns in table.held.values() for column in columns):
        return None, None
    conditioning = Conditioning(table.held, options.n_resamples, options.seed, options.backend)
    if pairs <= FEW_PAIRS:
        return conditioning, None
    return conditioning, Fitting.of(
        table.held, table.targets or len(table.columns), options.backend
    )


def _job(table: ScreenedTable, width: int, options: Options, execution: Execution) -> Job:
    places = range(len(table.columns))
    ready: Sequence[Screened] = Lazy(partial(_binned, table.columns, j) for j in places)
    ready = ready if table.sparse else _all_binned(table.columns, execution)
    count, names = len(places) - table.targets, [column.name for column in table.columns]
    # By name, so that the order of the columns does not change even the rounding.
    order = sorted(places[:count], key=names.__getitem__)
    every = tiles([column.kind for column in ready], order, places[count:], width)
    return Job(ready, every, options.backend, options.executor)


def _binned(columns: Sequence[Column], j: int) -> Screened:
    column = columns[j]
    return screened(column.values, column.missing, column.kind == "nominal")


def _all_binned(columns: Sequence[Column], execution: Execution) -> list[Screened]:
    """Complete columns of float64 go in batches, since a GPU pays for each operation."""
    like = columns[0].values
    most, dtype = cache_sized(BINNED_VALUES, like) // like.shape[0], namespace(like).float64
    plain = [
        j
        for j, c in enumerate(columns)
        if most > 1 and c.missing is None and c.kind != "nominal" and c.values.dtype == dtype
    ]
    batches = [plain[start:stop] for start, stop in spans(len(plain), most)]
    batches += [[j] for j in sorted(set(range(len(columns))).difference(plain))]

    def of_batch(batch: list[int]) -> list[Screened]:
        if len(batch) == 1:
            return [_binned(columns, batch[0])]
        return screened_together([columns[j].values for j in batch])

    found = chain.from_iterable(execution.for_sorting(like).map(of_batch, batches))
    by_place = dict(zip(chain.from_iterable(batches), found, strict=True))
    return [by_place[j] for j in range(len(columns))]


def _width(
    like: Array, backend: Backend | None, conditioning: Conditioning | None, fitting: Fitting | None
) -> int:
    usual = CPU_WIDTH if on_host(like) and backend != "cupy" else GPU_WIDTH
    usual = min(usual, GIVEN_WIDTH) if conditioning and not fitting else usual
    given = BRIEF_BLOCK_VALUES if fitting and fitting.brief else GIVEN_BLOCK_VALUES
    return min(usual, max(2, (given if conditioning else BLOCK_VALUES) // like.shape[0]))
