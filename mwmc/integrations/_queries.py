"""What all the adapters ask of `independence_test`."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .._api.independence.call import examine
from .._api.independence.options import checked_resamples
from .._api.independence.result import IndependenceResult
from .._core.arrays import HostArray
from .._inputs.columns import Column
from .._inputs.objects import nominal_column
from .._inputs.options import Seed, seed_from
from .._inputs.roles import Role
from .._inputs.running import running
from .._inputs.sample import complete_rows
from .._inputs.vectors import read_values


class UntestableWarning(UserWarning):
    """The conditioning set of a query determines one of its two variables."""


@dataclass(frozen=True)
class Tester:
    """The test with its options bound. It holds no state, so threads and processes can share it."""

    n_resamples: int
    seed: int

    @classmethod
    def of(cls, n_resamples: int, rng: Seed) -> "Tester":
        return cls(checked_resamples(n_resamples), seed_from(rng))

    def __call__(
        self, x: Sequence[Column], y: Sequence[Column], given: Sequence[Column] = ()
    ) -> IndependenceResult:
        """Its `pvalue` is the `tail_pvalue`, since a library may test at any level."""
        roles: dict[Role, list[Column]] = {"x": list(x), "y": list(y)}
        if given:
            roles["given"] = list(given)
        names = ", ".join(column.name for column in (*x, *y, *given))
        sample = complete_rows(roles, "omit", None, names)
        with running(x[0].values, sample.n, None, False) as execution:
            try:
                result = examine(sample, None, self.n_resamples, self.seed, execution)
            except ValueError as error:
                raise ValueError(f"in the test of {_query(x, y, given)}: {error}") from error
        if result.testable:
            return replace(result, pvalue=result.tail_pvalue)
        # These libraries take only a number, and would read any large one as independence.
        message = f"{result.caution}, so the p-value is given as 0, which keeps an edge"
        warnings.warn(message, UntestableWarning, stacklevel=3)
        return replace(result, pvalue=0.0)


def _query(*roles: Sequence[Column]) -> str:
    x, y, given = (", ".join(column.name for column in columns) for columns in roles)
    return f"{x} and {y}" + f" given {given}" * bool(given)


def column(name: str, values: HostArray, categorical: bool) -> Column:
    """These libraries hold categories as numbers, and say elsewhere which they are."""
    return nominal_column(name, values.tolist()) if categorical else read_values(name, values)
