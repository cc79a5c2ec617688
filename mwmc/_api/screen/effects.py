"""The effect sizes of a screen's first rows. They cost far more than its tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ..._core.arrays import Floats, Indices
from ..._core.execution import spans
from ..._inputs.backends import Backend
from ..._inputs.columns import Column
from ..effects import LEVEL, Effects, effect_sizes
from .samples import Held, SharedSample, shared_samples

# By default, so many pairs have effect sizes at most, and so many pairs times rows.
USUAL_PAIRS, USUAL_VALUES = 200, 10**6


def rows_with_effects(asked: int | None, qvalues: Floats, n: int) -> int:
    """By default, all of a short result, and the first findings of a long one."""
    if asked is not None:
        return min(asked, len(qvalues))
    most = min(USUAL_PAIRS, max(1, USUAL_VALUES // n))
    return len(qvalues) if len(qvalues) <= most else int(np.sum(qvalues[:most] <= LEVEL))


def pair_effects(
    columns: Sequence[Column], members: Indices, held: Held, backend: Backend | None
) -> list[Effects | None]:
    """For each pair of `members`, on its complete rows; None if those are too few."""
    pairs = list(zip(*members.tolist(), strict=True))
    found: list[Effects | None] = [None] * len(pairs)
    for start, stop in spans(len(pairs), USUAL_PAIRS):  # so that few columns are dense at once
        for sample in shared_samples(columns, pairs[start:stop], held, backend):
            given, strata = sample.held.get("given", ()), sample.held.get("strata", ())
            for units, own in _by_units(sample):
                each = effect_sizes(
                    sample.variables, [sample.pairs[k] for k in own], given, strata, units
                )
                for k, effects in zip(own, each, strict=True):
                    found[start + sample.places[k]] = effects
    return found


def _by_units(sample: SharedSample) -> Iterator[tuple[Indices | None, list[int]]]:
    """The independent units of some pairs, and those pairs. Strata that hold series are units."""
    every: list[Indices | None] = [None] * len(sample.pairs)
    if sample.held.keys() - {"given"}:
        every = [answer.units for answer in sample.answers(n_resamples=1, seed=0)]
    alike = defaultdict(list)
    for k, units in enumerate(every):
        alike[None if units is None else units.tobytes()].append(k)
    return ((every[own[0]], own) for own in alike.values())
