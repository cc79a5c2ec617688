"""The features and contrasts of one column, tabulated by bin."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, Indices, to_host
from ..bases.hats import knots, nested_hats, wavelets_at_knots
from ..bases.ranks import Bins
from ..bases.scaling import to_interval
from ..bases.wavelets import splines, wavelet_system
from ..components import AnyTransform, Transform, evaluate, rank_functions
from ..linalg import LEAST_VARIANCE, centred_by_counts, correlation_whitener, inverse_deviations
from .contrasts import Contrasts, sum_of_squares
from .covariances import Covariance, overall

# Functions of the ranks are piecewise linear between the knots of this wavelet level.
FINEST_LEVEL = 4
# Up to 12 full waves over the ranks, which those knots still follow well.
HALF_WAVES = np.arange(2, 25)

# A numeric column's features, in order: the line and the kink of its normal scores; the parabola,
# the kink and the line of its range-scaled values; then the nested hats of its ranks, which start
# with the line and the kink. So the four features of the trend are neighbours.
TAILS, EDGES, TREND, FIRST_RANK = range(2), range(2, 5), range(3, 7), 5


@dataclass(frozen=True)
class Tabulated:
    """`table[:, b]` holds the features of the rows in bin b."""

    table: Floats
    contrasts: Mapping[AnyTransform, Contrasts]


def nominal_table(bins: Bins, covariance: Covariance) -> Tabulated:
    """Standardised indicators, which stand in for every transform of one column that they can.

    Their sum of squares, with weights 1 - p for a category of probability p, is Pearson's
    chi-squared against other indicators, and Kruskal and Wallis's statistic against ranks.
    """
    indicators = centred_by_counts(np.eye(len(bins.counts)), bins.counts)
    table = indicators * inverse_deviations(covariance(indicators).diagonal())[:, None]
    each = range(len(table))
    standard = Transform.LINE, Transform.TREND, Transform.SMOOTH, Transform.TAILS, Transform.EDGES
    contrasts: dict[AnyTransform, Contrasts] = dict.fromkeys(
        [*standard, *rank_functions("omnibus")],
        sum_of_squares(each, 1 - bins.counts / bins.counts.sum()),
    )
    return Tabulated(table, {**contrasts, Transform.WAVELETS: Contrasts(each)})


def numeric_table(bins: Bins, level: int, covariance: Covariance | None) -> Tabulated:
    """With wavelets up to `level`. The `covariance` is None without strata."""
    counts = bins.counts
    if covariance is None:
        covariance, of_ranks = overall(counts), _unstratified_ranks(counts.tobytes(), level)
    else:
        of_ranks = _rank_table(counts, level, covariance)
    middles = bins.lowest / 2 + bins.highest / 2
    u = to_host(to_interval(middles, bins.lowest[0], bins.highest[-1]))
    shapes = centred_by_counts(np.array([u, u * u, np.abs(u)]), counts)
    shapes[1:] -= np.outer(_slopes(covariance(shapes)), shapes[0])
    line, parabola, kink = shapes * inverse_deviations(covariance(shapes).diagonal())[:, None]
    table = np.vstack([of_ranks.table[:2], parabola, kink, line, of_ranks.table[2:]])
    contrasts = dict(of_ranks.contrasts)
    for functions in rank_functions("omnibus"):
        added = _orthonormal(to_host(evaluate(functions, scaled_ranks(counts))), counts, covariance)
        contrasts[functions] = sum_of_squares(range(len(table), len(table) + len(added)))
        table = np.vstack([table, added])
    return Tabulated(table, contrasts)


def scaled_ranks(counts: Indices) -> Floats:
    """Each bin's mean rank, on [-1, 1]."""
    ranks = np.cumsum(counts) - counts / 2
    return to_host(to_interval(ranks, ranks[0], ranks[-1]))


