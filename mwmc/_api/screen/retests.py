"""The pairs of a wide table that get the test of `independence_test` after all."""

from collections.abc import Sequence

import numpy as np

from ..._core.arrays import Floats, Indices, Mask, to_host
from ..._core.groups import cells
from ..._core.screening.discoveries import discoveries
from ..._core.screening.tiles import Tile
from ..._core.units.features import Lines
from ..._core.units.panels import inflate, memory
from ..._inputs.columns import FEWEST_ROWS, Column, as_arrays
from ..._inputs.sample import complete_rows
from ..answers import linear_terms
from .conditioned import LOG_TAIL, Conditioning
from .fitted import Fitting
from .tasks import Job

# So many of the strongest pairs are tested again, if their q-values are at most this.
MOST_RETESTED, RETESTED_QVALUE = 30, 0.2


def retest(
    tested: Floats,
    job: Job,
    columns: Sequence[Column],
    conditioning: Conditioning,
    fitting: Fitting,
) -> None:
    """Those that may be series within the strata; and the strongest, unless they have had it.

    The permutation test is no use to the strongest, since they lie below its least p-value.
    """
    if strata := conditioning.held.get("strata"):
        codes = cells([column.values for column in strata])
        z = linear_terms(conditioning.held.get("given", ()), len(codes))
        memories = np.array([_memory(column, codes, z) for column in columns])

        def in_series(tile: Tile) -> Mask:
            return inflate(memories[list(tile.x), None], memories[list(tile.y)])

        job.retest(tested, in_series, columns, conditioning)
    if fitting.cells:
        return
    strongest = discoveries(tested[LOG_TAIL], "bh", MOST_RETESTED, RETESTED_QVALUE)[0]
    again = {
        k: (i, j)
        for k, i, j in zip(strongest.tolist(), *job.members(strongest).tolist(), strict=True)
        if fitting.brief or columns[i].missing is not None or columns[j].missing is not None
    }
    tested[:, list(again)] = conditioning.test_pairs(columns, list(again.values()))


def _memory(column: Column, strata: Indices, z: Floats) -> float:
    present = np.full(len(strata), True) if column.missing is None else ~to_host(column.missing)
    if np.count_nonzero(present) < FEWEST_ROWS:
        return 0.0
    complete = complete_rows({"data": [column]}, "omit", None).variables["data"]
    return memory(Lines.of(*as_arrays(complete)), None, strata[present], z[:, present])
