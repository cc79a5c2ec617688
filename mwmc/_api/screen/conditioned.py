"""A tile of pairs given confounders: each pair takes the test that `independence_test` would."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..._core.arrays import Floats, Mask, to_host
from ..._core.execution import Execution
from ..._core.regression.confounders import TooFewRowsError
from ..._inputs.backends import Backend
from ..._inputs.columns import FEWEST_ROWS, Column
from ..._inputs.running import running
from ..._inputs.sample import complete_rows
from ..choice import Answer, answers, choose, regression_on

# The rows of a tile's result. The first orders the pairs and gives their q-values.
LOG_TAIL, PVALUE, COEFFICIENT, ROBUSTNESS, TESTABLE = range(5)
_NO_TEST = (0.0, 1.0, 0.0, np.nan, 0.0)


@dataclass(frozen=True)
class Conditioning:
    """Complete confounders, and the options of the test."""

    given: Sequence[Column]
    n_resamples: int
    seed: int
    backend: Backend | None

    def test(self, x: Sequence[Column], y: Sequence[Column], wanted: Mask) -> Floats:
        """A column for each `wanted` pair. Pairs with the same complete rows share their fits."""
        columns, offset = (x, 0) if y is x else ([*x, *y], len(x))
        pairs = [(i, offset + j) for i, j in np.argwhere(wanted).tolist()]
        none = np.zeros(self.given[0].values.shape[0], dtype=bool)
        gaps = [none if c.missing is None else to_host(c.missing) for c in columns]
        sharing: dict[bytes, list[int]] = defaultdict(list)
        for k, (i, j) in enumerate(pairs):
            sharing[np.packbits(gaps[i] | gaps[j]).tobytes()].append(k)
        found = np.tile(_NO_TEST, (len(pairs), 1))
        for members in sharing.values():
            i, j = pairs[members[0]]
            if np.count_nonzero(~(gaps[i] | gaps[j])) >= FEWEST_ROWS:
                found[members] = self._of_complete_rows(columns, [pairs[k] for k in members])
        return found.T

    def _of_complete_rows(self, columns: Sequence[Column], pairs: list[tuple[int, int]]) -> Floats:
        needed = sorted({j for pair in pairs for j in pair})
        read = [columns[j] for j in needed]
        sample = complete_rows({"data": read, "given": list(self.given)}, "omit", self.backend)
        given, variables = sample.variables["given"], [(c,) for c in sample.variables["data"]]
        pairs = [(needed.index(i), needed.index(j)) for i, j in pairs]
        try:
            choice = choose(given)
        except TooFewRowsError:
            return np.array(_NO_TEST)
        with running(given[0].values, 0, 1, False) as execution:
            each = answers(choice, variables, pairs, self.n_resamples, self.seed, execution)
            found = [replace(answer, outcome=None) for answer in each]
            tails = self._tails(found, given, variables, pairs, execution)
        rows = [(a.pvalue, a.coefficient, a.robustness_value, a.testable) for a in found]
        return np.column_stack([np.log(tails), np.array(rows, dtype=np.float64)])

    def _tails(
        self,
        found: Sequence[Answer],
        given: Sequence[Column],
        variables: Sequence[Sequence[Column]],
        pairs: Sequence[tuple[int, int]],
        execution: Execution,
    ) -> Floats:
        """The p-values, continued below the permutation test's floor by the regression test.

        At the floor of 1 / (1 + n_resamples), no pair would survive a correction for thousands.
        """
        tails = np.array([answer.pvalue for answer in found])
        floored = [
            k for k, a in enumerate(found) if a.method != "regression" and not a.pvalue_interval[0]
        ]
        if floored:
            try:
                z = regression_on(given)
            except TooFewRowsError:
                return tails
            again = answers(z, variables, [pairs[k] for k in floored], 0, 0, execution)
            tails[floored] = np.minimum(tails[floored], [answer.pvalue for answer in again])
        return tails
