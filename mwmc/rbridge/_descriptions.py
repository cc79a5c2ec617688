"""The effect sizes, regions and figure of a test, as plain values for R."""

from collections.abc import Sequence

import numpy as np

from .._api.independence.result import IndependenceResult
from .._api.independence.sentences import sizes_in_words
from .._api.regions import Regions, Sides
from .._api.wit.result import WitResult
from .._inputs.columns import Column, preview
from .._inputs.roles import XY
from ..plot._geometry import (
    Box,
    Scatter,
    scatter_geometry,
    wit_geometry,
)
from ._columns import column_vector, data_frame, on_r_scale
from ._wire import texts

# A result holds this many boxes, of which plot() draws the first `max_regions`.
MOST_BOXES = 50


def described(result: IndependenceResult) -> tuple[dict[str, object], dict[str, object]]:
    """What Python computes on first use, since R's result must open without it; and the scatter."""
    study, effects, shares = result._study, result._effects, result._components
    regions = result._regions(1.0)
    components: dict[str, object] = {
        "component": texts(list(shares)),
        "share": np.array([*shares.values()]),
    }
    scatter = _scatter(scatter_geometry(result, regions, MOST_BOXES), study.shown)
    return {
        **{name: size and vars(size) for name, size in vars(effects).items()},
        "tail_pvalue": result.tail_pvalue,
        "components": data_frame(components, len(shares)),
        "sentence": result.sentence,
        "sizes_in_words": sizes_in_words(effects, " ("),
        "preview": _preview([preview(columns) for columns in study.shown]),
        "cores": _cores(regions, study.shown, study.adjusted_columns, result.lag),
    }, scatter | {"given": result._known if study.conditioned else None}


def of_wit(result: WitResult) -> tuple[dict[str, object], dict[str, object]]:
    """Its one region is the supports of the strongest pair of wavelets."""
    cores = _cores(Regions.none(), result._preview, [[], []], 0)
    if at := result._strongest:
        cores |= {"lag": 0, "correlation": at.correlation, "pvalue": result.pvalue}
        for role, extent, shift in zip(XY, (at.x, at.y), result._shifts, strict=True):
            low, high = on_r_scale(extent.column, np.array([extent.low, extent.high]))
            cores[role] = {
                "column": 1,
                "level": extent.level,
                "shift": shift,
                "low": low,
                "high": high,
            }
    del cores["observed"], cores["expected"]
    scatter = _scatter(wit_geometry(result, MOST_BOXES), result._preview)
    return {"preview": _preview(result._preview), "cores": cores}, scatter


def _preview(variables: Sequence[Sequence[Column]]) -> dict[str, object]:
    return {
        role: {column.name: column_vector(column) for column in columns}
        for role, columns in zip(XY, variables, strict=True)
    }


def _scatter(scatter: Scatter, variables: Sequence[Sequence[Column]]) -> dict[str, object]:
    found: dict[str, object] = {"flipped": scatter.flipped, "curve": None}
    sides = np.array([box[:4] for box in scatter.boxes]).reshape(-1, 2, 2).transpose(1, 2, 0)
    curve = dict(vars(scatter.curve)) if scatter.curve else {}
    for role, side, columns, ends in zip(XY, (scatter.x, scatter.y), variables, sides, strict=True):
        column = columns[side.column]
        ends[:] = on_r_scale(column, ends)
        jitter = np.diff(on_r_scale(column, np.array([0, side.jitter])))
        found[role] = {"column": side.column + 1, "note": side.note, "jitter": jitter}
        if curve:
            found["curve"] = curve = curve | {role: on_r_scale(column, curve[role])}
    boxes: dict[str, object] = dict(zip(Box._fields, sides.reshape(4, -1), strict=False))
    boxes["surplus"] = np.array([box.surplus for box in scatter.boxes], dtype=bool)
    return found | {"boxes": boxes | {"label": texts([box.label for box in scatter.boxes])}}


def _cores(
    regions: Regions,
    variables: Sequence[Sequence[Column]],
    adjusted: Sequence[Sequence[bool]],
    lag: int,
) -> dict[str, object]:
    """With the columns in the order of `IndependenceResult.regions_at`."""

    def side(sides: Sides, columns: Sequence[Column], flags: Sequence[bool]) -> dict[str, object]:
        ends = np.array([sides.low, sides.high])
        for place in np.unique(sides.columns).tolist():
            own = sides.columns == place
            ends[:, own] = on_r_scale(columns[place], ends[:, own])
        return {
            "column": sides.columns + 1,
            "level": sides.levels,
            "low": ends[0],
            "high": ends[1],
            "adjusted": np.array(flags, dtype=bool)[sides.columns],
        }

    return {
        "x": side(regions.x, variables[0], adjusted[0]),
        "y": side(regions.y, variables[1], adjusted[1]),
        "lag": np.full(len(regions.pvalue), lag),
        **{
            name: getattr(regions, name)
            for name in ("correlation", "pvalue", "observed", "expected")
        },
    }
