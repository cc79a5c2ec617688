"""A screen's pairs as a matrix."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from .._core.arrays import Floats, Indices
from .._inputs.options import one_of, real_number, whole_number
from ._canvas import axes, literal

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes

MOST_COLUMNS = 2000
# More names than this cannot be read, so they are left off, and so are the dots.
MOST_LABELS = 80
LONGEST_LABEL = 30


def heatmap(
    pairs: "pl.DataFrame",
    *,
    value: Literal["coefficient", "pearson", "spearman", "pvalue", "qvalue"] = "coefficient",
    max_qvalue: float = 0.05,
    max_columns: int = 40,
    ax: "Axes | None" = None,
) -> "Axes":
    """The result of `screen` as a matrix, with related columns next to each other.

    Parameters
    ----------
    pairs
        What `screen` returned, or some of its rows. Pairs that are not in it are grey.
    value
        The column that gives the colours. P-values and q-values are drawn as -log10.
    max_qvalue
        Pairs with a q-value up to this get a dot.
    max_columns
        Of more columns, those in the first rows of `pairs` are drawn, and the title says so.
    """
    import polars as pl

    one_of("value", value, ("coefficient", "pearson", "spearman", "pvalue", "qvalue"))
    level = real_number("max_qvalue", max_qvalue, 0, 1, closed=True)
    most = whole_number("max_columns", max_columns, 2, MOST_COLUMNS)
    if not isinstance(pairs, pl.DataFrame) or not {"x", "y", "qvalue", value} <= {*pairs.columns}:
        raise TypeError("pairs must be the frame that screen returns")
    if pairs.is_empty():
        raise ValueError("pairs has no rows to draw; screen with a larger max_qvalue")

    named = pl.concat([pairs.with_row_index().select("index", name=side) for side in "xy"])
    every = named.group_by("name").min().sort("index", "name")["name"]
    names = every.head(most).to_list()
    shown = pairs.filter(pl.col("x").is_in(names), pl.col("y").is_in(names))
    i, j = (shown[side].cast(pl.Enum(names)).to_physical().to_numpy() for side in "xy")
    values = shown[value].cast(pl.Float64).to_numpy()
    values = -np.log10(values) if value.endswith("value") else values
    cells, found = np.full((2, len(names), len(names)), np.nan)
    cells[i, j] = cells[j, i] = values
    found[i, j] = found[j, i] = shown["qvalue"].to_numpy()
    # Against one target, the square would be empty but for one row.
    one_target = pairs["y"].n_unique() == 1
    rows, columns = (np.unique(i), j[:1]) if one_target else [_clustered(cells)] * 2

    size = min(2.5 + 0.16 * len(rows), 14)
    ax = axes(ax, 4.5 if one_target else size + 1, size)
    _draw(ax, cells[np.ix_(rows, columns)], value)
    if len(names) <= MOST_LABELS:
        down, across = np.nonzero(found[np.ix_(rows, columns)] <= level)
        ax.scatter(across, down, s=9, color="black", edgecolors="white", linewidths=0.4)
        ax.set_xticks(range(len(columns)), [_label(names[k]) for k in columns], rotation=90)
        ax.set_yticks(range(len(rows)), [_label(names[k]) for k in rows])
    notes = [f"dots: q ≤ {level:g}"] if len(names) <= MOST_LABELS else []
    notes += [f"first {most} of {len(every):,} columns"] if len(every) > most else []
    ax.set_title("; ".join(notes), fontsize="medium")
    return ax


def _draw(ax: "Axes", cells: Floats, value: str) -> None:
    from matplotlib import colormaps

    signed, logged = value in ("pearson", "spearman"), value.endswith("value")
    image = ax.imshow(
        cells,
        cmap=colormaps["RdBu_r" if signed else "Oranges"].with_extremes(bad="0.85"),
        vmin=-1 if signed else 0,
        vmax=np.nanmax(cells, initial=1),
        aspect="equal" if cells.shape[1] > 1 else "auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(image, ax=ax, label=f"-log10 {value}" if logged else value, shrink=0.8)
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, labelsize="small")


def _clustered(cells: Floats) -> Indices:
    from scipy.cluster.hierarchy import leaves_list, linkage

    strengths = np.nan_to_num(np.abs(cells[np.triu_indices(len(cells), 1)]))
    return leaves_list(linkage(strengths.max() - strengths, "average")).astype(np.int64)


def _label(name: str) -> str:
    return literal(name if len(name) <= LONGEST_LABEL else name[: LONGEST_LABEL - 1] + "…")
