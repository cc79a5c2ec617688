"""Which permutations a test uses.

The rows are put in an order and cut into cycles. A *round* holds several permutations that shift
x along the cycles, against y. The first round starts from the sample itself, and each later one,
a coset, from a random permutation of x. Under independence the rounds are exchangeable and so
are the shifts in a round, so the sample's statistic is equally likely to take any rank.

For tests on a group of permutations, see Hemerik and Goeman (2018), Exact testing with random
permutations, TEST 27.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array, Floats, Indices, Mask
from .lengths import Workload, cheapest_length
from .orderings import Orderings, shuffles, stored

# A stratum is cut into cycles whose lengths are powers of two in this range, and one shorter
# cycle, so that any number of strata needs few different lengths.
STRATUM_CYCLES = (1024, 512, 256, 128, 64, 32)
# Cycles of one length shift in bunches: enough for a null with this many degrees of freedom.
STRATA_FREEDOM = 128


@dataclass(frozen=True)
class Cycles:
    """Cycles laid end to end from place `start`, and dealt in turn into bunches of `count`.

    A bunch moves as one: `shifts` has a row for each bunch, and a column for each permutation.
    """

    start: int
    length: int
    count: int
    shifts: Indices

    @property
    def bunches(self) -> int:
        return len(self.shifts)

    @cached_property
    def takes_every_shift_in_turn(self) -> bool:
        return np.array_equal(self.shifts, [np.arange(self.length)])

    @cached_property
    def indicators(self) -> Floats:
        """Whether each permutation (a column) takes each shift of each bunch (a row)."""
        taken: Mask = self.shifts[:, None] == np.arange(self.length)[:, None]
        return taken.reshape(-1, self.shifts.shape[1]).astype(np.float64)


@dataclass(frozen=True)
class Design:
    """`cosets(k)` draws the orders of x for the next k rounds; y always keeps `order`.

    `dropped` numbers the permutations, counted through the rounds, that are more than were asked
    for.
    """

    parts: tuple[Cycles, ...]
    order: Orderings
    cosets: Callable[[int], Orderings]
    rounds: int
    dropped: Indices

    @property
    def per_round(self) -> int:
        return int(self.parts[0].shifts.shape[1])

    @property
    def draws(self) -> int:
        """Permutations in all, the identity among them."""
        return self.rounds * self.per_round - len(self.dropped)


def free_design(like: Array, draws: int, workload: Workload, rng: np.random.Generator) -> Design:
    """For exchangeable rows: equal cycles through a random order of the rows."""
    n = like.shape[0]
    length = cheapest_length(n, draws, workload)
    rounds, per_round, dropped = _rounds(draws, length, rng)
    parts = _equal_cycles(n, length, n // length, per_round, rng)
    return Design(parts, shuffles(1, like, rng), lambda k: shuffles(k, like, rng), rounds, dropped)


def stratified_design(
    like: Array, draws: int, workload: Workload, rng: np.random.Generator, *, strata: Indices
) -> Design:
    """For rows that are exchangeable within each stratum; `strata` holds codes from 0."""
    n, sizes = len(strata), np.bincount(strata)
    starts = _cycle_starts(sizes, workload.longest_cycle)
    places = np.concatenate([(at[:, None] + np.arange(k)).ravel() for k, at in starts.items()])
    bunches = {k: _bunches(len(at), k, n) for k, at in starts.items() if k > 1}
    # A round takes no more than the root of the group's order, so its draws seldom coincide.
    order_of_group = min(math.prod(k**m for k, m in bunches.items()), workload.longest_cycle**2)
    most = max(*starts, min(math.isqrt(order_of_group), STRATUM_CYCLES[0]))
    rounds, per_round, dropped = _rounds(draws, most, rng)
    parts, start = [], 0
    for length, at in starts.items():
        shifts = _shifts(length, bunches.get(length, 1), per_round, rng)
        count, left = divmod(len(at), len(shifts))
        parts.append(Cycles(start, length, count, shifts))
        start += length * len(at)
        if left:
            parts.append(Cycles(start - left * length, length, 1, shifts[:left]))

    def cosets(count: int) -> Orderings:
        keys = (strata << 32) + rng.integers(2**32, size=(count, n))
        return stored(np.argsort(keys, axis=1).take(places, axis=1), like)

    return Design(tuple(parts), cosets(1), cosets, rounds, dropped)


def _bunches(cycles: int, length: int, n: int) -> int:
    """About these cycles' share of `STRATA_FREEDOM`, with as few cycles left over as may be."""
    wanted = min(cycles, math.ceil(STRATA_FREEDOM * cycles / n * length / (length - 1)))
    return min(range(wanted, wanted * 9 // 10, -1), key=lambda count: cycles % count)


def _cycle_starts(sizes: Indices, longest: int) -> dict[int, Indices]:
    """For each length, longest first, where its cycles start among the rows sorted by stratum."""
    at, left = np.cumsum(sizes) - sizes, sizes.copy()
    starts = {}
    for length in sorted({min(k, longest) for k in STRATUM_CYCLES}, reverse=True):
        counts = left // length
        nth = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        starts[length] = np.repeat(at, counts) + nth * length
        at, left = at + counts * length, left - counts * length
    starts |= {int(length): at[left == length] for length in np.unique(left[left > 0])[::-1]}
    return {length: at for length, at in starts.items() if len(at)}


def _equal_cycles(
    n: int, length: int, count: int, per_round: int, rng: np.random.Generator
) -> tuple[Cycles, ...]:
    """`count` cycles of this length, and the rows left over as cycles of length 1."""
    shifts = np.arange(length)[None] if per_round == length else _shifts(length, 1, per_round, rng)
    fixed = Cycles(length * count, 1, n - length * count, np.zeros((1, per_round), dtype=np.int64))
    return (Cycles(0, length, count, shifts), fixed)[: 2 if fixed.count else 1]


def _rounds(draws: int, most: int, rng: np.random.Generator) -> tuple[int, int, Indices]:
    """The fewest equal rounds that hold `draws` permutations, their size, and the surplus.

    The surplus permutations are picked at random, and the identity is never among them.
    """
    rounds = -(-draws // most)
    per_round = -(-draws // rounds)
    total = rounds * per_round
    if total == draws:
        return rounds, per_round, np.arange(0)
    return rounds, per_round, 1 + np.sort(rng.choice(total - 1, total - draws, replace=False))


def _shifts(length: int, bunches: int, count: int, rng: np.random.Generator) -> Indices:
    """Random shifts, drawn without replacement as far as possible, less the first: it becomes 0."""
    picks = rng.permuted(np.tile(np.arange(max(length, count)) % length, (bunches, 1)), axis=1)
    shifts: Indices = picks[:, :count] - picks[:, :1]
    shifts += length * (shifts < 0)
    return shifts
