"""What all the adapters ask of `independence_test`."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._api.independence.call import DEFAULT_RESAMPLES, MOST_RESAMPLES, exact_strata, examine
from .._api.independence.result import IndependenceResult
from .._core.arrays import HostArray
from .._inputs.columns import Column
from .._inputs.objects import nominal_column
from .._inputs.options import Seed, seed_from, whole_number
from .._inputs.roles import Role
from .._inputs.running import running
from .._inputs.sample import complete_rows
from .._inputs.vectors import read_values


@dataclass(frozen=True)
class Tester:
    """The test with its options bound. It holds no state, so threads and processes can share it."""

    n_resamples: int
    seed: int

    @classmethod
    def of(cls, n_resamples: int, rng: Seed) -> "Tester":
        return cls(whole_number("n_resamples", n_resamples, 1, MOST_RESAMPLES), seed_from(rng))

    def __call__(
        self, x: Sequence[Column], y: Sequence[Column], given: Sequence[Column] = ()
    ) -> IndependenceResult:
        roles: dict[Role, list[Column]] = {"x": list(x), "y": list(y)}
        if given:
            roles["given"] = list(given)
        sample = complete_rows(roles, "omit", None)
        regressed = given and exact_strata(sample.variables["given"], ()) is None
        resamples = DEFAULT_RESAMPLES if regressed else self.n_resamples
        with running(x[0].values, sample.n, None, False) as execution:
            return examine(sample, None, resamples, self.seed, execution)


def column(name: str, values: HostArray, categorical: bool) -> Column:
    """These libraries hold categories as numbers, and say elsewhere which they are."""
    return nominal_column(name, values.tolist()) if categorical else read_values(name, values)
