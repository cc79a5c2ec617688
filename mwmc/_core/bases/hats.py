"""The hierarchical (Faber-Schauder) basis of piecewise linear functions on [-1, 1].

It is u, |u|, and then the hats that each wavelet level adds. With the constant, its first
2^(level + 1) members span the linear wavelets up to that level. Such a function is given by its
values at the `knots`, which are also its weights on the finest hats.
"""

from functools import cache

import numpy as np

from ..arrays import FloatArray, Floats, to_device, to_host
from ..linalg import orthonormal, standardised
from .wavelets import splines, wavelet_system


def knots(level: int) -> Floats:
    return np.linspace(-1, 1, 2 ** (level + 1) + 1)


@cache
def nested_hats(level: int, *, mirrored: bool = False) -> Floats:
    """The basis at `knots(level)`, a row for each function, coarse to fine.

    If `mirrored`, each hat and its mirror image give way to their difference and sum. Every
    function is then odd or even, so that the sign of u does not matter.
    """
    u = knots(level)
    added = [to_host(splines(u, "linear", j))[1::2] for j in range(1, level + 1)]
    if mirrored:
        halves = [hats[: len(hats) // 2] for hats in added]
        added = [half + sign * half[:, ::-1] for half in halves for sign in (-1, 1)]
    return np.vstack([u, np.abs(u), *added])


def mirrored_hats(u: FloatArray, level: int) -> FloatArray:
    """The mirrored basis at a vector u."""
    return to_device(nested_hats(level, mirrored=True), u) @ splines(u, "linear", level)


def orthonormal_hats(u: FloatArray, level: int) -> FloatArray:
    """`mirrored_hats` with mean 0, and orthonormal in order. Ties may make some rows 0."""
    return orthonormal(standardised(mirrored_hats(u, level)))


def wavelets_at_knots(level: int, finest: int) -> Floats:
    """Ren et al.'s linear wavelets up to `level`, a row each, at `knots(finest)`."""
    hats = to_host(splines(knots(finest), "linear", level))
    return wavelet_system("linear", level).weights @ hats
