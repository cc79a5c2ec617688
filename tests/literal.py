"""Ren et al.'s formulas, written out slowly and without any of the package's code."""

import itertools

import numpy as np
from scipy.interpolate import BSpline
from scipy.stats import rankdata

CUBIC = BSpline.basis_element([-2, -1, 0, 1, 2], extrapolate=False)


def phi(t, wavelet):
    if wavelet == "haar":
        return 1.0 * ((t >= 0) & (t < 1))
    return np.nan_to_num(CUBIC(t)) if wavelet == "cubic" else np.maximum(0, 1 - np.abs(t))


def psi(t, wavelet):
    if wavelet == "haar":
        return phi(2 * t, wavelet) - phi(2 * t - 1, wavelet)
    return phi(2 * t + 1, wavelet) - phi(2 * t - 1, wavelet)


def mapping(values, level, shift, wavelet="linear", scaling="range"):
    values = rankdata(values) if scaling == "rank" else np.asarray(values, dtype=float)
    u = 2 * (values - values.min()) / (np.ptp(values) or 1) - 1
    if wavelet == "haar":
        u = np.minimum(u + 1e-12, 1 - 1e-12)
    return psi(2 ** (level - 1) * u - shift, wavelet) if level else phi(u - shift, wavelet)


def covariance(f, g):
    """Definition 3."""
    n, products = len(f), np.outer(f, g)
    return np.trace(products) / n - (products.sum() - np.trace(products)) / (n * (n - 1))


def variance(f):
    return (np.subtract.outer(f, f) ** 2).sum() / (2 * len(f) * (len(f) - 1))


def level_coefficients(x, y, level=2, kappa=0.0, wavelet="linear", scaling="range"):
    """Eq. 5, before its outer supremum."""

    def wavelets(values):
        for j in range(level + 1):
            for shift in range(-(2**j) - 2, 2**j + 3):
                f = mapping(values, j, shift, wavelet, scaling)
                if variance(f) > 1e-12:
                    yield j, f, np.sqrt(variance(f) + kappa)

    table = np.zeros((level + 1, level + 1))
    for (i, f, sf), (j, g, sg) in itertools.product(wavelets(x), wavelets(y)):
        table[i, j] = max(table[i, j], abs(covariance(f, g)) / (sf * sg))
    return table


def permutations(design, n):
    """The rows of x that meet rows 0, 1, ... of y, under each of a design's permutations."""
    y_rows = design.order(0, n)[0]
    found = []
    for x_rows in [y_rows, *(design.cosets(1)(0, n)[0] for _ in range(design.rounds - 1))]:
        for draw in range(design.per_round):
            moved = np.full(n, -1)
            for part in design.parts:
                for cycle in range(part.count * part.bunches):
                    places = part.start + cycle * part.length + np.arange(part.length)
                    moved[y_rows[places]] = np.roll(
                        x_rows[places], -part.shifts[cycle % part.bunches, draw]
                    )
            found.append(moved)
    return np.delete(found, design.dropped, axis=0)
