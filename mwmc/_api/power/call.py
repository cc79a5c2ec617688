"""Power at each sample size, by simulation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Indices
from ..._core.copula import copula_sampler
from ..._core.nulls.pvalues import pvalue_interval
from ..._core.omnibus.variables import Binned
from ..._inputs.columns import FEWEST_ROWS
from ..._inputs.options import Seed, real_number, seed_from, whole_number
from ..._inputs.roles import XY, Role
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, Sample, read_sample
from ..._inputs.variables import Table, Variable
from ..independence.call import DEFAULT_RESAMPLES, examine

if TYPE_CHECKING:
    import polars as pl

Simulator: TypeAlias = Callable[[int, np.random.Generator], Sequence[Variable]]

LARGEST_SAMPLE = 10**7
MOST_SIMULATIONS = 10**6


@dataclass(frozen=True, eq=False, repr=False)
class PowerCurve:
    """The outcome of `power`.

    Attributes
    ----------
    n, power
        The sample sizes, ascending, and the share of simulations rejected at each.
    low, high
        A 95% interval for the simulation's error. It leaves out the pilot's own.
    alpha, n_simulations, seed
        The options.
    """

    n: NDArray[np.int64]
    power: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    alpha: float
    n_simulations: int
    seed: int

    def sample_size(self, power: float = 0.8) -> int | None:
        """The n at which the curve first reaches `power`; None if it never does.

        It is interpolated between the sizes tried, and is never below the smallest.
        """
        reached = np.flatnonzero(self.power >= real_number("power", power, 0, 1))
        if not len(reached):
            return None
        around = slice(max(reached[0] - 1, 0), reached[0] + 1)
        root = np.interp(power, self.power[around], np.sqrt(self.n[around]))
        return int(np.ceil(round(root**2, 6)))

    def to_polars(self) -> "pl.DataFrame":
        """A row for each sample size."""
        import polars as pl

        return pl.DataFrame({"n": self.n, "power": self.power, "low": self.low, "high": self.high})

    def __repr__(self) -> str:
        rows = zip(self.n, self.power, self.low, self.high, strict=True)
        needed = self.sample_size()
        return "\n".join(
            [
                f"Power at alpha = {self.alpha:g}, from {self.n_simulations:,} simulations each",
                *(f"  n = {n:<9,} {p:.2f} ({low:.2f} to {high:.2f})" for n, p, low, high in rows),
                f"  80% power at about n = {needed:,}" if needed else "  80% power is not reached",
            ]
        )


def power(
    x: Variable | None = None,
    y: Variable | None = None,
    *,
    n: int | Iterable[int],
    simulate: Simulator | None = None,
    alpha: float = 0.05,
    n_simulations: int = 200,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> PowerCurve:
    """The power of `independence_test` at each sample size, from a pilot sample or a simulator.

    Parameters
    ----------
    x, y
        A pilot sample. Two single columns are smoothed into a model, so `n` may exceed their
        length. Vectors are subsampled, so it may not.
    n
        The sample sizes to try.
    simulate
        Instead of a pilot: a function of a size and a NumPy generator that returns `(x, y)`, or
        `(x, y, given)`.
    alpha
        The level at which a simulation counts as rejected, from 0.001.
    n_simulations
        Samples drawn at each size.
    data, nan_policy, rng, workers, progress
        As in `wit`.

    Examples
    --------
    >>> import mwmc
    >>> def parabola(n, rng):
    ...     x = rng.normal(size=n)
    ...     return x, x**2 + rng.normal(size=n)
    >>> mwmc.power(simulate=parabola, n=[10, 200], n_simulations=20, rng=0).power[-1].item()
    1.0
    """
    listed = n if isinstance(n, Iterable) else [n]
    sizes = sorted({whole_number("n", size, FEWEST_ROWS, LARGEST_SAMPLE) for size in listed})
    if not sizes:
        raise ValueError("n is empty; give at least one sample size")
    alpha = real_number("alpha", alpha, 1 / (1 + DEFAULT_RESAMPLES), 1, closed=True)
    n_simulations = whole_number("n_simulations", n_simulations, 1, MOST_SIMULATIONS)
    seed = seed_from(rng)
    if simulate is None and x is not None and y is not None:
        draw = _from_pilot(read_sample({"x": x, "y": y}, data, nan_policy, "numpy"), sizes[-1])
    elif callable(simulate) and x is None and y is None and data is None:
        draw = _from_simulator(simulate, nan_policy)
    else:
        raise TypeError("give either a pilot sample, as x and y, or a function as simulate")

    generator, counts = np.random.default_rng(seed), [0] * len(sizes)
    with running(np.empty(0), sizes[-1], workers, progress) as execution:
        for i, size in enumerate(sizes):
            for _ in range(n_simulations):
                step = execution.portion(1 / (len(sizes) * n_simulations))
                sample = draw(size, generator)
                result = examine(sample, None, DEFAULT_RESAMPLES, seed_from(generator), step)
                counts[i] += result.pvalue <= alpha
    low, high = np.array([pvalue_interval(count, n_simulations) for count in counts]).T
    shares = np.array(counts) / n_simulations
    return PowerCurve(np.array(sizes), shares, low, high, alpha, n_simulations, seed)


def _from_simulator(
    simulate: Simulator, nan_policy: NanPolicy
) -> Callable[[int, np.random.Generator], Sample]:
    def draw(n: int, rng: np.random.Generator) -> Sample:
        drawn = simulate(n, rng)
        if not hasattr(drawn, "__len__") or len(drawn) not in (2, 3):
            raise TypeError("simulate must return (x, y) or (x, y, given)")
        roles: dict[Role, object] = dict(zip(("x", "y", "given"), drawn, strict=False))
        sample = read_sample(roles, None, nan_policy, None)
        if (rows := sample.n + sample.n_dropped) != n:
            raise ValueError(f"simulate was asked for {n} rows and returned {rows}")
        return sample

    return draw


def _from_pilot(pilot: Sample, largest: int) -> Callable[[int, np.random.Generator], Sample]:
    x, y = pilot.variables["x"], pilot.variables["y"]

    def subsample(n: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
        rows = rng.choice(pilot.n, n, replace=False)
        return rows, rows

    if len(x) == len(y) == 1:
        choose = copula_sampler(*(Binned.of(c.values, c.kind == "nominal") for c in (*x, *y)))
    elif largest <= pilot.n:
        choose = subsample
    else:
        raise ValueError(
            f"n reaches {largest:,}, but a pilot of vectors can only be subsampled, and has "
            f"{pilot.n:,} rows; pass a model as simulate"
        )

    def draw(n: int, rng: np.random.Generator) -> Sample:
        drawn = {
            role: tuple(replace(c, values=c.values[rows]) for c in pilot.variables[role])
            for role, rows in zip(XY, choose(n, rng), strict=True)
        }
        return Sample(drawn, n, 0)

    return draw
