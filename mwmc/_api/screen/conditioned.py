"""A tile of pairs given confounders: each pair takes the test that `independence_test` would."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Floats, Mask
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from .samples import Held, shared_samples

# The rows of a tile's result. The first orders the pairs and gives their q-values.
LOG_TAIL, PVALUE, COEFFICIENT, ROBUSTNESS, TESTABLE = range(ROWS := 5)
_NO_TEST = (0.0, 1.0, 0.0, np.nan, 0.0)


def result_rows(
    tail: Floats, pvalue: Floats, coefficient: Floats, robustness: Floats, testable: Floats | Mask
) -> Floats:
    """Pairs whose p-values underflow are ordered by their coefficients."""
    logs = np.log(tail) - coefficient * (tail <= sys.float_info.min)
    return np.array([logs, pvalue, coefficient, robustness, testable])


@dataclass(frozen=True)
class Conditioning:
    """The complete columns that are `held`, and the options of the test."""

    held: Held
    n_resamples: int
    seed: int
    backend: Backend | None

    def test(self, x: Sequence[Column], y: Sequence[Column], wanted: Mask) -> Floats:
        """A column for each `wanted` pair of one of x and one of y."""
        columns, offset = (x, 0) if y is x else ([*x, *y], len(x))
        return self.test_pairs(columns, [(i, offset + j) for i, j in np.argwhere(wanted).tolist()])

    def test_pairs(self, columns: Sequence[Column], pairs: Sequence[tuple[int, int]]) -> Floats:
        """A column for each pair. Those with the same complete rows share their fits."""
        found = np.tile(_NO_TEST, (len(pairs), 1)).T
        for sample in shared_samples(columns, pairs, self.held, self.backend):
            rows = [
                (a.tail_pvalue, a.pvalue, a.coefficient, a.robustness_value, a.testable)
                for a in sample.answers(self.n_resamples, self.seed)
            ]
            found[:, sample.places] = result_rows(*np.array(rows, dtype=np.float64).T)
        return found
