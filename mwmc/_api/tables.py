"""Many tests among the columns of one table, as `discover`, `check_graph` and `select` run them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .._core.arrays import FloatArray, Indices, as_floats, to_device
from .._core.execution import Execution
from .._core.graphs import Answers, Finding, Given, Pair
from .._core.groups import cells
from .._core.regression.confounders import BOX_ROWS
from .._inputs.columns import Column
from .._inputs.roles import Role
from .._inputs.sample import Sample
from .._inputs.variables import read_named
from .answers import answers
from .choice import choose
from .effects import Effects, effect_sizes
from .screen.table import read_roles

# The fits on one conditioning set that are held at a time take about this much, at most.
HELD_BYTES = 10**9
# A fit has some 25 features, each in 5 forms, on at most one box of rows.
FIT_BYTES_A_ROW = 1000
# The sums of a pair take some 40 kB.
WIDEST_TILE = 64


def split_roles(
    table: Mapping[str, object], roles: Mapping[Role, object]
) -> tuple[dict[str, object], dict[Role, list[Column]]]:
    """The table without the columns that play these roles, and each role's columns."""
    passed = {r: part for r, part in roles.items() if not isinstance(part, list | tuple) or part}
    read, taken = read_roles(table, passed)
    return {name: source for name, source in table.items() if name not in taken}, read


def single_columns(table: Mapping[str, object], as_labels: bool = False) -> list[Column]:
    columns = []
    for name, source in table.items():
        column, *others = read_named(name, source, as_labels)
        if others:
            raise ValueError(f"{name} has several columns, but must be one; name each of them")
        columns.append(column)
    return columns


@dataclass(frozen=True)
class TableTest:
    """`independence_test` on numbered columns, each fitted once on each conditioning set.

    It is a `graphs.Test`: a query that cannot be tested gets no answer. `always` are confounders
    of every query.
    """

    columns: Sequence[Column]
    always: Sequence[Column]
    strata: Sequence[Column]
    cluster: Sequence[Column]
    n_resamples: int
    seed: int
    execution: Execution = field(default_factory=Execution)
    # The independent units of the queries that had any, for their effect sizes.
    _units: dict[tuple[int, int, Given], Indices] = field(default_factory=dict)

    @classmethod
    def of(
        cls, columns: Sequence[Column], sample: Sample, n_resamples: int, seed: int
    ) -> "TableTest":
        """With the confounders, strata and clusters of the sample."""
        roles: tuple[Role, ...] = ("given", "strata", "cluster")
        always, strata, cluster = (sample.variables.get(role, ()) for role in roles)
        choose(always, strata, cluster=cluster)  # raises if no query could be answered
        return cls(columns, always, strata, cluster, n_resamples, seed)

    def run_by(self, execution: Execution) -> "TableTest":
        """The caller reports the progress."""
        return replace(self, execution=execution.portion(0))

    def __call__(self, given: Given, pairs: Sequence[Pair]) -> Answers:
        choice = choose(self._z(given), self.strata, cluster=self.cluster)
        variables = [(column,) for column in self.columns]
        for tile in self._tiles(pairs):
            found = answers(choice, variables, tile, self.n_resamples, self.seed, self.execution)
            for pair, answer in zip(tile, found, strict=True):
                if answer.units is not None:
                    self._units[min(pair), max(pair), given] = answer.units
                if answer.testable:
                    yield pair, answer.tail_pvalue

    def effects(self, findings: Mapping[Pair, Finding]) -> dict[Pair, Effects]:
        """Of each pair given its finding's set. Slopes are of the second on the first."""
        groups, units = defaultdict(list), {}
        for (x, y), (_, given) in findings.items():
            own = self._units.get((min(x, y), max(x, y), given))
            groups[given, own is None].append((x, y))
            units[given, own is None] = own
        variables, found = [(column,) for column in self.columns], {}
        for key, pairs in groups.items():
            sizes = effect_sizes(variables, pairs, self._z(key[0]), self.strata, units[key])
            for pair, each in zip(pairs, sizes, strict=True):
                found[pair] = each.beside(findings[pair].pvalue)
        return found

    def arrays(self) -> tuple[list[FloatArray], list[bool]]:
        """The columns and then what is always given, and whether each holds categories."""
        columns = [*self.columns, *self.always]
        values, nominal = [c.values for c in columns], [c.kind == "nominal" for c in columns]
        if self.strata:
            values.append(to_device(cells([column.values for column in self.strata]), values[0]))
            nominal.append(True)
        return list(map(as_floats, values)), nominal

    def units(self) -> Indices:
        """Each row's cluster, or else its own number."""
        if self.cluster:
            return cells([column.values for column in self.cluster])
        return np.arange(self.columns[0].values.shape[0])

    def _z(self, given: Given) -> list[Column]:
        return [*self.always, *(self.columns[j] for j in given)]

    def _tiles(self, pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
        """The pairs in groups whose variables' fits can be held together."""
        n = self.columns[0].values.shape[0]
        side = min(max(1, HELD_BYTES // (2 * FIT_BYTES_A_ROW * min(n, BOX_ROWS))), WIDEST_TILE)
        nodes = sorted({node for pair in pairs for node in pair})
        block = {node: place // side for place, node in enumerate(nodes)}
        tiles: dict[Pair, list[Pair]] = defaultdict(list)
        for x, y in pairs:
            tiles[block[x], block[y]].append((x, y))
        yield from tiles.values()
