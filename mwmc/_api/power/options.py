"""The checks of the options of `power`."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..._inputs.columns import FEWEST_ROWS
from ..._inputs.options import DEFAULT_RESAMPLES, real_number, whole_number

LARGEST_SAMPLE = 10**7
MOST_SIMULATIONS = 10**6


@dataclass(frozen=True)
class Study:
    """The sample sizes, ascending; the significance level; and the simulations at each size."""

    sizes: list[int]
    alpha: float
    n_simulations: int


def checked_study(n: int | Iterable[int], alpha: float, n_simulations: int) -> Study:
    listed = n if isinstance(n, Iterable) else [n]
    sizes = sorted({whole_number("n", size, FEWEST_ROWS, LARGEST_SAMPLE) for size in listed})
    if not sizes:
        raise ValueError("n is empty; give at least one sample size")
    return Study(
        sizes,
        real_number("alpha", alpha, 1 / (1 + DEFAULT_RESAMPLES), 1, closed=True),
        whole_number("n_simulations", n_simulations, 1, MOST_SIMULATIONS),
    )
