"""Columns of any kind and size, as components of about unit size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import (
    Array,
    FloatArray,
    Floats,
    Indices,
    as_floats,
    namespace,
    rows_at,
    stacked,
    to_device,
    to_host,
)
from ..bases.hats import orthonormal_hats
from ..bases.scaling import robustly_standardised, scale
from ..groups import indicators, same_partition
from ..linalg import centred, independent_rows, mean_squares, orthonormal, standardised

# Far above the rounding error of `_distinct`, and far below the gaps between thousands of rows.
_SAME_PROJECTION = 1e-11


@dataclass(frozen=True)
class Columns:
    """A variable's columns, and how many unordered `categories` each holds: 0 if it is numeric."""

    values: Sequence[Array]
    categories: Sequence[int]


@dataclass(frozen=True)
class Encoded:
    """Component k of the variable is `rows[k] * units[k]`, up to a constant."""

    rows: FloatArray
    units: Floats

    def in_one_unit(self) -> tuple[FloatArray, float]:
        """The components in multiples of the largest unit, and that unit."""
        unit = float(self.units.max()) or 1.0
        return self.rows * to_device(self.units[:, None] / unit, self.rows), unit


@dataclass(frozen=True)
class Space:
    """z's coordinates in multiples of `unit`: `numeric` columns, then each factor's indicators."""

    coordinates: FloatArray
    unit: float
    numeric: int
    categories: tuple[int, ...]


def encoded(columns: Columns, level: int | None = None) -> Encoded:
    """Each column itself or, with a `level`, its wavelets; for categories, their indicators."""
    parts, units = [], []
    for column, categories in zip(columns.values, columns.categories, strict=True):
        unit = 1.0
        if categories:
            rows = indicators(column, categories)
            if level is not None:  # the first indicator is 1 less the others
                rows = orthonormal(standardised(rows[1:, :]))
        elif level is not None:
            rows = orthonormal_hats(scale(column, "rank").at(slice(None)), level)
        else:
            halves = as_floats(column) / 2  # so that the unit is finite
            scores, unit = robustly_standardised(halves)
            rows = 2 * scores[None, :]
        parts.append(rows)
        units += [unit] * rows.shape[0]
    return Encoded(namespace(parts[0]).concat(parts), np.array(units))


def side_by_side(x: Columns, y: Columns, level: int | None) -> tuple[FloatArray, int]:
    """The components of x and then those of y, each in one unit, and how many are x's."""
    of_x, of_y = (encoded(columns, level).in_one_unit()[0] for columns in (x, y))
    return namespace(of_x).concat([of_x, of_y]), of_x.shape[0]


def space(z: Columns, standardize: bool) -> Space:
    """The space in which rows are near or far.

    With `standardize`, each column that is not redundant has a total variance of 1.
    """
    if not standardize:
        return Space(
            *encoded(z).in_one_unit(), z.categories.count(0), tuple(filter(None, z.categories))
        )
    numeric, factors = [], list[tuple[FloatArray, int]]()
    for column, categories in zip(z.values, z.categories, strict=True):
        column = as_floats(column)
        if not categories:
            numeric.append(robustly_standardised(column)[0])
        elif not any(same_partition(column, other) for other, _ in factors):
            factors.append((column, categories))
    parts = [_essential(stacked(numeric, as_floats(z.values[0])))]
    for codes, categories in factors:
        rows = indicators(codes, categories)
        parts.append(rows / float(to_host(mean_squares(centred(rows))).sum()) ** 0.5)
    xp = namespace(parts[0])
    coordinates = xp.concat(parts)
    if not coordinates.shape[0]:
        coordinates = xp.zeros_like(as_floats(z.values[0]))[None, :]
    return Space(
        coordinates, 1.0, parts[0].shape[0], tuple(categories for _, categories in factors)
    )


def _essential(rows: FloatArray) -> FloatArray:
    """The rows that are not constant or linear in earlier ones, each with variance 1.

    With no more observations than rows, linear relations are forced, and only copies are dropped.
    The rows keep their origin, which no outlier has moved.
    """
    n = rows.shape[1]
    deviations = np.sqrt(to_host(mean_squares(centred(rows))) * n / (n - 1))
    kept = np.flatnonzero(deviations)
    scaled = rows / to_device(np.where(deviations > 0, deviations, 1.0), rows)[:, None]
    if len(kept) >= n:
        kept = kept[_distinct(rows_at(scaled, kept))]
    if 1 < len(kept) < n:
        kept = kept[independent_rows(rows_at(rows, kept))]
    return rows_at(scaled, kept)


def _distinct(rows: FloatArray) -> Indices:
    """The first of each set of standardised rows that are equal but for sign and origin.

    They are found by their absolute projection on one pseudo-random direction.
    """
    direction = np.sin(np.arange(1.0, rows.shape[1] + 1) ** 2)
    projections = np.abs(to_host(centred(rows) @ to_device(direction, rows)))
    order = np.argsort(projections)
    starts = np.flatnonzero(np.diff(projections[order], prepend=-np.inf) > _SAME_PROJECTION)
    return np.sort(np.minimum.reduceat(order, starts))
