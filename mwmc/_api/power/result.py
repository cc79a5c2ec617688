"""What `power` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..._inputs.options import real_number

if TYPE_CHECKING:
    import polars as pl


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
