"""Feature maps, which the engine evaluates a chunk of rows at a time, and their moments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats, arange, gather, namespace, to_device, to_host
from .execution import Execution, spans


@dataclass(frozen=True)
class Features:
    """`size` functions of a variable.

    `at` takes row numbers of any shape and gives a new array of shape (size, *rows.shape), in
    any memory order. `anchor` is an array with one entry a row, on the variable's device.
    """

    size: int
    at: Callable[[Array], Array]
    anchor: Array

    @property
    def n(self) -> int:
        return int(self.anchor.shape[0])


def tabulated(codes: Array, table: Floats) -> Features:
    """Row i has the features `table[:, codes[i]]`."""
    xp, by_code = namespace(codes), to_device(np.ascontiguousarray(table.T), codes)

    def at(rows: Array) -> Array:
        values = gather(by_code, gather(codes, rows))
        return xp.permute_dims(values, (rows.ndim, *range(rows.ndim)))

    return Features(len(table), at, codes)


def joined(parts: Sequence[Features]) -> Features:
    if len(parts) == 1:
        return parts[0]
    xp = namespace(parts[0].anchor)
    size = sum(part.size for part in parts)
    return Features(size, lambda rows: xp.concat([p.at(rows) for p in parts]), parts[0].anchor)


def centred(features: Features, mean: Floats) -> Features:
    xp, centre = namespace(features.anchor), to_device(mean, features.anchor)

    def at(rows: Array) -> Array:
        values = features.at(rows)
        values -= xp.reshape(centre, (-1, *[1] * rows.ndim))
        return values

    return Features(features.size, at, features.anchor)


def moments(features: Features, execution: Execution) -> tuple[Floats, Floats]:
    """The mean, and the covariance matrix over n - 1."""
    xp, n = namespace(features.anchor), features.n

    def of_chunk(span: tuple[int, int]) -> tuple[int, Floats, Floats]:
        values = features.at(arange(*span, features.anchor))
        mean = xp.mean(values, axis=1)
        values -= mean[:, None]
        return span[1] - span[0], to_host(mean), to_host(values @ values.T)

    chunks = spans(n, execution.chunk // features.size)
    runner = execution if len(chunks) > 1 else execution.inline()
    seen, mean, scatter = 0, np.zeros(features.size), np.zeros((features.size, features.size))
    for count, chunk_mean, chunk_scatter in runner.map(of_chunk, chunks):
        # Pooling centred chunks avoids the cancellation in E[f^2] - E[f]^2.
        step = chunk_mean - mean
        scatter += chunk_scatter + np.outer(step, step) * (seen * count / (seen + count))
        seen += count
        mean += step * (count / seen)
        execution.advance(count / n)
    return mean, scatter / (n - 1)
