"""The options of `screen`, and its limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, get_args

import numpy as np

from ..._core.arrays import Floats
from ..._core.execution import Pending
from ..._core.messages import Message, Option
from ..._core.screening.discoveries import Fdr
from ..._inputs.backends import Backend
from ..._inputs.options import Seed, one_of, real_number, seed_from, whole_number
from ..._inputs.sample import NanPolicy, check_reading
from ..independence.options import checked_resamples

# Each pair's p-value is held twice until the q-values are known: 8 GB at this many.
MOST_PAIRS = 500_000_000
# A result's row takes about 200 bytes to make.
MOST_RESULT_ROWS = 10_000_000


@dataclass(frozen=True)
class Selection:
    """Which pairs the result keeps: at most `top` of those with a q-value up to `max_qvalue`.

    So many of them get `effects`, or the usual number.
    """

    fdr: Fdr
    top: int
    max_qvalue: float
    effects: int | None

    @classmethod
    def of(
        cls, fdr: Fdr, top: int | None, max_qvalue: float | None, effects: bool | int | None
    ) -> "Selection":
        level = 1 if max_qvalue is None else max_qvalue
        if isinstance(effects, bool | np.bool):
            effects = MOST_RESULT_ROWS * bool(effects)
        return cls(
            one_of("fdr", fdr, get_args(Fdr)),
            # One past the limit, so that too long a result is refused and not cut short.
            MOST_RESULT_ROWS + 1 if top is None else whole_number("top", top, 1, MOST_RESULT_ROWS),
            real_number("max_qvalue", level, 0, 1, closed=True),
            None if effects is None else whole_number("effects", effects, 0),
        )

    @property
    def keeps_all(self) -> bool:
        return self.top > MOST_RESULT_ROWS and self.max_qvalue == 1


class Executor(Protocol):
    """A Dask client, or an executor of `concurrent.futures`."""

    def submit(self, task: Callable[[], Floats], /) -> Pending[Floats]: ...


@dataclass(frozen=True)
class Options:
    """How the table is read, and how the tests are run."""

    nan_policy: NanPolicy
    seed: int
    backend: Backend | None
    workers: int | None
    executor: Executor | None
    progress: bool | None
    n_resamples: int

    @classmethod
    def of(
        cls,
        nan_policy: NanPolicy,
        rng: Seed,
        backend: Backend | None,
        workers: int | None,
        executor: Executor | None,
        progress: bool | None,
        n_resamples: int,
    ) -> "Options":
        check_reading(nan_policy, backend)
        n_resamples, seed = checked_resamples(n_resamples), seed_from(rng)
        if executor is not None and not callable(getattr(executor, "submit", None)):
            raise TypeError(
                f"executor must be a Dask Client or a concurrent.futures executor, not {executor!r}"
            )
        return cls(nan_policy, seed, backend, workers, executor, progress, n_resamples)


def require_few_pairs(pairs: int, keeps_all: bool) -> None:
    if pairs > MOST_PAIRS:
        raise ValueError(
            f"data has {pairs:,} pairs, and the limit is {MOST_PAIRS:,}; screen fewer columns, or "
            "pass a target. Each row must be one observation"
        )
    if keeps_all and pairs > MOST_RESULT_ROWS:
        raise ValueError(
            Message(
                f"the result would have over {MOST_RESULT_ROWS:,} rows; keep the strongest pairs "
                "with ",
                Option("top", ...),
                ", or the significant ones with a small ",
                Option("max_qvalue", ...),
            )
        )
