"""Columns of any kind and size, as components of about unit size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Floats, as_floats, namespace, to_device, to_host
from ..bases.scaling import scale
from ..bases.wavelets import splines
from ..linalg import centred, mean_squares, orthonormal
from ..regression import categories
from ..regression.basis import located, picked, stacked

# A column is redundant if the earlier ones leave less than this share of its standard deviation.
_REDUNDANT = 1e-7
# Far above the rounding error of `_distinct`, and far below the gaps between thousands of marks.
_SAME_MARK = 1e-11


@dataclass(frozen=True)
class Columns:
    """A variable's columns. One with `levels` above 0 holds that many unordered codes."""

    values: Sequence[Array]
    levels: Sequence[int]


@dataclass(frozen=True)
class Components:
    """Component k of the variable is `rows[k] * units[k]`, up to a constant."""

    rows: Array
    units: Floats

    def in_one_unit(self) -> tuple[Array, float]:
        unit = float(self.units.max()) or 1.0
        return self.rows * to_device(self.units[:, None] / unit, self.rows), unit


@dataclass(frozen=True)
class Space:
    """z's coordinates in multiples of `unit`: `numeric` columns, and factors of these `levels`."""

    coordinates: Array
    unit: float
    numeric: int
    levels: tuple[int, ...]


def components(columns: Columns, level: int | None = None) -> Components:
    """Each column itself or, with a `level`, its wavelets; for categories, their indicators."""
    parts, units = [], []
    for column, levels in zip(columns.values, columns.levels, strict=True):
        if level is not None:
            rows, unit = (
                _basis(_indicators(column, levels) if levels else _hats(column, level)),
                1.0,
            )
        elif levels:
            rows, unit = _indicators(column, levels), 1.0
        else:
            scores, unit = located(as_floats(column) / 2)  # so that the unit is finite
            rows = 2 * scores[None, :]
        parts.append(rows)
        units += [unit] * rows.shape[0]
    return Components(namespace(parts[0]).concat(parts), np.array(units))


def side_by_side(x: Columns, y: Columns, level: int | None) -> tuple[Array, int]:
    """The components of x and then those of y, each in one unit, and how many are x's."""
    of_x, of_y = (components(columns, level).in_one_unit()[0] for columns in (x, y))
    return namespace(of_x).concat([of_x, of_y]), of_x.shape[0]


def _indicators(codes: Array, levels: int) -> Array:
    return as_floats(as_floats(codes) == to_device(np.arange(float(levels))[:, None], codes))


def _hats(column: Array, level: int) -> Array:
    """Functions of the ranks that span the linear wavelets up to this level."""
    return splines(scale(column, "rank").at(slice(None)), "linear", level)


def _basis(functions: Array) -> Array:
    """Orthonormal functions that span the same, but for the constant: these add up to 1."""
    return orthonormal(unit_variance(functions[1:, :])) if functions.shape[0] > 1 else 0 * functions


def unit_variance(rows: Array) -> Array:
    rows = centred(rows)
    variances = mean_squares(rows)[:, None]
    return rows / namespace(rows).where(variances > 0, variances, 1.0) ** 0.5


def space(z: Columns, standardize: bool) -> Space:
    """With `standardize`, each column that is not redundant has a total variance of 1."""
    if not standardize:
        return Space(*components(z).in_one_unit(), z.levels.count(0), tuple(filter(None, z.levels)))
    numeric, factors = [], list[tuple[Array, int]]()
    for column, levels in zip(z.values, z.levels, strict=True):
        column = as_floats(column)
        if not levels:
            numeric.append(located(column)[0])
        elif not any(categories.alike(column, other) for other, _ in factors):
            factors.append((column, levels))
    parts = [_essential(_unit_sd(stacked(numeric, as_floats(z.values[0]))))]
    for codes, levels in factors:
        rows = _indicators(codes, levels)
        parts.append(rows / float(to_host(mean_squares(centred(rows))).sum()) ** 0.5)
    xp = namespace(parts[0])
    coordinates = xp.concat(parts)
    if not coordinates.shape[0]:
        coordinates = xp.zeros_like(as_floats(z.values[0]))[None, :]
    return Space(coordinates, 1.0, parts[0].shape[0], tuple(levels for _, levels in factors))


def _unit_sd(rows: Array) -> Array:
    """Without the constant rows. The others keep their origin, which no outlier has moved."""
    variances = to_host(mean_squares(centred(rows))) * rows.shape[1] / (rows.shape[1] - 1)
    varying = np.flatnonzero(variances)
    return picked(rows, varying) / to_device(np.sqrt(variances[varying, None]), rows)


def _essential(rows: Array) -> Array:
    """The rows that are not linear in earlier ones or, where a short sample forces that, copies."""
    xp, n = namespace(rows), rows.shape[1]
    if rows.shape[0] >= n:
        rows = _distinct(rows)
    if not 1 < rows.shape[0] < n:
        return rows
    novelty = np.abs(to_host(xp.linalg.qr(centred(rows).T)[1]).diagonal())
    return picked(rows, np.flatnonzero(novelty > _REDUNDANT * n**0.5))


def _distinct(rows: Array) -> Array:
    """Proportional rows agree, but for the sign, along any direction; this one has no pattern."""
    direction = np.sin(np.arange(1.0, rows.shape[1] + 1) ** 2)
    marks = np.abs(to_host(centred(rows) @ to_device(direction, rows)))
    order = np.argsort(marks)
    starts = np.flatnonzero(np.diff(marks[order], prepend=-np.inf) > _SAME_MARK)
    return picked(rows, np.sort(np.minimum.reduceat(order, starts)))
