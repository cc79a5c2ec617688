"""Random orders of the rows, read a stretch at a time."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from ...arrays import Array, Indices, IntArray, arange, namespace, to_device

# (start, stop) -> the rows at those places, in each of some orders: shape (orders, stop - start).
Orderings: TypeAlias = Callable[[int, int], IntArray]

# Longer shuffles are computed piecemeal: on the device, in threads, and open to Ctrl-C.
LONGEST_STORED_SHUFFLE = 2**16


def stored(orders: Indices, like: Array) -> Orderings:
    on_device = to_device(orders, like)
    return lambda start, stop: on_device[:, start:stop]


def stacked(parts: Sequence[Orderings], like: Array) -> Orderings:
    if len(parts) == 1:
        return parts[0]
    return lambda start, stop: namespace(like).concat([part(start, stop) for part in parts])


def shuffles(count: int, like: Array, rng: np.random.Generator) -> Orderings:
    """Independent shuffles of the rows of `like`; asking for them in turn gives the same ones."""
    n = like.shape[0]
    if n > LONGEST_STORED_SHUFFLE:
        return stacked([keyed_shuffle(like, rng) for _ in range(count)], like)
    return stored(rng.permuted(np.broadcast_to(np.arange(n), (count, n)), axis=1), like)


def keyed_shuffle(like: Array, rng: np.random.Generator) -> Orderings:
    """A Feistel network on a grid of about sqrt(n) by sqrt(n) places, keyed by random tables.

    Each step is a bijection, and four steps with random tables pass for a uniform shuffle
    (Luby and Rackoff's construction).
    """
    xp, n = namespace(like), like.shape[0]
    bits = n.bit_length() // 2
    width, height = 2**bits, -(-n // 2**bits)
    across = [to_device(rng.integers(width, size=height), like) for _ in range(2)]
    down = [to_device(rng.integers(height, size=width), like) for _ in range(2)]
    wrap = to_device(np.tile(rng.permutation(height), 2), like)  # a lookup is quicker than %

    def mix(places: IntArray) -> tuple[IntArray, IntArray]:
        high, low = places >> bits, places & (width - 1)
        for sideways, downward in zip(across, down, strict=True):
            low ^= xp.take(sideways, high)
            high += xp.take(downward, low)
            high = xp.take(wrap, high)
        return (high << bits) + low, low

    # The grid overshoots n. Places sent past n take the rows that the surplus places were sent to.
    surplus, _ = mix(arange(n, width * height, like))
    unclaimed = surplus[surplus < n]
    reached = xp.any(arange(n, width * height, like)[:, None] == surplus[surplus >= n], axis=1)
    claim = xp.cumulative_sum(xp.astype(~reached, xp.int64))
    padding = xp.zeros_like(arange(surplus.shape[0], width, like))
    spare = xp.concat([padding, xp.take(xp.concat([padding[:1], unclaimed]), claim)])

    def rows(start: int, stop: int) -> IntArray:
        images, low = mix(arange(start, stop, like))
        return xp.where(images < n, images, xp.take(spare, low))[None, :]

    return rows
