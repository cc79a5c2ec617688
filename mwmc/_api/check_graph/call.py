"""Whether the data contradict a causal graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..._core.arrays import Floats
from ..._core.execution import Execution
from ..._core.graphs import Finding, Given, Pair
from ..._core.graphs.separation import ancestors, separators
from ..._core.regression.confounders import TooFewRowsError
from ..._inputs.backends import Backend, mover
from ..._inputs.columns import Column
from ..._inputs.devices import on_their_device
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, seed_from
from ..._inputs.roles import Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, check_reading, common_length, complete_rows, missing_rows
from ..._inputs.tables import named_columns
from ..._inputs.variables import HasArray, Table, Variable
from ..effects import Effects, effect_columns
from ..graphs.nodes import check_design
from ..independence.options import checked_resamples
from ..tables import TableTest, single_columns, split_roles
from .drawing import Claim, Edges, read_claim

if TYPE_CHECKING:
    import polars as pl

# Pairs times rows that take about five seconds.
LONG_RUN = 100_000


@on_their_device
def check_graph(
    data: Table | HasArray,
    edges: Edges,
    *,
    unmeasured: Iterable[str] | None = None,
    strata: Variable | None = None,
    cluster: Variable | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> "pl.DataFrame":
    """Test the conditional independences that a causal graph implies.

    Each pair of measured nodes that some set d-separates [1]_ gets one `independence_test`, given
    the parents of its later node or what must stand in for unmeasured ones. The data contradict the
    graph if an `adjusted_pvalue` is small: by Holm's method [2]_, a true graph has one at or below
    0.05 about 5% of the time or less.

    Parameters
    ----------
    data
        A table, a dict of columns or a matrix. Columns that are not in the graph play no part.
    edges
        (cause, effect) pairs or a frame of them, a networkx `DiGraph`, a string in dagitty's
        language such as `"dag { a -> b <- c }"`, or what `discover` returned. A pair that goes both
        ways is undirected, `("d",)` is a node without edges, and `<->` is a hidden common cause.
    unmeasured
        Nodes to treat as unmeasured. So are those that `data` lacks, or that dagitty marks latent.
    strata, cluster, n_resamples
        As in `independence_test`, for every test.
    nan_policy
        With "omit", each test uses the rows in which its own columns are complete.
    rng, backend, workers, progress
        As in `discover`.

    Returns
    -------
    A row for each implied independence, the worst first: `x`, `y`, `given` (a list), `pvalue`
    (the test's `tail_pvalue`), `adjusted_pvalue`, `n`, `testable`, and the effect sizes of
    `IndependenceResult`. If no test is possible, the p-values are null. A graph that implies
    nothing gives no rows.

    References
    ----------
    .. [1] J. Pearl (2009), Causality, 2nd edition, Cambridge University Press.
    .. [2] S. Holm (1979), "A simple sequentially rejective multiple test procedure", Scand. J.
       Statist. 6(2), 65-70.

    Examples
    --------
    >>> import mwmc
    >>> claim = "dag { cylinders -> weight -> mpg; modelyear }"
    >>> found = mwmc.check_graph(mwmc.datasets.auto_mpg(), claim, rng=0)
    >>> found.row(0)[:3], found["adjusted_pvalue"][0] < 1e-20
    (('modelyear', 'mpg', ['weight']), True)
    """
    n_resamples, seed = checked_resamples(n_resamples), seed_from(rng)
    check_reading(nan_policy, backend)
    table = named_columns(data)
    sources, design = split_roles(table, {"strata": strata, "cluster": cluster})
    claim = read_claim(edges, table, unmeasured)
    if taken := [name for name in claim.measured if name not in sources]:
        raise ValueError(
            f"{taken[0]} is a node of the graph, so it cannot be strata or cluster too"
        )
    columns = single_columns({name: sources[name] for name in claim.measured})
    n, implied = common_length({"data": columns, **design}), _implied(claim)
    if len(whole := [column for column in columns if missing_rows(column) is None]) > 1:
        check_design(complete_rows({"data": whole, **design}, nan_policy, backend), "data")
    checks = _Checks(columns, design, n_resamples, seed, nan_policy, backend)
    progress = False if progress is None and len(implied) * max(n, 500) <= LONG_RUN else progress
    like = mover(backend, [column.values for column in columns])(columns[0].values[:1])
    with running(like, n, workers, progress) as execution:
        rows = checks.run({pair: sets[0] for pair, sets in implied.items()}, execution)
        # A smaller set may allow the test that the first did not.
        again = {p: sets[1] for p, sets in implied.items() if not rows[p].effects}
        rows |= {
            p: row for p, row in checks.run(again, execution.portion(0)).items() if row.effects
        }
    return _frame(claim.measured, rows)


class _Row(NamedTuple):
    """A test that could not be made has no effects."""

    finding: Finding
    n: int
    effects: Effects | None


def _implied(claim: Claim) -> dict[Pair, list[Given]]:
    """An ancestor comes before its descendant, so that slopes run the way of the arrows."""
    measured, found = set(range(len(claim.measured))), {}
    for x, y in combinations(sorted(measured), 2):
        if sets := separators(claim.parents, x, y, measured):
            backwards = y in ancestors(claim.parents, [x]) or (
                x not in ancestors(claim.parents, [y])
                and len(claim.parents[x]) > len(claim.parents[y])
            )
            found[(y, x) if backwards else (x, y)] = [tuple(sorted(each)) for each in sets]
    return found


@dataclass(frozen=True)
class _Checks:
    """The columns still have their gaps."""

    columns: Sequence[Column]
    design: Mapping[Role, list[Column]]
    n_resamples: int
    seed: int
    nan_policy: NanPolicy
    backend: Backend | None

    def run(self, queries: Mapping[Pair, Given], execution: Execution) -> dict[Pair, _Row]:
        """Queries with the same set and the same complete rows share their fits."""
        gappy = {j for j, column in enumerate(self.columns) if missing_rows(column) is not None}
        groups, rows = defaultdict(list), dict[Pair, _Row]()
        for pair, given in queries.items():
            groups[given, frozenset(gappy.intersection(pair))].append(pair)
        for (given, _), pairs in groups.items():
            rows |= self._group(given, pairs, execution)
            execution.advance(len(pairs) / len(queries))
        return rows

    def _group(self, given: Given, pairs: Sequence[Pair], execution: Execution) -> dict[Pair, _Row]:
        used = sorted({*given, *(node for pair in pairs for node in pair)})
        columns, place = [self.columns[j] for j in used], {j: k for k, j in enumerate(used)}
        names = ", ".join(self.columns[j].name for j in (*pairs[0], *given))
        sample = complete_rows(
            {"data": columns, **self.design}, self.nan_policy, self.backend, names
        )
        table = TableTest.of(sample.variables["data"], sample, self.n_resamples, self.seed)
        local, z = [(place[x], place[y]) for x, y in pairs], tuple(place[j] for j in given)
        try:
            found = {pair: Finding(p, z) for pair, p in table.run_by(execution)(z, local)}
        except TooFewRowsError:
            if not given:
                raise
            found = {}
        effects = table.effects(found)
        return {
            pair: _Row(
                Finding(found[k].pvalue if k in found else inf, given), sample.n, effects.get(k)
            )
            for pair, k in zip(pairs, local, strict=True)
        }


def holm(ascending: Floats) -> Floats:
    """The adjusted p-values, max over j ≤ i of (m - j + 1) · p_j, and at most 1."""
    return np.minimum(np.maximum.accumulate(ascending * np.arange(len(ascending), 0, -1)), 1)


def _frame(names: Sequence[str], found: Mapping[Pair, _Row]) -> "pl.DataFrame":
    import polars as pl

    def rank(pair: Pair) -> tuple[float, float, Pair]:
        finding, _, effects = found[pair]
        return finding.pvalue, -effects.strength.estimate if effects else 0, pair

    pairs = sorted(found, key=rank)
    rows = [found[pair] for pair in pairs]
    pvalues = np.array([row.finding.pvalue for row in rows if row.effects])
    untested = [None] * (len(rows) - len(pvalues))
    given = [[names[j] for j in row.finding.given] for row in rows]
    return pl.DataFrame(
        [
            pl.Series("x", [names[x] for x, _ in pairs], pl.String),
            pl.Series("y", [names[y] for _, y in pairs], pl.String),
            pl.Series("given", given, pl.List(pl.String)),
            pl.Series("pvalue", [*pvalues, *untested], pl.Float64),
            pl.Series("adjusted_pvalue", [*holm(pvalues), *untested], pl.Float64),
            pl.Series("n", [row.n for row in rows], pl.Int64),
            pl.Series("testable", [row.effects is not None for row in rows], pl.Boolean),
            *effect_columns([row.effects for row in rows]),
        ]
    )
