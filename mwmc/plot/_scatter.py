"""The sample, with the regions that carry its dependence."""

from dataclasses import replace
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from .._api.display import days_a_tick, is_time
from .._api.independence.result import REGION_LEVEL, IndependenceResult
from .._api.wit.result import WitResult
from .._core.arrays import Floats, as_floats, to_host
from .._inputs.columns import Column
from .._inputs.options import whole_number
from .._inputs.roles import XY, Role
from .._inputs.sample import read_sample, single_column
from .._inputs.variables import Table, Variable
from ._canvas import NEGATIVE, NEUTRAL, POSITIVE, axes, literal
from ._geometry import MOST_CHARACTERS_ACROSS, Scatter, Side, scatter_geometry, wit_geometry

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_POINTS = 20_000  # more are drawn as a density
MOST_REGIONS = 4
MOST_TICKS, LONGEST_LABEL = 60, 50
# In inches: the room that a category takes along an axis.
LINE_HEIGHT = 0.17


def scatter(
    result: IndependenceResult | WitResult,
    x: Variable | None = None,
    y: Variable | None = None,
    *,
    data: Table | None = None,
    max_regions: int = MOST_REGIONS,
    ax: "Axes | None" = None,
) -> "Axes":
    """The points, y's fitted mean, and numbered boxes around the strongest distinct regions.

    With confounders or strata, measurements are drawn less their effect. Of vectors, the columns
    with the strongest region are drawn, and series are drawn at their strongest lag.

    A result of `independence_test` holds all its rows, and needs no `x`, `y` or `data`. One of
    `wit` holds up to 5,000: pass those as they were tested to draw all. Many rows become a density.
    """
    geometry, columns = laid_out(result, x, y, data, whole_number("max_regions", max_regions, 0))
    return draw(result, geometry, columns, axes(ax, *size_of(geometry, columns)))


def laid_out(
    result: IndependenceResult | WitResult,
    x: Variable | None,
    y: Variable | None,
    data: Table | None,
    max_regions: int,
) -> tuple[Scatter, list[Column]]:
    """The geometry, and the column of x and of y to draw."""
    if isinstance(result, WitResult):
        held = [columns[0] for columns in result._preview]
        passed = x is not None or y is not None or data is not None
        return wit_geometry(result, max_regions), _all_rows(result, x, y, data) if passed else held
    geometry = scatter_geometry(result, result._regions(REGION_LEVEL), max_regions)
    of_x, of_y = result._study.shown
    return geometry, [of_x[geometry.x.column], of_y[geometry.y.column]]


def size_of(geometry: Scatter, columns: list[Column]) -> tuple[float, float]:
    """The width and height, in inches, at which the labels and the legend fit."""
    across, up = (c.labels for c in columns[:: -1 if geometry.flipped else 1])
    lengths = [min(max(map(len, labels), default=0), LONGEST_LABEL) / 14 for labels in (across, up)]
    extents = [min(len(labels), MOST_TICKS) * LINE_HEIGHT for labels in (across, up)]
    width = max(4.8, extents[0]) + 0.7 + lengths[1]
    below = 1 + lengths[0] * _upright(across) + 0.2 * (1 + len(geometry.boxes))
    return width, max(3.4, extents[1]) + below


