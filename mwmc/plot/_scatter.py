"""The sample, with the regions that carry its dependence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from .._api.independence.result import IndependenceResult
from .._api.wit.result import WitResult
from .._core.arrays import Floats, as_floats, to_host
from .._inputs.columns import Column
from .._inputs.options import whole_number
from .._inputs.roles import XY, Role
from .._inputs.sample import read_sample
from .._inputs.variables import Table, Variable
from ._canvas import NEGATIVE, NEUTRAL, POSITIVE, axes, literal
from ._geometry import Box, scatter_geometry

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_POINTS = 20_000  # more are drawn as a density
MOST_TICKS = 25


def scatter(
    result: IndependenceResult | WitResult,
    x: Variable | None = None,
    y: Variable | None = None,
    *,
    data: Table | None = None,
    max_regions: int = 4,
    ax: "Axes | None" = None,
) -> "Axes":
    """The points, and boxes around the strongest distinct regions, labelled with their correlation.

    A result holds up to 5,000 of its rows, and those are drawn. Pass `x` and `y` as they were
    tested to draw all, as a density if there are many. Of vectors, the columns with the strongest
    region are drawn, and series are drawn at that region's lag.
    """
    geometry = scatter_geometry(result, whole_number("max_regions", max_regions, 0))
    held = result._preview[0][geometry.x], result._preview[1][geometry.y]
    drawn, lag = list(held), geometry.lag
    if x is not None or y is not None or data is not None:
        drawn = _all_rows(result, drawn, x, y, data)
    ax = axes(ax)
    across, up = (_placed(column, _jittered(column)) for column in drawn)
    rows = np.arange(max(lag, 0), len(up) + min(lag, 0))
    _draw_points(ax, across[rows - lag], up[rows])
    for box in geometry.boxes:
        _draw_box(ax, box, *held)
    _label(ax.xaxis, drawn[0], "")
    _label(ax.yaxis, drawn[1], f", {abs(lag)} {'later' if lag > 0 else 'earlier'}" if lag else "")
    shown = len(up)
    ax.set_title(f"{shown:,} of {result.n:,} rows" if shown < result.n else f"{result.n:,} rows")
    return ax


def _all_rows(
    result: IndependenceResult | WitResult,
    drawn: Sequence[Column],
    x: Variable | None,
    y: Variable | None,
    data: Table | None,
) -> list[Column]:
    if isinstance(result, WitResult) and result.regression:
        raise ValueError("this result is of residuals, which it holds; leave out x, y and data")
    if data is None and (x is None or y is None):
        raise TypeError("pass both x and y, or data, or none of them")
    roles: dict[Role, object] = {
        "x": list(result.x) if x is None else x,
        "y": list(result.y) if y is None else y,
    }
    sample = read_sample(roles, data, "omit", "numpy")
    columns = []
    for role, side, chosen in zip(XY, result._preview, drawn, strict=True):
        if len(sample.variables[role]) != len(side):
            raise ValueError(f"{role} must have the {len(side)} columns that were tested")
        column = sample.variables[role][[c is chosen for c in side].index(True)]
        if column.kind == "nominal":  # rows dropped for other variables may have renumbered them
            labels = tuple(dict.fromkeys(chosen.labels + column.labels))
            codes = np.array([labels.index(label) for label in column.labels])
            column = replace(column, values=codes[to_host(column.values)], labels=labels)
        kept, read = (_placed(c, to_host(as_floats(c.values))) for c in (chosen, column))
        if not np.allclose([read[np.abs(read - value).argmin()] for value in kept[:8]], kept[:8]):
            raise ValueError(
                f"{column.name} does not hold the values that were tested; pass x and y as they "
                "were passed to the test, expressions included"
            )
        columns.append(column)
    return columns


def _jittered(column: Column) -> Floats:
    values = to_host(as_floats(column.values))
    if column.kind == "numeric":
        return values
    return values + np.random.default_rng(int(values.sum())).uniform(-0.25, 0.25, len(values))


def _placed(column: Column, values: Floats) -> Floats:
    """Where values go on the axis: dates as matplotlib counts them, and durations in days."""
    if not isinstance(column.origin, np.datetime64 | np.timedelta64):
        return values + float(column.origin)
    unit, step = np.datetime_data(column.origin.dtype)
    days = float(np.array(step, dtype=f"m8[{unit}]") / np.timedelta64(1, "D"))
    return (values + float(column.origin.astype(np.int64))) * days


def _draw_points(ax: "Axes", x: Floats, y: Floats) -> None:
    from matplotlib.colors import LinearSegmentedColormap, PowerNorm

    if len(x) <= MOST_POINTS:
        size, opacity = np.clip([3000 / len(x), 1200 / len(x)], [3, 0.3], [20, 0.7])
        ax.scatter(x, y, s=size, c=NEUTRAL, alpha=opacity, linewidths=0, rasterized=len(x) > 2000)
        return
    greys = LinearSegmentedColormap.from_list("density", ["0.92", "0.15"])
    ax.hist2d(x, y, bins=160, cmin=1, cmap=greys, norm=PowerNorm(0.8), rasterized=True)
    ax.use_sticky_edges = False
    ax.autoscale()


def _draw_box(ax: "Axes", box: Box, x: Column, y: Column) -> None:
    from matplotlib.patches import Rectangle

    left, right = _placed(x, np.array([box.left, box.right]))
    bottom, top = _placed(y, np.array([box.bottom, box.top]))
    colour = POSITIVE if box.correlation > 0 else NEGATIVE
    size = right - left, top - bottom
    ax.add_patch(Rectangle((left, bottom), *size, edgecolor=colour, facecolor=(colour, 0.08)))
    ax.annotate(
        f"{box.correlation:+.2f}" if abs(box.correlation) >= 0.1 else f"{box.correlation:+.2g}",
        (right, top),
        xytext=(-3, -3),
        textcoords="offset points",
        ha="right",
        va="top",
        color=colour,
        fontsize="small",
        bbox={"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 1},
    )


def _label(axis: "Axis", column: Column, note: str) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    if isinstance(column.origin, np.datetime64):
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif isinstance(column.origin, np.timedelta64):
        note = " (days)" + note
    elif column.labels:
        ticks = range(0, len(column.labels), -(-len(column.labels) // MOST_TICKS))
        slant = (
            90 if axis is axis.axes.xaxis and sum(len(column.labels[t]) for t in ticks) > 36 else 0
        )
        axis.set_ticks(ticks, [literal(column.labels[t]) for t in ticks], rotation=slant)
    axis.set_label_text(literal(column.name) + note)
