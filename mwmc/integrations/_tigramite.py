"""`independence_test` as a conditional independence test for tigramite."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from tigramite.independence_tests.independence_tests_base import CondIndTest

from .._api.independence.result import IndependenceResult
from .._core.arrays import HostArray
from .._core.graphs.scores import Score
from ._queries import Tester, column

# Variables, each with its lag.
Lagged: TypeAlias = Sequence[tuple[int, int]]


class TigramiteTest(CondIndTest):  # type: ignore[misc]
    """Tigramite asks for the value and the p-value in two calls, so the result is kept between.

    The p-value comes through its hook for shuffle tests, the only one that receives the data.
    """

    measure = "mwmc"
    two_sided = False

    def __init__(self, tester: Tester, mask_type: str | None) -> None:
        super().__init__(mask_type=mask_type, significance="shuffle_test")
        self._tester = tester
        self._latest: tuple[HostArray, IndependenceResult] | None = None
        self._names: list[str] = []

    def run_test(
        self, X: Lagged, Y: Lagged, Z: Lagged | None = None, *more: object, **options: object
    ) -> object:
        """As tigramite's, which passes on no names for the messages."""
        known = self.dataframe.var_names if self.dataframe else {}
        lagged = dict.fromkeys(map(tuple, (*X, *Y, *(Z or ()))))
        self._names = [f"{known[j]} at lag {-lag}" for j, lag in lagged if 0 <= j < len(known)]
        try:
            return super().run_test(X, Y, Z, *more, **options)
        finally:
            self._names = []

    def get_model_selection_criterion(self, j: int, parents: Lagged, tau_max: int = 0) -> float:
        """For `pc_alpha=None`: minus the penalised likelihood that `discover` scores orders by."""
        array, xyz, types = self.dataframe.construct_array(
            X=[(j, 0)], Y=[(j, 0)], Z=parents, tau_max=tau_max, mask_type=self.mask_type
        )
        rows = np.flatnonzero(xyz > 0)
        nominal = [types is not None and types[row].all() for row in rows]
        return -Score(list(array[rows].astype(float)), nominal).best(0, 2 ** len(rows) - 2)[0]

    def get_dependence_measure(
        self, array: HostArray, xyz: HostArray, data_type: HostArray | None = None
    ) -> float:
        self._latest = array, self._test(array, xyz, data_type)
        return self._latest[1].coefficient

    def get_shuffle_significance(
        self, array: HostArray, xyz: HostArray, value: float, data_type: HostArray | None = None
    ) -> float:
        latest, self._latest = self._latest, None
        if latest is not None and latest[0] is array:
            return latest[1].pvalue
        return self._test(array, xyz, data_type).pvalue

    def _test(
        self, array: HostArray, xyz: HostArray, data_type: HostArray | None
    ) -> IndependenceResult:
        by_role = [f"{'XYZ'[role]}[{j}]" for j, role in enumerate(xyz)]
        columns = [
            column(name, array[j], data_type is not None and data_type[j].all())
            for j, name in enumerate(self._names if len(self._names) == len(xyz) else by_role)
        ]
        return self._tester(
            *([c for c, r in zip(columns, xyz, strict=True) if r == role] for role in range(3))
        )
