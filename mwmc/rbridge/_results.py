"""Results as plain values, which results.R gives their R form."""

from dataclasses import fields
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._api.graphs.result import CausalGraph
from .._api.independence.result import IndependenceResult
from .._api.power.result import PowerCurve
from .._api.regions import Extent, strongest_first
from .._api.results import Result
from .._api.rv.result import ConditionalRvResult
from .._api.wit.result import WitResult
from .._core.arrays import HostArray
from .._core.omnibus.maximum import Supports
from .._inputs.columns import Column
from .._inputs.roles import XY
from ..plot._geometry import Box, null_histogram, scatter_geometry
from ._columns import column_vector, from_polars, on_r_scale
from ._graphs import graph_fields
from ._wire import Attributed, texts

if TYPE_CHECKING:
    import polars as pl

Record: TypeAlias = Result | PowerCurve | CausalGraph
Convertible: TypeAlias = "Record | pl.DataFrame | NDArray[np.float64] | float | None"

# A result holds this many boxes, of which plot() draws the first `max_regions`.
MOST_BOXES = 50


def plain(value: Convertible) -> object:
    if isinstance(value, Record):
        return Attributed(_fields(value), {"record": type(value).__name__})
    if value is None or isinstance(value, float | int | np.ndarray):
        return value
    import polars as pl

    if not isinstance(value, pl.DataFrame):
        raise TypeError(f"expected a result of mwmc or a Polars frame, not {type(value).__name__}")
    return from_polars(value)


def _fields(record: Record) -> dict[str, object]:
    found: dict[str, object] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if field.name.endswith("_interval"):
            found[field.name] = np.array(value, dtype=np.float64)
        elif field.name in ("conflicts", "copies", "tiers"):
            found[field.name] = list(map(texts, value))
        elif not field.name.startswith("_"):
            found[field.name] = texts(value) if isinstance(value, tuple) else value
    found["seed"] = None if record.seed is None else float(record.seed)
    if isinstance(record, CausalGraph):
        found |= graph_fields(record)
    if isinstance(record, PowerCurve):
        found["sample_size"] = record.sample_size()
    if isinstance(record, IndependenceResult):
        found["caution"] = record.caution
    if isinstance(record, IndependenceResult | WitResult):
        found["level_coefficients"] = record.level_coefficients
        found["preview"] = {
            role: {column.name: column_vector(column) for column in columns}
            for role, columns in zip(XY, record._preview, strict=True)
        }
        found["wavelets"] = (
            _strongest_pair(record) if isinstance(record, WitResult) else _wavelet_pairs(record)
        )
    if isinstance(record, IndependenceResult | WitResult | ConditionalRvResult):
        null = record.null_distribution
        found["geometry"] = {
            "scatter": None if isinstance(record, ConditionalRvResult) else _scatter(record),
            "null": vars(null_histogram(null)) if null.size else None,
        }
    return found


def _scatter(result: IndependenceResult | WitResult) -> dict[str, object]:
    scatter = scatter_geometry(result, MOST_BOXES)
    sides = np.array(scatter.boxes).reshape(-1, len(Box._fields)).T
    sides[0:2] = on_r_scale(result._preview[0][scatter.x], sides[0:2])
    sides[2:4] = on_r_scale(result._preview[1][scatter.y], sides[2:4])
    boxes = dict(zip(Box._fields, sides, strict=True))
    return {"x": scatter.x + 1, "y": scatter.y + 1, "lag": scatter.lag, "boxes": boxes}


def _wavelet_pairs(result: IndependenceResult) -> dict[str, object] | None:
    """Every pair of wavelets, the lag varying fastest and x's slowest, and their ranking."""
    if (pairs := result._wavelet_pairs) is None:
        return None
    return {
        "x": _supports(pairs.x, result._preview[0]),
        "y": _supports(pairs.y, result._preview[1]),
        "lag": pairs.lags,
        "correlation": pairs.correlations.ravel(),
        "order": strongest_first(pairs, 1.0) + 1,
        "pvalue": pairs.pvalues.ravel(),
    }


def _supports(supports: Supports, columns: tuple[Column, ...]) -> dict[str, HostArray]:
    ends = np.array([supports.lowest, supports.highest], dtype=np.float64)
    for place, column in enumerate(columns):
        own = supports.columns == place
        ends[:, own] = on_r_scale(column, ends[:, own])
    low, high = ends
    return {"column": supports.columns + 1, "level": supports.levels, "low": low, "high": high}


def _strongest_pair(result: WitResult) -> dict[str, object] | None:
    if (region := result._strongest) is None:
        return None

    def support(extent: Extent, shift: int) -> dict[str, object]:
        low, high = on_r_scale(extent.column, np.array([extent.low, extent.high]))
        return {"column": 1, "level": extent.level, "shift": shift, "low": low, "high": high}

    return {
        "x": support(region.x, result._shifts[0]),
        "y": support(region.y, result._shifts[1]),
        "lag": 0,
        "correlation": region.correlation,
        "order": 1,
        "pvalue": region.pvalue,
    }
