"""Real example data, as Polars frames.

They come through the cmu-phil/example-causal-datasets repository, which declares them CC0.
"""

from importlib.resources import files
from typing import TYPE_CHECKING

from .._inputs.options import flag

if TYPE_CHECKING:
    import polars as pl

__all__ = ["auto_mpg", "sachs", "sachs_network"]


def sachs(*, pooled: bool = False) -> "pl.DataFrame":
    """Levels of 11 signalling proteins and lipids in single human T cells (Sachs et al. 2005).

    These are the 853 cells of the observational condition, which Ren et al. use, or with
    `pooled` the 7,466 cells of all nine conditions.
    """
    return _read("sachs_7466.tsv" if flag("pooled", pooled) else "sachs_853.tsv", "\t")


def sachs_network() -> "pl.DataFrame":
    """The 17 directed edges of the consensus network of Sachs et al. 2005."""
    return _read("sachs_graph_17edges.csv", ",")


def auto_mpg() -> "pl.DataFrame":
    """Fuel use and design of 392 cars (UCI Auto MPG). `origin` is a code without an order."""
    return _read("auto_mpg.tsv", "\t")


def _read(name: str, separator: str) -> "pl.DataFrame":
    import polars as pl

    content = files(__name__).joinpath(name).read_bytes()
    return pl.read_csv(content, separator=separator, infer_schema_length=None)
