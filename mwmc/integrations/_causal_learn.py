"""`independence_test` as a conditional independence test for causal-learn."""

from collections.abc import Iterable

from causallearn.utils.cit import CIT_Base, register_ci_test

from .._core.arrays import HostArray
from .._inputs.options import DEFAULT_RESAMPLES, Seed, whole_number
from ._queries import Tester, column

NAME = "mwmc"


class CausalLearnTest(CIT_Base):  # type: ignore[misc]
    def __init__(
        self,
        data: HostArray,
        *,
        categorical: Iterable[int] = (),
        n_resamples: int = DEFAULT_RESAMPLES,
        rng: Seed = None,
        cache_path: str | None = None,
    ) -> None:
        super().__init__(data, cache_path)
        coded = {whole_number("categorical", j, 0, data.shape[1] - 1) for j in categorical}
        self._tester = Tester.of(n_resamples, rng)
        self._columns = [column(f"column {j}", v, j in coded) for j, v in enumerate(data.T)]
        self.check_cache_method_consistent(NAME, f"{self._tester}, {sorted(coded)}")

    def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
        *roles, key = self.get_formatted_XYZ_and_cachekey(X, Y, condition_set)
        if key not in self.pvalue_cache:
            variables = ([self._columns[j] for j in role] for role in roles)
            self.pvalue_cache[key] = self._tester(*variables).pvalue
        return float(self.pvalue_cache[key])


def register() -> str:
    register_ci_test(NAME, CausalLearnTest)
    return NAME
