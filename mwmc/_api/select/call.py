"""The columns that tell about a target, without the redundant ones."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..._core.graphs import Finding, Search
from ..._core.graphs.blanket import Blanket
from ..._core.graphs.candidates import Candidates
from ..._core.graphs.questions import Questions
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, real_number, seed_from, whole_number
from ..._inputs.roles import Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, check_reading
from ..._inputs.tables import named_columns
from ..._inputs.variables import HasArray, Table, Variable
from ..choice import varies
from ..effects import effect_columns
from ..graphs.nodes import check_design, complete_nodes, numbered_nodes
from ..independence.options import checked_resamples
from ..tables import TableTest, single_columns, split_roles

if TYPE_CHECKING:
    import polars as pl

# Columns times rows that take about five seconds.
LONG_RUN = 500_000


@on_their_device
def select(
    data: Table | HasArray,
    *,
    target: Variable,
    given: Variable | None = None,
    strata: Variable | None = None,
    cluster: Variable | None = None,
    alpha: float = 0.05,
    max_columns: int | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> "pl.DataFrame":
    """Find the columns that tell about a target, without the redundant ones: its Markov blanket.

    Columns are added while `independence_test` finds one that is dependent on the target given
    those already chosen. Then each that the others have made redundant is removed [1]_.

    Parameters
    ----------
    data
        A table, a dict of columns or a matrix, whose columns are then named "0", "1" and so on.
    target
        One column of any type: its name, or its values.
    given
        Columns that are always allowed for, and are no candidates.
    strata, cluster, n_resamples
        As in `independence_test`, for every test.
    alpha
        About the chance of choosing any column that tells nothing. Of m candidates, one enters if
        its p-value is at most alpha / m; of k chosen, one stays if it is at most alpha / k.
    max_columns
        The most columns to choose.
    nan_policy, rng, backend, workers, progress
        As in `discover`.

    Returns
    -------
    A row for each chosen column, in the order of entry: `column`, `pvalue`, the number `n` of
    complete rows, and the effect sizes of `IndependenceResult`. Both are given the other chosen
    columns, and are not adjusted for the selection.

    References
    ----------
    .. [1] I. Tsamardinos, C. F. Aliferis and A. Statnikov (2003), "Algorithms for large scale
       Markov blanket discovery", Proc. 16th FLAIRS Conference, 376-380.

    Examples
    --------
    >>> import mwmc
    >>> mwmc.select(mwmc.datasets.light_tunnel().head(500), target="angle_1")["column"].to_list()
    ['pol_1']
    """
    import polars as pl

    if target is None:
        raise TypeError("target must be a column's name or its values, not None")
    roles: dict[Role, object] = {
        "target": target,
        "given": given,
        "strata": strata,
        "cluster": cluster,
    }
    sources, read = split_roles(named_columns(data), roles)
    selector = Selector.of(alpha, max_columns, n_resamples, rng)
    table, chosen = selector.run(
        single_columns(sources), read, nan_policy, backend, workers, progress
    )
    pairs = {(x, len(table.columns) - 1): finding for x, finding in chosen.items()}
    effects = table.effects(pairs)
    return pl.DataFrame(
        [
            pl.Series("column", [table.columns[x].name for x in chosen], pl.String),
            pl.Series("pvalue", [finding.pvalue for finding in chosen.values()], pl.Float64),
            pl.Series("n", [table.columns[0].values.shape[0]] * len(chosen), pl.Int64),
            *effect_columns([effects[pair] for pair in pairs]),
        ]
    )


@dataclass(frozen=True)
class Selector:
    """`select` with its options checked, on columns that have been read."""

    alpha: float
    max_columns: int | None
    n_resamples: int
    seed: int

    @classmethod
    def of(cls, alpha: float, max_columns: int | None, n_resamples: int, rng: Seed) -> "Selector":
        most = None if max_columns is None else whole_number("max_columns", max_columns, 1)
        alpha = real_number("alpha", alpha, 0, 1)
        return cls(alpha, most, checked_resamples(n_resamples), seed_from(rng))

    def run(
        self,
        candidates: list[Column],
        roles: Mapping[Role, list[Column]],
        nan_policy: NanPolicy = "omit",
        backend: Backend | None = None,
        workers: int | None = None,
        progress: bool | None = False,
    ) -> tuple[TableTest, dict[int, Finding]]:
        """The test, whose last column is the target, and the finding of each chosen column."""
        check_reading(nan_policy, backend)
        if (width := len(roles.get("target", ()))) != 1:
            raise ValueError(f"target has {width} columns; select for one at a time")
        if not candidates:
            raise ValueError("data has no column to choose from, besides the target and the given")
        sample = complete_nodes(candidates, roles, nan_policy, backend)
        check_design(sample, "target")
        # Of copies, the one that comes first in the table is the candidate.
        columns, stand_ins = numbered_nodes(sample.variables["data"])
        place, first = {c.name: j for j, c in enumerate(candidates)}, dict[int, int]()
        for j in sorted(range(len(columns)), key=lambda j: place[columns[j].name]):
            first.setdefault(stand_ins[j], j)
        columns = [columns[j] for j in sorted(first.values()) if varies(columns[j])]
        table = TableTest.of(
            [*columns, *sample.variables["target"]], sample, self.n_resamples, self.seed
        )
        count = len(columns)
        progress = False if progress is None and count * sample.n <= LONG_RUN else progress
        with running(table.columns[0].values, sample.n, workers, progress) as execution:
            questions = Questions(Search(table.run_by(execution), self.alpha, range(count + 1)))
            guess = Candidates(*table.arrays(), count + 1).evidence
            blanket = Blanket(questions, guess, count, self.alpha)
            blanket.run(range(count), self.max_columns or count, execution.advance)
        if questions.too_large:
            warnings.warn(
                f"the selection stopped early, since {sample.n:,} rows are too few to allow for "
                "more columns",
                stacklevel=4,
            )
        return table, blanket.chosen
