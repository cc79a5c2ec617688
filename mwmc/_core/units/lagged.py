"""The sums of products of two series' features at each lag, in blocks of time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.fft import next_fast_len

from ..arrays import FloatArray, Floats, Indices, dots, namespace, to_device, to_host
from ..execution import Execution, spans
from .features import Pairing, whitening
from .jackknife import Sums
from .selection import Model


def at(rows: FloatArray, places: Indices) -> FloatArray:
    return namespace(rows).take(rows, to_device(places, rows), axis=1)


def lagged(rows: FloatArray, places: Indices) -> FloatArray:
    """Of shape (rows, lags, times). A place past the last gives 0."""
    xp = namespace(rows)
    padded = xp.concat([rows, xp.zeros_like(rows[:, :1])], axis=1)
    return xp.reshape(at(padded, places.ravel()), (rows.shape[0], *places.shape))


def lagged_sums(
    predictor: FloatArray,
    places: Indices,
    responses: Mapping[Pairing, "Whitened"],
    model: Model,
    execution: Execution,
) -> dict[Pairing, Sums]:
    """Of a block of features at each row of `places`, adjusted as the responses were."""
    if not responses:
        return {}
    xp, (size, n), spectrum = namespace(predictor), predictor.shape, _spectrum(predictor)
    covariances = {key: _bartlett(spectrum, v.power) / n for key, v in responses.items()}
    found: dict[Pairing, list[Sums]] = {key: [] for key in responses}
    count = next(iter(responses.values())).blocks.shape[1]
    for a, b in spans(len(places), execution.chunk // predictor.size):
        rows = model.rest(xp.reshape(lagged(predictor, places[a:b]), (-1, n)))
        u = Whitened.of(xp.permute_dims(xp.reshape(rows, (size, b - a, n)), (1, 0, 2)), count)
        for key, v in responses.items():
            found[key].append(_sums(u, v, covariances[key], model.freedom))
    return {key: _at_all_lags(parts) for key, parts in found.items()}


@dataclass(frozen=True)
class Whitened:
    """A block of features times its `whitening`, whole and cut into blocks of time."""

    whitening: Floats
    rows: FloatArray
    blocks: FloatArray
    squares: Floats
    skewness: Floats

    @classmethod
    def of(cls, block: FloatArray, count: int) -> "Whitened":
        xp, n, weights = namespace(block), block.shape[-1], whitening(block)
        rows, length = to_device(weights, block) @ block, -(-n // count)
        padded = xp.concat([rows, xp.zeros_like(rows[..., : -n % length])], axis=-1)
        blocks = xp.reshape(padded, (-1, rows.shape[-2], padded.shape[-1] // length, length))
        blocks = xp.permute_dims(blocks, (0, 2, 1, 3))
        squares, cubes = xp.vecdot(blocks, blocks), xp.vecdot(rows * rows, rows)
        return cls(weights, rows, blocks, to_host(squares), to_host(cubes))

    @cached_property
    def power(self) -> FloatArray:
        """The rows' power spectra, summed."""
        xp, spectrum = namespace(self.rows), _spectrum(self.rows)
        return xp.sum(spectrum * xp.conj(spectrum), axis=0)


def _spectrum(rows: FloatArray) -> FloatArray:
    """The Fourier transform, padded so that the series' ends do not meet."""
    return namespace(rows).fft.rfft(rows, n=2 * next_fast_len(rows.shape[1], real=True))


def _bartlett(u: FloatArray, power: FloatArray) -> Floats:
    """From u's spectrum and v's `power`, n times the covariance of Σ uv under independence.

    It is Bartlett's (1935) n² Σ γᵤ(h) γᵥ(h), summed over the features v. A trend or a cycle that
    the fits missed raises it as much as it raises the squared products.
    """
    xp = namespace(u)
    return to_host(xp.real(dots(u * power, xp.conj(u)))) / (u.shape[1] - 1)


def _sums(u: Whitened, v: Whitened, covariance: Floats, freedom: int) -> Sums:
    """The `covariance` is that of the predictors before they were adjusted for the response's past.

    That leaves Σ uv as it is, and keeps the two series' parts of the variance independent.
    """
    (lags, count), n = u.squares.shape[:2], u.rows.shape[-1]
    ranks = np.round(np.broadcast_arrays(u.squares.sum(axis=(1, 2)), v.squares.sum(axis=(1, 2))))
    variance = np.sum(u.whitening @ covariance * u.whitening, axis=(1, 2))
    return Sums(
        products=to_host(u.blocks @ v.blocks.mT),
        squares=u.squares,
        response_squares=ranks[1],
        ranks=ranks,
        variance=np.maximum(variance, ranks.prod(axis=0) / max(freedom, 1)),
        freedom=np.full(lags, 1.0 * freedom),
        skewness=u.skewness[..., None] * v.skewness,
        leverages=np.full(count, 1 - freedom / n),
        units=np.full(lags, 1.0 * count),
    )


def _at_all_lags(parts: Sequence[Sums]) -> Sums:
    names = ("products", "squares", "response_squares", "variance", "freedom", "skewness", "units")
    stacked = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return replace(parts[0], ranks=np.hstack([part.ranks for part in parts]), **stacked)


def joined(stretches: Sequence[Sums]) -> Sums:
    """The units of all stretches."""
    if len(stretches) == 1:
        return stretches[0]
    parts = [one for one in stretches if one.products.shape[2:] == stretches[0].products.shape[2:]]
    totals = ("response_squares", "variance", "freedom", "units")
    return Sums(
        products=np.hstack([part.products for part in parts]),
        squares=np.hstack([part.squares for part in parts]),
        ranks=np.max([part.ranks for part in parts], axis=0),
        skewness=np.mean([part.skewness for part in parts], axis=0),
        leverages=np.hstack([part.leverages for part in parts]),
        **{name: np.sum([getattr(part, name) for part in parts], axis=0) for name in totals},
    )
