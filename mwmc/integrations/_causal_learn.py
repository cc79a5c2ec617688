"""`independence_test` as a conditional independence test for causal-learn."""

import hashlib
import pickle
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
        # causal-learn 0.1.4 checks neither a loaded cache's options nor the middle of its data, so
        # both are part of each key.
        options = n_resamples, None if rng is None else self._tester.seed, sorted(coded)
        content = pickle.dumps((options, [each.values for each in self._columns]))
        self._tag = hashlib.sha256(content).hexdigest()[:16]
        self.check_cache_method_consistent(NAME, self._tag)

    def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
        *roles, key = self.get_formatted_XYZ_and_cachekey(X, Y, condition_set)
        key = f"{key} {self._tag}"
        if key not in self.pvalue_cache:
            variables = ([self._columns[j] for j in role] for role in roles)
            self.pvalue_cache[key] = self._tester(*variables).pvalue
        return float(self.pvalue_cache[key])


def register() -> str:
    register_ci_test(NAME, CausalLearnTest)
    return NAME
