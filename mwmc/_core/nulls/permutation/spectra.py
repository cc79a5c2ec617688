"""Sums of products for all shifts along some cycles, by the discrete Fourier transform.

Shifting x along a cycle turns the sums of products of features, Σ_t f(x[t + s]) g(y[t]), into a
circular cross-correlation. That is the inverse transform of F times the conjugate of G.
"""

from functools import cache

import numpy as np

from ...arrays import FloatArray, HostArray, IntArray, namespace, row_major, to_device
from ...bases.feature_maps import Features
from .designs import Cycles

# Up to this length, a transform is a product with its matrix. Strata bring every such length, and
# on a GPU each would take FFT plans of its own.
LONGEST_BY_MATRIX = 32


@cache
def _fourier_matrices(length: int) -> tuple[HostArray, HostArray]:
    """Those of the unitary transform and of the usual inverse, with a row for each frequency."""
    forward = np.fft.rfft(np.eye(length), axis=0, norm="ortho")
    # A frequency stands for its mirror image too, unless it is its own.
    copies = np.where(2 * np.arange(len(forward)) % length, 2, 1)
    return forward, forward.conj() * copies[:, None] / length**0.5


def _fourier_matrix(length: int, like: FloatArray, *, inverse: bool) -> FloatArray:
    xp = namespace(like)
    dtype = np.complex64 if like.dtype in (xp.float32, xp.complex64) else np.complex128
    matrix: FloatArray = to_device(_fourier_matrices(length)[inverse].astype(dtype), like)
    return matrix


def spectra(features: Features, rows: IntArray, part: Cycles) -> FloatArray:
    """The unitary transforms along the cycles, for rows of shape (orders, places).

    The axes are (feature, order, cycle, bunch, frequency).
    """
    xp, length = namespace(rows), part.length
    rows = xp.reshape(rows, (rows.shape[0], -1, part.bunches, length))
    if length == 1:  # its own transform, and real
        return features.at(rows)
    # With the place in the cycle slowest in memory, each frequency's matrix comes out in one piece.
    values = xp.permute_dims(features.at(xp.permute_dims(rows, (3, 0, 2, 1))), (1, 2, 3, 4, 0))
    if length > LONGEST_BY_MATRIX:
        # With any other norm, NumPy takes float32 through a path that is eight times slower.
        found = xp.fft.rfft(values, axis=0, norm="ortho")
    else:
        flat = _fourier_matrix(length, values, inverse=False) @ xp.reshape(values, (length, -1))
        found = xp.reshape(flat, (-1, *values.shape[1:]))
    return xp.permute_dims(found, (4, 1, 3, 2, 0))


def products(of_x: FloatArray, of_y: FloatArray) -> FloatArray:
    """At each frequency, the sum over a bunch's cycles: (x, y, order, bunch, frequency)."""
    xp = namespace(of_x)
    if of_x.shape[2] == 1:
        return row_major(of_x)[:, None, :, 0, ...] * row_major(of_y)[None, :, :, 0, ...]
    sums = xp.permute_dims(of_x, (1, 3, 4, 0, 2)) @ xp.permute_dims(of_y, (1, 3, 4, 2, 0))
    return xp.permute_dims(sums, (3, 4, 0, 1, 2))


def at_shifts(cross: FloatArray, part: Cycles) -> FloatArray:
    """From spectra with the axes (..., bunch, frequency), the total at each of the `shifts`.

    The unitary transforms leave it to the caller to multiply by the length.
    """
    xp, length = namespace(cross), part.length
    if length == 1:  # rows that stay put give one sum, which is broadcast to every shift
        return cross[..., 0, :]
    flat = xp.reshape(cross, (-1, cross.shape[-1]))
    if length > LONGEST_BY_MATRIX:
        sums = xp.fft.irfft(row_major(flat), n=length, axis=-1)
    else:
        sums = row_major(xp.real(flat @ _fourier_matrix(length, flat, inverse=True)))
    sums = xp.reshape(sums, (-1, part.bunches * length))
    if part.bunches > 1:
        sums = sums @ to_device(part.indicators, sums)
    elif not part.takes_every_shift_in_turn:
        sums = xp.take(sums, to_device(part.shifts[0], sums), axis=-1)
    return xp.reshape(sums, (*cross.shape[:-2], -1))
