"""`independence_test` as a conditional independence test for pgmpy."""

from collections.abc import Hashable, Iterable

from .._inputs.names import column_places
from .._inputs.variables import read_variable
from ._queries import Tester


class PgmpyTest:
    """True for independent. `p_value_` and `effect_size_` are those of the latest query."""

    def __init__(self, data: object, tester: Tester) -> None:
        self._columns = read_variable("data", data)
        self._names = [column.name for column in self._columns]
        self._tester = tester
        self.p_value_, self.effect_size_ = 1.0, 0.0

    def __call__(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **context: object,
    ) -> bool:
        if significance_level < 1 / (1 + self._tester.n_resamples):
            raise ValueError(
                f"{self._tester.n_resamples:,} permutations give no p-value as small as "
                f"significance_level = {significance_level:g}; pass pgmpy_test more n_resamples"
            )
        names = [str(X), str(Y), *sorted(map(str, Z))]
        places = column_places("pgmpy_test's data", names, self._names)
        x, y, *given = (self._columns[place] for place in places)
        result = self._tester([x], [y], given)
        self.p_value_, self.effect_size_ = result.pvalue, result.coefficient
        # pgmpy's threads share this object, so the answer must not be read back from it.
        return result.pvalue > significance_level
