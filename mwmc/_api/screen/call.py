"""Every pair of a table's columns."""

from typing import TYPE_CHECKING

import numpy as np

from ..._core.arrays import Array, on_host
from ..._core.screening.columns import screened
from ..._core.screening.discoveries import Fdr, discoveries, pvalues
from ..._core.screening.tiles import tiles
from ..._inputs.backends import Backend
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, seed_from
from ..._inputs.running import running, thread_count
from ..._inputs.sample import NanPolicy, check_reading
from ..._inputs.tables import named_columns
from ..._inputs.variables import HasArray, Table, Variable
from ..choice import choose, varies
from ..independence.options import checked_resamples
from .conditioned import Conditioning
from .options import Selection, check_executor, require_few_pairs
from .result import pairs_frame, with_conditional_columns
from .table import read_roles, read_screened
from .tasks import Executor, Job

if TYPE_CHECKING:
    import polars as pl

# Columns in a block: on a CPU, on a GPU, and given confounders. Tall tables have narrower ones.
CPU_WIDTH, GPU_WIDTH, GIVEN_WIDTH = 256, 512, 48
# Values in a block. Each takes 17 bytes in a task for an executor, and 1,000 in a regression's fit.
BLOCK_VALUES, GIVEN_BLOCK_VALUES = 2**25, 2**18
# Pairs times rows that take about five seconds. A pair given confounders costs far more.
LONG_RUN, GIVEN_COST = 2 * 10**9, 500


def screen(
    data: Table | HasArray,
    *,
    target: Variable | int | None = None,
    given: Variable | int | None = None,
    fdr: Fdr = "bh",
    top: int | None = None,
    max_qvalue: float | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
) -> "pl.DataFrame":
    """Test every pair of a table's columns for dependence, or every column against a target.

    Parameters
    ----------
    data
        A frame, a dict of columns, or a matrix, whose columns are named "0", "1" and so on.
        Identifiers, free text and columns with over 1,000 categories are left out, and named in
        one `ColumnsLeftOutWarning`.
    target
        Test each other column against this one only: a name, an expression or an array. With
        several columns, against each of them.
    given
        Confounders, of the same kinds. Each pair then gets the p-value of `independence_test`,
        which costs milliseconds instead of microseconds.
    fdr
        The q-values: Benjamini and Hochberg's ("bh"), or Benjamini and Yekutieli's ("by"), which
        are larger and hold under any dependence among the tests.
    top, max_qvalue
        Keep only so many of the strongest pairs, or those with a q-value up to this. The q-values
        still count every pair. Over 10 million pairs, one of them is needed.
    n_resamples
        For the permutation test, which answers if `given` is discrete and its cells are filled.
    nan_policy
        With "omit", each pair uses the rows in which both columns, and `given`, are present.
    rng
        For that test too. All other p-values come from formulas, and draw nothing.
    backend, workers
        As in `wit`.
    executor
        Runs the tiles: a Dask `Client`, or an executor of `concurrent.futures`.
    progress
        Show a progress bar. By default, on runs of over a few seconds in a terminal or notebook.

    Returns
    -------
    polars.DataFrame
        A row for each pair, the strongest evidence first: `x` and `y` (the target, if any), `n`,
        `coefficient`, `pvalue`, `qvalue`, and the plain `pearson` and `spearman` correlations,
        which are null for categories without an order. With `given` there are three more:
        `tail_pvalue`, on which the q-values rest, is `pvalue` or an estimate below it where no
        permutation reached the statistic; `robustness_value` and `testable` are as in
        `IndependenceResult`, and a pair with too few complete rows is not testable either.

    References
    ----------
    .. [1] Y. Benjamini and Y. Hochberg (1995), "Controlling the false discovery rate: a practical
       and powerful approach to multiple testing", J. R. Stat. Soc. B 57(1), 289-300.
    .. [2] Y. Benjamini and D. Yekutieli (2001), "The control of the false discovery rate in
       multiple testing under dependency", Ann. Statist. 29(4), 1165-1188.

    Examples
    --------
    >>> import mwmc
    >>> found = mwmc.screen(mwmc.datasets.auto_mpg(), target="mpg", top=2)
    >>> found["x"].to_list()
    ['weight', 'horsepower']
    """
    selection = Selection.of(fdr, top, max_qvalue)
    check_reading(nan_policy, backend)
    n_resamples, seed = checked_resamples(n_resamples), seed_from(rng)
    check_executor(executor)
    sources = named_columns(data)
    roles, taken = read_roles(sources, {"target": target, "given": given})
    sources = {name: source for name, source in sources.items() if name not in taken}
    targets = len(roles.get("target", ()))
    pairs = len(sources) * targets if targets else len(sources) * (len(sources) - 1) // 2
    require_few_pairs(pairs, selection.keeps_all)
    table = read_screened(sources, roles, nan_policy, backend if executor is None else "numpy")

    columns, like = [*table.columns, *table.targets], table.columns[0].values
    conditioned = any(map(varies, table.given))
    if conditioned:
        choose(table.given)  # refuses too few rows
    work = (pairs + 100 * len(columns)) * max(like.shape[0], 500)
    work *= GIVEN_COST if conditioned else 1
    shown = False if progress is None and work <= LONG_RUN else progress
    # BLAS has threads of its own for the matrix products, which take half of a tile's time.
    threads = max(1, thread_count(None) // 2) if workers is None else workers
    with running(like, work // 100, threads, shown) as execution:
        prepared = execution.for_sorting(like).map(
            lambda c: screened(c.values, c.missing, c.kind == "nominal"), columns
        )
        # By name, so that the order of the columns does not change even the rounding.
        order = sorted(range(len(table.columns)), key=lambda j: columns[j].name)
        ready, last = list(prepared), range(len(order), len(columns))
        job = Job(
            ready, tiles(ready, order, last, _width(like, conditioned, backend)), backend, executor
        )
        # The share of the progress bar for testing. The rest is for describing the pairs kept.
        share = 0.5 if selection.keeps_all and not conditioned else 0.95
        if conditioned:
            conditioning = Conditioning(table.given, n_resamples, seed, backend)
            tested = job.test_given(columns, conditioning, execution.portion(share))
        else:
            tested = job.test(execution.portion(share))
        kept, qvalues = discoveries(tested[0], selection.fdr, selection.top, selection.max_qvalue)
        require_few_pairs(len(kept), keeps_all=True)
        tested = tested[:, kept]
        members, described = job.describe(kept, execution.portion(1 - share))
    frame = pairs_frame(columns, np.sort(members, axis=0), described, pvalues(tested[0]), qvalues)
    return (
        with_conditional_columns(frame, tested if conditioned else None) if table.given else frame
    )


def _width(like: Array, conditioned: bool, backend: Backend | None) -> int:
    usual = CPU_WIDTH if on_host(like) and backend != "cupy" else GPU_WIDTH
    most, values = (GIVEN_WIDTH, GIVEN_BLOCK_VALUES) if conditioned else (usual, BLOCK_VALUES)
    return min(most, max(2, values // like.shape[0]))
