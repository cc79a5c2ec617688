"""`independence_test` as a conditional independence test for pgmpy."""

from collections.abc import Hashable, Iterable

import numpy as np

from .._api.tables import single_columns
from .._inputs.names import column_places
from .._inputs.tables import named_columns
from ._queries import Tester


class PgmpyTest:
    """True for independent. The attributes that end in `_` are those of the latest query."""

    def __init__(self, data: object, tester: Tester) -> None:
        table = named_columns(data)
        self._columns = single_columns(table, as_labels=True)
        self._names = list(table)
        # pgmpy names the columns of an array, unless the caller has put it in a frame.
        self._aliases = {f"x{name}": name for name in table if isinstance(data, np.ndarray)}
        self._tester = tester
        self.statistic_, self.p_value_, self.effect_size_ = 0.0, 1.0, 0.0

    def is_independent(
        self,
        X: Hashable,
        Y: Hashable,
        Z: Iterable[Hashable] = (),
        significance_level: float = 0.05,
        **context: object,
    ) -> bool:
        return self.run_test(X, Y, Z)[1] > significance_level

    __call__ = is_independent

    def run_test(self, X: Hashable, Y: Hashable, Z: Iterable[Hashable] = ()) -> tuple[float, float]:
        """The coefficient, which pgmpy takes for the size of the effect, and the p-value."""
        names = [self._aliases.get(name, name) for name in (str(X), str(Y), *sorted(map(str, Z)))]
        places = column_places("pgmpy_test's data", names, self._names)
        x, y, *given = (self._columns[place] for place in places)
        result = self._tester([x], [y], given)
        self.statistic_ = self.effect_size_ = result.coefficient
        self.p_value_ = result.pvalue
        # pgmpy's threads share this object, so the answer must not be read back from it.
        return result.coefficient, result.pvalue
