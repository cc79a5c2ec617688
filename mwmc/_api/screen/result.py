"""What `screen` returns."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..._core.arrays import Floats, Indices
from ..._inputs.columns import Column
from ..effects import Effects, effect_columns
from .conditioned import COEFFICIENT, PVALUE, ROBUSTNESS, TESTABLE

if TYPE_CHECKING:
    import polars as pl


def pairs_frame(
    columns: Iterable[Column], members: Indices, described: Floats, p: Floats, q: Floats
) -> "pl.DataFrame":
    """A row for each pair of `members`, whose sizes and correlations are in `described`."""
    import polars as pl

    labels, nominal = zip(*((c.name, c.kind == "nominal") for c in columns), strict=True)
    names, unordered = pl.Series(labels, dtype=pl.String), np.array(nominal)[members].any(axis=0)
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
            "tail_pvalue": p,
        },
        nan_to_null=True,
    )


def with_conditional_columns(frame: "pl.DataFrame", tested: Floats | None) -> "pl.DataFrame":
    """With the rows of `Conditioning.test`, which are None if the confounders were constant."""
    import polars as pl

    frame = frame.with_columns(robustness_value=pl.lit(None, pl.Float64), testable=True)
    if tested is None:
        return frame
    return frame.with_columns(
        coefficient=tested[COEFFICIENT],
        pvalue=tested[PVALUE],
        robustness_value=pl.Series(tested[ROBUSTNESS], nan_to_null=True),
        testable=tested[TESTABLE] > 0,
    )


def with_effects(frame: "pl.DataFrame", effects: Sequence[Effects | None]) -> "pl.DataFrame":
    """`effects` are those of the first rows. The others' are null."""
    first = frame.head(len(effects)).iter_rows(named=True)
    qualified = [
        each and each.beside(row["tail_pvalue"], row.get("testable", True))
        for each, row in zip(effects, first, strict=True)
    ]
    rest = frame.height - len(effects)
    return frame.with_columns(c.extend_constant(None, rest) for c in effect_columns(qualified))
