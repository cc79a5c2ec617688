"""What `screen` returns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..._core.arrays import Floats, Indices
from ..._inputs.columns import Column

if TYPE_CHECKING:
    import polars as pl


def pairs_frame(
    columns: Sequence[Column], members: Indices, described: Floats, p: Floats, q: Floats
) -> "pl.DataFrame":
    """A row for each pair of `members`, whose sizes and correlations are in `described`."""
    import polars as pl

    names = pl.Series([column.name for column in columns], dtype=pl.String)
    unordered = np.array([column.kind == "nominal" for column in columns])[members].any(axis=0)
    described[2:, unordered] = np.nan
    n, coefficient, pearson, spearman = described
    return pl.DataFrame(
        {
            "x": names.gather(members[0]),
            "y": names.gather(members[1]),
            "n": n.astype(np.int64),
            "coefficient": coefficient,
            "pvalue": p,
            "qvalue": q,
            "pearson": pearson,
            "spearman": spearman,
        },
        nan_to_null=True,
    )
