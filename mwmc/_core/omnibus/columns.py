"""The features and lenses of one column, tabulated by bin."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, Indices, to_host
from ..bases.hats import knots, nested_hats, wavelets_at_knots
from ..bases.ranks import Bins
from ..bases.scaling import to_interval
from ..bases.wavelets import splines, wavelet_system
from ..linalg import LEAST_VARIANCE, centred_by_counts, correlation_whitener, inverse_deviations
from .lenses import Lens, pooled
from .spread import Spread, overall

# Functions of the ranks are piecewise linear between these knots, and given by their values there.
FINEST_LEVEL = 4
KNOTS = knots(FINEST_LEVEL)
# Up to 12 full waves over the ranks, which these knots still follow well.
HALF_WAVES = np.arange(2, 25)

# A numeric column's features, in order: two of its normal scores; three of its range-scaled values,
# straightest last; then those of its ranks, straightest first. So the trends are neighbours.
TAILS, EDGES, TREND, FIRST_RANK = range(2), range(2, 5), range(3, 7), 5


@dataclass(frozen=True)
class Tabulated:
    """`table[:, b]` holds the features of the rows in bin b."""

    table: Floats
    lenses: Mapping[str, Lens]


def nominal_table(bins: Bins, spread: Spread) -> Tabulated:
    """Standardised indicators. Pooled, they give chi-squared or an analysis of variance."""
    indicators = centred_by_counts(np.eye(len(bins.counts)), bins.counts)
    table = indicators * inverse_deviations(spread(indicators).diagonal())[:, None]
    each = range(len(table))
    together = pooled(each, 1 - bins.counts / bins.counts.sum())
    lenses = dict.fromkeys(("trend", "tails", "edges", "texture", "line"), together)
    return Tabulated(table, {**lenses, "patches": Lens(each)})


def numeric_table(bins: Bins, level: int, spread: Spread | None) -> Tabulated:
    """With wavelets up to `level`; `spread` is None without strata."""
    if spread is None:
        spread, of_ranks = overall(bins.counts), _unstratified_ranks(bins.counts.tobytes(), level)
    else:
        of_ranks = _rank_table(bins.counts, level, spread)
    u = to_host(to_interval(bins.lowest / 2 + bins.highest / 2, bins.lowest[0], bins.highest[-1]))
    shapes = centred_by_counts(np.array([u, u * u, np.abs(u)]), bins.counts)
    shapes[1:] -= np.outer(_slopes(spread(shapes)), shapes[0])
    line, parabola, kink = shapes * inverse_deviations(spread(shapes).diagonal())[:, None]
    table = np.vstack([of_ranks.table[:2], parabola, kink, line, of_ranks.table[2:]])
    return replace(of_ranks, table=table)


def _slopes(covariance: Floats) -> Floats:
    """Of the other functions on the first."""
    return covariance[0, 1:] / max(float(covariance[0, 0]), LEAST_VARIANCE)


def scaled_ranks(counts: Indices) -> Floats:
    """Each bin's mean rank, on [-1, 1]."""
    ranks = np.cumsum(counts) - counts / 2
    return to_host(to_interval(ranks, ranks[0], ranks[-1]))


@lru_cache(maxsize=8)
def _unstratified_ranks(counts: bytes, level: int) -> Tabulated:
    """All untied columns of one length share this."""
    sizes = np.frombuffer(counts, dtype=np.int64)
    return _rank_table(sizes, level, overall(sizes))


def _rank_table(counts: Indices, level: int, spread: Spread) -> Tabulated:
    """The features that depend on the ranks alone, and all of the column's lenses."""
    scores = ndtri((np.cumsum(counts) - (counts - 1) / 2) / (counts.sum() + 1))
    u = to_host(to_interval(scores, scores[0], scores[-1]))
    tails = centred_by_counts(np.array([u, np.abs(u)]), counts)
    hats = centred_by_counts(to_host(splines(scaled_ranks(counts), "linear", FINEST_LEVEL)), counts)
    covariance, nested = spread(hats), nested_hats(FINEST_LEVEL)
    basis = correlation_whitener(nested @ covariance @ nested.T) @ nested

    def standardised(functions: Floats, size: int) -> Floats:
        """The correlations of functions with the first members of the basis."""
        covariances = functions @ covariance
        scales = inverse_deviations(np.sum(covariances * functions, axis=1))
        return scales[:, None] * covariances @ basis[:size].T

    size = 2 ** (level + 1)
    ranks = range(FIRST_RANK, FIRST_RANK + size)
    wavelets, wavelet_penalty = _wavelets_at_knots(level)
    lenses = {
        "trend": pooled(TREND, [1 / 4, 1, 1, 1 / 4]),
        "tails": Lens(TAILS),
        "edges": Lens(EDGES),
        "parabola": Lens(EDGES[:1]),
        "texture": pooled(ranks, 1 / np.arange(1, size + 1)),
        "patches": Lens(ranks, standardised(wavelets, size), penalty=wavelet_penalty),
        "line": Lens(ranks[:1]),
        "waves": Lens(
            range(FIRST_RANK, FIRST_RANK + len(basis)),
            standardised(_waves_at_knots(), len(basis)),
            np.tile(np.eye(len(HALF_WAVES)), 2),  # cosine and sine together, for any phase
            2 * np.log(HALF_WAVES),
        ),
    }
    return Tabulated(np.vstack([correlation_whitener(spread(tails)) @ tails, basis @ hats]), lenses)


@cache
def _wavelets_at_knots(level: int) -> tuple[Floats, Floats]:
    """The wavelets, each with a penalty that gives every level about the same chance.

    Their signs are set for reading: those cut off by an end are bumps, and the others rise.
    """
    system = wavelet_system("linear", level)
    rivals = np.bincount(system.levels)[system.levels]
    wavelets = wavelets_at_knots(level, FINEST_LEVEL)
    return np.where(wavelets.min(axis=1, keepdims=True) < 0, -wavelets, wavelets), 2 * np.log(
        rivals
    )


@cache
def _waves_at_knots() -> Floats:
    phases = np.outer(HALF_WAVES, KNOTS * np.pi / 2)
    return np.vstack([np.cos(phases), np.sin(phases)])
