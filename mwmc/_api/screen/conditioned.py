"""A tile of pairs given confounders: each pair takes the test that `independence_test` would."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..._core.arrays import Floats, Mask, to_host
from ..._core.regression.confounders import TooFewRowsError
from ..._inputs.backends import Backend
from ..._inputs.columns import FEWEST_ROWS, Column
from ..._inputs.roles import Role
from ..._inputs.running import running
from ..._inputs.sample import complete_rows
from ..choice import Choice, answers, choose

# The rows of a tile's result. The first orders the pairs and gives their q-values.
LOG_TAIL, PVALUE, COEFFICIENT, ROBUSTNESS, TESTABLE = range(ROWS := 5)
_NO_TEST = (0.0, 1.0, 0.0, np.nan, 0.0)


def chosen(held: Mapping[Role, Sequence[Column]]) -> Choice:
    return choose(held.get("given", ()), held.get("strata", ()))


def result_rows(
    tail: Floats, pvalue: Floats, coefficient: Floats, robustness: Floats, testable: Floats | Mask
) -> Floats:
    """Pairs whose p-values underflow are ordered by their coefficients."""
    logs = np.log(tail) - coefficient * (tail <= sys.float_info.min)
    return np.array([logs, pvalue, coefficient, robustness, testable])


@dataclass(frozen=True)
class Conditioning:
    """The complete columns that are `held`, and the options of the test."""

    held: Mapping[Role, Sequence[Column]]
    n_resamples: int
    seed: int
    backend: Backend | None

    def test(self, x: Sequence[Column], y: Sequence[Column], wanted: Mask) -> Floats:
        """A column for each `wanted` pair of one of x and one of y."""
        columns, offset = (x, 0) if y is x else ([*x, *y], len(x))
        return self.test_pairs(columns, [(i, offset + j) for i, j in np.argwhere(wanted).tolist()])

    def test_pairs(self, columns: Sequence[Column], pairs: Sequence[tuple[int, int]]) -> Floats:
        """A column for each pair. Those with the same complete rows share their fits."""

        @cache
        def gaps(j: int) -> Mask:
            column = columns[j]
            none = np.zeros(column.values.shape[0], dtype=bool)
            return none if column.missing is None else to_host(column.missing)

        sharing: dict[bytes, list[int]] = defaultdict(list)
        for k, (i, j) in enumerate(pairs):
            sharing[np.packbits(gaps(i) | gaps(j)).tobytes()].append(k)
        found = np.tile(_NO_TEST, (len(pairs), 1))
        for members in sharing.values():
            i, j = pairs[members[0]]
            if np.count_nonzero(~(gaps(i) | gaps(j))) >= FEWEST_ROWS:
                found[members] = self._of_complete_rows(columns, [pairs[k] for k in members])
        return found.T

    def _of_complete_rows(self, columns: Sequence[Column], pairs: list[tuple[int, int]]) -> Floats:
        places = {j: place for place, j in enumerate(sorted({j for pair in pairs for j in pair}))}
        held = {role: list(each) for role, each in self.held.items()}
        sample = complete_rows({"data": [columns[j] for j in places], **held}, "omit", self.backend)
        variables = [(column,) for column in sample.variables["data"]]
        pairs = [(places[i], places[j]) for i, j in pairs]
        try:
            choice = chosen(sample.variables)
        except TooFewRowsError:
            return np.array(_NO_TEST)
        with running(variables[0][0].values, 0, 1, False) as execution:
            found = [
                (a.tail_pvalue, a.pvalue, a.coefficient, a.robustness_value, a.testable)
                for a in answers(choice, variables, pairs, self.n_resamples, self.seed, execution)
            ]
        return result_rows(*np.array(found, dtype=np.float64).T).T
