"""Every pair of a table's columns."""

from typing import TYPE_CHECKING

from ..._core.screening.discoveries import Fdr
from ..._inputs.backends import Backend
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed
from ..._inputs.roles import Role
from ..._inputs.sample import NanPolicy
from ..._inputs.sparse import HasSparseColumns
from ..._inputs.variables import HasArray, Table, Variable
from .options import Executor, Options, Selection
from .run import run_screen

if TYPE_CHECKING:
    import polars as pl


@on_their_device
def screen(
    data: Table | HasArray | HasSparseColumns,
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
    strata: Variable | int | None = None,
    cluster: Variable | int | None = None,
    effects: bool | int | None = None,
) -> "pl.DataFrame":
    """Test every pair of a table's columns for dependence, or every column against a target.

    Parameters
    ----------
    data
        A frame, a dict of columns, or a matrix, whose columns are named "0", "1" and so on. A
        sparse matrix of SciPy is made dense a few columns at a time. Of an AnnData, the columns of
        `X` are screened, and those of `obs` may be named below. Identifiers, free text and columns
        with over 1,000 categories are left out, and named in one `ColumnsLeftOutWarning`.
    target
        Test each other column against this one only: a name, an expression or an array. With
        several columns, against each of them.
    given
        Confounders, of the same kinds. Up to 500 pairs, each gets the p-value of
        `independence_test`. In a wider table each column is regressed on them once, which gives
        that same p-value unless there are gaps, the confounders are discrete, or the table has
        over 4 million values.
    strata, cluster
        As in `independence_test`. With `cluster`, every pair takes a few milliseconds.
    effects
        How many of the first rows get effect sizes, which take a millisecond or more each; or True
        for all. By default, every row of a result of up to 200, and of a longer one the first 200
        that have a q-value up to 0.05. Past 5,000 observations, that number is smaller.
    fdr
        The q-values: Benjamini and Hochberg's ("bh"), or Benjamini and Yekutieli's ("by"), which
        are larger and hold under any dependence among the tests.
    top, max_qvalue
        Keep only so many of the strongest pairs, or those with a q-value up to this. The q-values
        still count every pair. Over 10 million pairs, one of them is needed.
    n_resamples
        For the permutation test, which answers up to 500 pairs given strata or discrete `given`.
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
        which are null for categories without an order. The q-values rest on `tail_pvalue`, which is
        `pvalue` or an estimate below it where no permutation reached the statistic. With `given`,
        `strata` or `cluster`, `robustness_value` and `testable` follow, and a pair with too few
        complete rows is not testable. Last come `strength`, `trend` and `slope`, each with its
        `_low` and `_high`. `IndependenceResult` describes these.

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
    selection = Selection.of(fdr, top, max_qvalue, effects)
    options = Options.of(nan_policy, rng, backend, workers, executor, progress, n_resamples)
    roles: dict[Role, object] = {
        "target": target,
        "given": given,
        "strata": strata,
        "cluster": cluster,
    }
    return run_screen(data, roles, selection, options).pairs
