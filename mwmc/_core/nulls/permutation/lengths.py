"""The choice of cycle length."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from ...arrays import Floats

LONGEST_CYCLE = 2**16
# The tables of all shifts of a cycle are in memory together: 64 MiB of them at most.
TABLE_VALUES = 2**23
# Tables with more entries than this may be taken in tiles, for up to so many permutations at once,
# while the spectra of all rows are no more than so many values.
FEWEST_TILED_ENTRIES, TILE_DRAWS, MOST_HELD_VALUES = 2**11, 2**11, 2**27
# Rows outside every cycle never move, which costs about their share of the sample.
MOST_FIXED_SHARE = 0.01


@dataclass(frozen=True)
class Workload:
    """Features on the permuted side, and entries in the tables of one permutation.

    If they are `tiled`, the tables are never whole.
    """

    features: int
    entries: int
    tiled: bool = False

    def in_tiles_if_smaller(self, values: int) -> "Workload":
        """Tiled, if the tables are large and all rows' features are fewer `values`."""
        fits = values <= min(self.entries * TILE_DRAWS, MOST_HELD_VALUES)
        return replace(self, tiled=fits and self.entries > FEWEST_TILED_ENTRIES)

    @property
    def longest_cycle(self) -> int:
        if self.tiled:
            return TILE_DRAWS
        return max(1, min(LONGEST_CYCLE, TABLE_VALUES // self.entries))


@cache
def _fft_costs() -> Floats:
    """An FFT's nanoseconds a value, by length. A pass of radix p takes about p / 20."""
    rest = np.arange(LONGEST_CYCLE + 1)
    radices = np.zeros(LONGEST_CYCLE + 1)
    for prime in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31):
        power = prime
        while power <= LONGEST_CYCLE:
            rest[power::power] //= prime
            radices[power::power] += prime if prime <= 5 else 2 * prime
            power *= prime
    # Lengths with a large prime factor go through Bluestein's algorithm, whatever the factor.
    return np.minimum(0.5 + (radices + 2 * (rest - 1)) / 20, 15.0)


@lru_cache(maxsize=1024)
def cheapest_length(n: int, draws: int, workload: Workload) -> int:
    """The cycle length that gives `draws` permutations soonest and leaves few rows fixed."""
    lengths = np.arange(1, min(n, 2 * draws, workload.longest_cycle) + 1)
    lengths = lengths[n % lengths <= MOST_FIXED_SHARE * n]
    rounds, fft = -(-draws // lengths), _fft_costs()[lengths]
    forward = (rounds + 1) * n * workload.features * (1.5 + fft)
    products = rounds * n * workload.entries * 0.1
    backward = rounds * lengths * workload.entries * (2 + fft)
    return int(lengths[np.argmin(forward + products + backward)])