def draw(
    result: IndependenceResult | WitResult, geometry: Scatter, columns: list[Column], ax: "Axes"
) -> "Axes":
    from matplotlib.patches import Rectangle

    sides, order = (geometry.x, geometry.y), -1 if geometry.flipped else 1

    def placed(x: Floats, y: Floats) -> list[Floats]:
        return [_placed(columns[0], x), _placed(columns[1], y)][::order]

    rng = np.random.default_rng(0)
    values = [to_host(as_floats(column.values)) for column in columns]
    jitter = rng.uniform(-1, 1, (2, len(values[0]))) * [[side.jitter] for side in sides]
    _draw_points(ax, *placed(*(values + jitter)))
    if curve := geometry.curve:
        style = "-" if curve.joined else "D"
        ax.plot(*placed(curve.x, curve.y), style, color="black", ms=5, label=literal(curve.label))
    for number, box in enumerate(geometry.boxes, 1):
        (left, right), (bottom, top) = placed(np.array(box[:2]), np.array(box[2:4]))
        colour, size = POSITIVE if box.surplus else NEGATIVE, (right - left, top - bottom)
        label = f"{number}: {box.label}"
        ax.add_patch(Rectangle((left, bottom), *size, ec=colour, fc=(colour, 0.1), label=label))
        ax.annotate(
            str(number),
            (right, min(top, bottom) if geometry.flipped else top),
            xytext=(-2, -2),
            textcoords="offset points",
            ha="right",
            va="top",
            color=colour,
            weight="bold",
        )
    for axis, column, side in zip((ax.xaxis, ax.yaxis)[::order], columns, sides, strict=True):
        _label(axis, column, side, shares=bool(curve) and side is geometry.y)
    if geometry.flipped:
        ax.invert_yaxis()
    shown = columns[0].values.shape[0]
    title = f"{shown:,} of {result.n:,} rows" if shown < result.n else f"{result.n:,} rows"
    if isinstance(result, IndependenceResult) and result._study.conditioned:
        title += f", given {result._known}"
    ax.set_title(fill(literal(title), 60), fontsize="medium")
    if curve or geometry.boxes:
        _legend_below(ax)
    return ax


def _legend_below(ax: "Axes") -> None:
    """Under the axis title, where it hides no point."""
    from matplotlib.transforms import offset_copy

    depth = (ax.bbox.y0 - ax.xaxis.get_tightbbox().y0) / ax.figure.dpi  # type: ignore[union-attr]
    below = offset_copy(ax.transAxes, ax.get_figure(root=True), y=-depth, units="inches")
    ax.legend(
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=below,
        frameon=False,
        fontsize="small",
    )


def _all_rows(
    result: WitResult, x: Variable | None, y: Variable | None, data: Table | None
) -> list[Column]:
    if result.regression:
        raise ValueError("this result is of residuals, which it holds; leave out x, y and data")
    if data is None and (x is None or y is None):
        raise TypeError("pass both x and y, or data, or none of them")
    roles: dict[Role, object] = {
        "x": list(result.x) if x is None else x,
        "y": list(result.y) if y is None else y,
    }
    sample = read_sample(roles, data, "omit", "numpy")
    columns = []
    for role, (chosen,) in zip(XY, result._preview, strict=True):
        column = single_column(sample, role, "wit")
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


def _placed(column: Column, values: Floats) -> Floats:
    """Where values go on the axis: dates as matplotlib counts them, and durations in days."""
    origin = np.array(column.origin).astype(np.int64 if is_time(column) else np.float64)
    return (values + float(origin)) * days_a_tick(column)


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


def _shortened(label: str) -> str:
    """Without its middle, since long labels often begin alike."""
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"


def _upright(labels: tuple[str, ...]) -> bool:
    return sum(map(len, labels)) > MOST_CHARACTERS_ACROSS


def _label(axis: "Axis", column: Column, side: Side, shares: bool) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    note = side.note
    if isinstance(column.origin, np.datetime64):
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    elif isinstance(column.origin, np.timedelta64):
        note = " (days)" + note
    elif shares and len(column.labels) == 2:
        first, last = map(literal, column.labels)
        axis.set_ticks(np.linspace(0, 1, 5), [first, "25%", "50%", "75%", last])
    elif column.labels:
        ticks = range(0, len(column.labels), -(-len(column.labels) // MOST_TICKS))
        texts = [_shortened(column.labels[tick]) for tick in ticks]
        slant = 90 * (axis is axis.axes.xaxis and _upright(column.labels))
        size = "small" if len(texts) > 12 else "medium"
        axis.set_ticks(ticks, list(map(literal, texts)), rotation=slant, fontsize=size)
    elif side.jitter and not shares:
        axis.set_ticks(_placed(column, np.unique(to_host(as_floats(column.values)))))
    axis.set_label_text(literal(column.name) + note)
