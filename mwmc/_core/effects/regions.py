"""Where a dependence is: the cores of pairs of wavelets, with the rows that they hold.

A wavelet has one lobe or two. A lobe's *core* is where it has at least half of its height.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, Indices, as_floats, gather, namespace, to_device, to_host
from ..bases.wavelets import splines, wavelet_system
from ..execution import CPU_CHUNK, spans
from ..linalg import inverse_deviations, mean_squares, moments
from ..nulls.large_deviations import log_normal_tails
from ..omnibus.columns import scaled_ranks
from ..omnibus.maximum import Places
from ..omnibus.variables import Binned, wavelet_level
from .adjustment import Adjustment

# Functions of all rows are held in blocks of about this many values.
_BLOCK_VALUES = 2**23


@dataclass(frozen=True)
class Wavelets:
    """Those of a variable's ranks, column by column. A category counts as one of level 0.

    Attributes
    ----------
    tables
        For each column, a row for each of its wavelets and a column for each bin.
    columns, levels
        Of each wavelet.
    cores
        The first and last bin of each wavelet's two cores, which are equal if it has one lobe.
    """

    binned: Sequence[Binned]
    tables: Sequence[Floats]
    columns: Indices
    levels: Indices
    cores: Indices

    @classmethod
    def of(cls, binned: Sequence[Binned]) -> "Wavelets":
        level, places = wavelet_level(binned), Places.of(binned)
        weights = wavelet_system("linear", level).weights
        tables = [
            np.eye(column.width)
            if column.nominal
            else weights @ to_host(splines(scaled_ranks(column.bins.counts), "linear", level))
            for column in binned
        ]
        cores = np.concatenate([_cores(table) for table in tables])
        return cls(binned, tables, places.columns, places.levels, cores)

    def ends(self, columns: Indices, cores: Indices) -> tuple[Floats, Floats]:
        """The least and the greatest value in each of these cores."""
        bins = [column.bins for column in self.binned]
        starts = np.cumsum([0, *(len(each.counts) for each in bins)])[columns]
        lowest, highest = (
            np.concatenate([getattr(b, end) for b in bins]) for end in ("lowest", "highest")
        )
        return lowest[starts + cores[:, 0]], highest[starts + cores[:, 1]]


def _cores(table: Floats) -> Indices:
    lobes = np.stack([table, -table], axis=1)
    heights = lobes.max(axis=2, keepdims=True)
    inside = lobes >= heights / 2 - 1e-12
    cores = np.stack(
        [inside.argmax(axis=2), table.shape[1] - 1 - inside[..., ::-1].argmax(axis=2)], axis=2
    )
    return np.where(heights > 1e-9, cores, cores[:, ::-1])


@dataclass(frozen=True)
class Rectangles:
    """A core of x and one of y for each pair of wavelets, with the rows observed and expected."""

    x: Indices
    y: Indices
    observed: Indices
    expected: Floats


def rectangles(
    x: Wavelets, y: Wavelets, i: Indices, j: Indices, adjustment: Adjustment
) -> Rectangles:
    """Of the pairs of cores of wavelets i and j, the one whose count strays most from independence.

    The expected count is the sum, over the rows in x's core, of the fitted chance of y's core.
    """
    (of_x, a), (of_y, b) = _distinct_cores(x, i), _distinct_cores(y, j)
    n, xp = adjustment.n, namespace(x.binned[0].bins.codes)
    observed, expected = np.zeros((2, len(of_x), len(of_y)))
    for start, stop in spans(len(of_y), _BLOCK_VALUES // n):
        inside = _inside(y, of_y[start:stop], slice(n))
        residuals = adjustment.residuals(inside)
        for first, last in spans(n, CPU_CHUNK // len(of_x)):
            both = xp.concat([inside[:, first:last], residuals[:, first:last]])
            counts, excess = np.split(to_host(_inside(x, of_x, slice(first, last)) @ both.T), 2, 1)
            observed[:, start:stop] += counts
            expected[:, start:stop] += counts - excess
    expected = expected.clip(0)
    # Freeman and Tukey's residuals, which weigh an excess and a lack alike.
    strays = np.abs(np.sqrt(observed) + np.sqrt(observed + 1) - np.sqrt(4 * expected + 1)).round(9)
    lobes = np.divmod(strays[a[:, :, None], b[:, None, :]].reshape(-1, 4).argmax(axis=1), 2)
    best = a[np.arange(len(i)), lobes[0]], b[np.arange(len(j)), lobes[1]]
    rows = observed[best].round().astype(np.int64)
    return Rectangles(of_x[best[0], 1:], of_y[best[1], 1:], rows, expected[best])


def _distinct_cores(wavelets: Wavelets, chosen: Indices) -> tuple[Indices, Indices]:
    """Rows of (column, first bin, last bin), and the two rows of each chosen wavelet."""
    used, places = np.unique(chosen, return_inverse=True)
    cores = np.column_stack([wavelets.columns[used].repeat(2), wavelets.cores[used].reshape(-1, 2)])
    _, firsts, inverse = np.unique(
        cores @ [2**40, 2**20, 1], return_index=True, return_inverse=True
    )
    return cores[firsts], inverse.reshape(-1, 2)[places]


def _inside(wavelets: Wavelets, cores: Indices, rows: slice) -> FloatArray:
    """A row of zeros and ones for each core. They are sorted by column."""
    xp, parts = namespace(wavelets.binned[0].bins.codes), []
    for column in np.unique(cores[:, 0]).tolist():
        codes, own = wavelets.binned[column].bins.codes[rows], cores[cores[:, 0] == column]
        first, last = (to_device(own[:, [k]], codes) for k in (1, 2))
        parts.append((codes >= first) & (codes <= last))
    return as_floats(xp.concat(parts))


def adjusted_scores(x: Wavelets, y: Wavelets, adjustment: Adjustment) -> tuple[Floats, Floats]:
    """The partial correlation of each pair of wavelets, and the log of its adjusted p-value.

    A sum of products is divided by the greater of its usual and its sandwich deviation. In the
    Bonferroni bound each pair of levels has the same weight, which its wavelets share.
    """
    rows, adjustment = adjustment.thinned(_BLOCK_VALUES // max(len(x.levels), len(y.levels)))
    xp, n = namespace(adjustment.boxes[0]), adjustment.n

    def freed(wavelets: Wavelets) -> FloatArray:
        parts = []
        for column, table in zip(wavelets.binned, wavelets.tables, strict=True):
            codes = column.bins.codes if rows is None else xp.take(column.bins.codes, rows)
            parts.append(gather(to_device(table.T, codes), codes).T)
        residuals = adjustment.residuals(xp.concat(parts))
        scales = inverse_deviations(to_host(mean_squares(residuals)))
        return residuals * to_device(scales[:, None], residuals)

    f, g = freed(x), freed(y)
    correlations = moments(f, g).clip(-1, 1)
    if adjustment.units:
        sums = (adjustment.by_unit(row * g) for row in xp.unstack(f))
        variances = to_host(xp.stack([xp.vecdot(each, each) for each in sums])) / n
    else:
        variances = moments(f * f, g * g)
    squares = adjustment.freedom * correlations**2 / np.maximum(variances, 1)
    a, b = (np.bincount(w.levels)[w.levels] * (w.levels.max() + 1) for w in (x, y))
    return correlations, log_normal_tails(squares) + np.log(np.outer(a, b))
