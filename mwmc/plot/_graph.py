"""A causal graph."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .._api.graphs.result import CausalGraph
from ._canvas import NEUTRAL, axes, literal
from ._graph_layout import Layout, layout

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past this, the labels overlap. Graphviz lays out larger graphs.
MOST_NODES = 60


def graph(result: CausalGraph, *, ax: "Axes | None" = None) -> "Axes":
    """The tiers from left to right; or else the nodes on a circle, with neighbours close together.

    Undirected edges have no head. With subsamples, the more stable an edge, the wider it is.
    """
    count = len(result.nodes)
    if count > MOST_NODES:
        raise ValueError(
            f"the graph has {count} nodes, and a legible plot holds {MOST_NODES}; draw "
            "result.to_dot() with Graphviz"
        )
    drawn = layout(result)
    ax = _columns(drawn, ax) if drawn.headings else _circle(drawn.places, ax)
    xs, ys = zip(*drawn.places.values(), strict=True)
    ax.scatter(xs, ys, s=90, color="white", edgecolors=NEUTRAL)
    for edge, bend in zip(result._edges, drawn.bends, strict=True):
        width = 0.3 + 1.7 * edge.stability if result.n_subsamples else 1
        style = {"arrowstyle": "-|>" if edge.directed else "-", "color": NEUTRAL, "lw": width}
        shape = {"connectionstyle": f"arc3,rad={bend}", "shrinkA": 6, "shrinkB": 6}
        ends = drawn.places[edge.target], drawn.places[edge.source]
        ax.annotate("", *ends, size=14, arrowprops=style | shape, zorder=2)
    ax.set_axis_off()
    return ax


def _circle(places: Mapping[str, tuple[float, float]], ax: "Axes | None") -> "Axes":
    """Labels go outside the circle, along the radius when they are many, and so cross nothing."""
    side = max(4.5, 2 + 0.2 * len(places))
    ax = axes(ax, side, side)
    for name, (x, y) in places.items():
        ax.annotate(
            literal(name),
            (x, y),
            (10 * x, 10 * y),
            textcoords="offset points",
            ha="left" if x > 0 else "right",
            va="center",
            rotation=np.degrees(np.arctan(y / x)) if len(places) > 16 else 0,
            rotation_mode="anchor",
        )
    ax.set(xlim=(-1.15, 1.15), ylim=(-1.15, 1.15), aspect="equal")
    return ax


def _columns(drawn: Layout, ax: "Axes | None") -> "Axes":
    """Labels go above their nodes, and over any edge."""
    across, sizes = np.unique([x for x, _ in drawn.places.values()], return_counts=True)
    ax = axes(ax, 1 + 2.0 * len(across), max(3.5, 1 + 0.5 * sizes.max()))
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1}
    for name, place in drawn.places.items():
        ax.annotate(
            literal(name), place, (0, 9), textcoords="offset points", ha="center", bbox=backing
        )
    for x, heading in zip(across, drawn.headings, strict=True):
        ax.text(x, 1.15, heading, ha="center", color=NEUTRAL, style="italic")
    ax.set(xlim=(-1.3, 1.3), ylim=(-1.05, 1.25))
    return ax