def _slopes(covariance: Floats) -> Floats:
    """The least-squares slopes of the other functions on the first."""
    return covariance[0, 1:] / max(float(covariance[0, 0]), LEAST_VARIANCE)


def _orthonormal(table: Floats, counts: Indices, covariance: Covariance) -> Floats:
    table = centred_by_counts(table, counts)
    return correlation_whitener(covariance(table)) @ table


@lru_cache(maxsize=8)
def _unstratified_ranks(counts: bytes, level: int) -> Tabulated:
    """Cached, since all untied columns of one length have the same counts."""
    sizes = np.frombuffer(counts, dtype=np.int64)
    return _rank_table(sizes, level, overall(sizes))


def _rank_table(counts: Indices, level: int, covariance: Covariance) -> Tabulated:
    """The features that depend on the ranks alone, and the contrasts of the standard transforms."""
    normal_scores = ndtri((np.cumsum(counts) - (counts - 1) / 2) / (counts.sum() + 1))
    u = to_host(to_interval(normal_scores, normal_scores[0], normal_scores[-1]))
    tails = _orthonormal(np.array([u, np.abs(u)]), counts, covariance)
    hats = centred_by_counts(to_host(splines(scaled_ranks(counts), "linear", FINEST_LEVEL)), counts)
    of_hats, nested = covariance(hats), nested_hats(FINEST_LEVEL)
    basis = correlation_whitener(nested @ of_hats @ nested.T) @ nested

    def in_basis(functions: Floats, size: int) -> Floats:
        """Standardised functions, as coefficients of the first `size` members of the basis."""
        covariances = functions @ of_hats
        scales = inverse_deviations(np.sum(covariances * functions, axis=1))
        return scales[:, None] * covariances @ basis[:size].T

    size = 2 ** (level + 1)
    ranks = range(FIRST_RANK, FIRST_RANK + size)
    wavelets, penalties = _penalised_wavelets(level)
    contrasts: dict[AnyTransform, Contrasts] = {
        Transform.LINE: Contrasts(ranks[:1]),
        Transform.TREND: sum_of_squares(TREND, [1 / 4, 1, 1, 1 / 4]),
        Transform.TAILS: Contrasts(TAILS),
        Transform.EDGES: Contrasts(EDGES),
        Transform.PARABOLA: Contrasts(EDGES[:1]),
        # Neyman's (1937) smooth statistic, with weight 1 / k for the k-th member of the basis.
        Transform.SMOOTH: sum_of_squares(ranks, 1 / np.arange(1, size + 1)),
        Transform.WAVELETS: Contrasts(ranks, in_basis(wavelets, size), penalties=penalties),
        # The periodogram: a cosine and a sine make a set, which then has any phase.
        Transform.CURVES: Contrasts(
            range(FIRST_RANK, FIRST_RANK + len(basis)),
            in_basis(_waves(), len(basis)),
            np.tile(np.eye(len(HALF_WAVES)), 2),
            2 * np.log(HALF_WAVES),
        ),
    }
    return Tabulated(np.vstack([tails, basis @ hats]), contrasts)


@cache
def _penalised_wavelets(level: int) -> tuple[Floats, Floats]:
    """The wavelets at the knots, and for each the penalty 2 log m, where its level has m of them.

    That is about the largest of m squared z-scores, so every level has about the same chance.
    Their signs are set for reading: those cut off by an end are bumps, and the others rise.
    """
    levels, wavelets = (
        wavelet_system("linear", level).levels,
        wavelets_at_knots(level, FINEST_LEVEL),
    )
    signed = np.where(wavelets.min(axis=1, keepdims=True) < 0, -wavelets, wavelets)
    return signed, 2 * np.log(np.bincount(levels)[levels])


@cache
def _waves() -> Floats:
    """The cosines and then the sines, at the knots."""
    phases = np.outer(HALF_WAVES, knots(FINEST_LEVEL) * np.pi / 2)
    return np.vstack([np.cos(phases), np.sin(phases)])
