"""A tile of pairs given confounders, by the regression test."""

from collections.abc import Sequence

import numpy as np

from .. import conditional
from ..arrays import Array, BoolArray, FloatArray, Floats, Mask, as_floats, namespace, to_host
from ..regression.confounders import essential_columns
from .columns import Screened, shared_rows
from .evidence import FEWEST_ROWS


def conditioned(
    x: Sequence[Screened],
    y: Sequence[Screened],
    wanted: Mask,
    z: Sequence[FloatArray],
    categorical: Sequence[bool],
) -> Floats:
    """The log p-value and the coefficient of each `wanted` pair: shape (2, pairs).

    Pairs with the same complete rows share their regressions.
    """
    pairs = [(x[i], y[j]) for i, j in np.argwhere(wanted)]
    sharing: dict[bytes, list[int]] = {}
    for k, pair in enumerate(pairs):
        sharing.setdefault(np.packbits(to_host(shared_rows(*pair))).tobytes(), []).append(k)
    found = np.zeros((2, len(pairs)))
    for members in sharing.values():
        rows = shared_rows(*pairs[members[0]])
        confounders = _prepared(z, categorical, rows)
        if confounders is None:
            continue
        columns = {id(column): column for k in members for column in pairs[k]}
        fits = {
            key: conditional.fit([_kept(c.values, c.nominal, rows)], [c.nominal], confounders)
            for key, c in columns.items()
        }
        for k in members:
            a, b = (fits[id(column)] for column in pairs[k])
            evidence = conditional.compare(a, b, confounders)
            found[:, k] = np.log(evidence.pvalue), evidence.coefficient
    return found


def _kept(values: Array, coded: bool, rows: BoolArray) -> FloatArray:
    """Categories are numbered anew, since some may be gone."""
    kept = values[rows]
    return as_floats(namespace(kept).unique_inverse(kept)[1] if coded else kept)


def _prepared(
    z: Sequence[FloatArray], categorical: Sequence[bool], rows: BoolArray
) -> conditional.Confounders | None:
    """None if the rows are too few for z."""
    if int(namespace(rows).count_nonzero(rows)) < FEWEST_ROWS:
        return None
    kept = [_kept(values, coded, rows) for values, coded in zip(z, categorical, strict=True)]
    try:
        essential_columns(kept, categorical)
    except ValueError:
        return None
    return conditional.prepare(kept, categorical)
