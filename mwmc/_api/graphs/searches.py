"""One run of either search on a sample, and its repeats on subsamples."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..._core.arrays import BoolArray, to_device
from ..._core.execution import Execution
from ..._core.graphs import (
    Finding,
    Knowledge,
    Pair,
    Pattern,
    Search,
    Skeleton,
    Test,
    find_colliders,
    find_skeleton,
    orient,
)
from ..._inputs.columns import Column
from ..._inputs.roles import Role
from ..._inputs.sample import Sample, complete_rows, single_column
from ..tables import TableTest
from .options import Method
from .tests import default_test, wavelet_test


@dataclass(frozen=True)
class Found:
    """On numbered nodes. `separations` may run more tests."""

    skeleton: Skeleton
    pattern: Pattern
    n_tests: int
    separations: Callable[[], Mapping[Pair, Finding]]


@dataclass(frozen=True)
class Plan:
    """What a search needs but the rows. `wit_options` is None for the default test."""

    method: Method
    alpha: float
    max_depth: int | None
    knowledge: Knowledge
    wit_options: Mapping[str, object] | None = None

    def run(self, table: TableTest, stand_ins: Sequence[int], execution: Execution) -> Found:
        if self.wit_options is not None:
            for column in table.columns:
                single_column(Sample({"x": (column,)}, 0, 0), "x", "wit")
            options = table.n_resamples, table.seed, execution.portion(0), self.wit_options
            return self.by_pc(wavelet_test(table.columns, *options), stand_ins, execution)
        if self.method == "pc":
            return self.by_pc(default_test(table.run_by(execution)), stand_ins, execution)
        from ..._core.graphs.by_order import Data, search_by_order, separations

        units = table.units()
        data = Data(*table.arrays(), len(units) / (units.max() + 1))
        search = Search(table.run_by(execution), self.alpha, stand_ins, execution.advance)
        found = search_by_order(search, data, self.knowledge)
        later = partial(separations, Search(table, self.alpha, stand_ins), found)
        return Found(found.skeleton, found.pattern, found.skeleton.n_tests, later)

    def by_pc(self, test: Test, stand_ins: Sequence[int], execution: Execution) -> Found:
        search = Search(test, self.alpha, stand_ins, execution.advance)
        skeleton = find_skeleton(search, self.knowledge, self.max_depth)
        triples = find_colliders(search, skeleton, self.max_depth)
        return Found(
            skeleton,
            orient(skeleton, triples, self.knowledge),
            skeleton.n_tests + triples.n_tests,
            lambda: {pair: skeleton.findings[pair] for pair in skeleton.separated},
        )

    def stabilities(
        self, table: TableTest, stand_ins: Sequence[int], count: int, execution: Execution
    ) -> Counter[Pair]:
        """In how many of `count` halves of the rows, or of the clusters, each pair is adjacent.

        Rows are drawn without replacement (Meinshausen and Bühlmann 2010), since the repeated rows
        of a bootstrap sample look like dependence.
        """
        rng, units, found = np.random.default_rng(table.seed), table.units(), Counter[Pair]()
        for _ in range(count):
            kept = rng.permutation(units.max() + 1) < (units.max() + 2) // 2
            try:
                half = _without(table, to_device(~kept[units], table.columns[0].values))
                pattern = self.run(half, stand_ins, execution.portion(1 / count)).pattern
            except ValueError as error:
                raise ValueError(f"n_subsamples searches halves of the data: {error}") from error
            found.update((min(pair), max(pair)) for pair in pattern.arrows | pattern.undirected)
        return found


def _without(table: TableTest, dropped: BoolArray) -> TableTest:
    parts: dict[Role, Sequence[Column]] = {
        "data": table.columns,
        "strata": table.strata,
        "cluster": table.cluster,
    }
    marked = {
        role: [replace(c, missing=dropped) for c in own] for role, own in parts.items() if own
    }
    sample = complete_rows(marked, "omit", None)
    return TableTest.of(sample.variables["data"], sample, table.n_resamples, table.seed)
