"""`independence_test` as a conditional independence test for tigramite."""

from tigramite.independence_tests.independence_tests_base import CondIndTest

from .._api.independence.result import IndependenceResult
from .._core.arrays import HostArray
from ._queries import Tester, column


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
        columns = [
            column(f"{'XYZ'[role]}[{j}]", array[j], data_type is not None and data_type[j].all())
            for j, role in enumerate(xyz)
        ]
        return self._tester(
            *([c for c, r in zip(columns, xyz, strict=True) if r == role] for role in range(3))
        )
