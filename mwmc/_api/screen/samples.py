"""Pairs of columns on their complete rows. Pairs with the same rows share one sample."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

import numpy as np

from ..._core.arrays import Mask, to_host
from ..._inputs.backends import Backend
from ..._inputs.columns import FEWEST_ROWS, Column
from ..._inputs.roles import Role
from ..._inputs.running import running
from ..._inputs.sample import complete_rows
from ..answers import Answer, answers
from ..choice import Choice, choose

# The confounders, strata and clusters, as complete columns.
Held: TypeAlias = Mapping[Role, Sequence[Column]]


def chosen(held: Held) -> Choice:
    return choose(held.get("given", ()), held.get("strata", ()), cluster=held.get("cluster", ()))


@dataclass(frozen=True)
class SharedSample:
    """Some `pairs` of places in `variables`, their `places` among all pairs, and their test."""

    places: list[int]
    pairs: list[tuple[int, int]]
    variables: list[tuple[Column]]
    held: Held
    choice: Choice

    def answers(self, n_resamples: int, seed: int) -> Iterator[Answer]:
        with running(self.variables[0][0].values, 0, 1, False) as execution:
            yield from answers(
                self.choice, self.variables, self.pairs, n_resamples, seed, execution
            )


def shared_samples(
    columns: Sequence[Column], pairs: Sequence[tuple[int, int]], held: Held, backend: Backend | None
) -> Iterator[SharedSample]:
    """Pairs whose rows allow no test are left out."""
    column = cache(columns.__getitem__)

    @cache
    def gaps(j: int) -> Mask:
        missing = column(j).missing
        return np.zeros(column(j).values.shape[0], bool) if missing is None else to_host(missing)

    sharing: dict[bytes, list[int]] = defaultdict(list)
    for k, (i, j) in enumerate(pairs):
        if np.count_nonzero(present := ~(gaps(i) | gaps(j))) >= FEWEST_ROWS:
            sharing[np.packbits(present).tobytes()].append(k)
    for places in sharing.values():
        local = {j: at for at, j in enumerate(sorted({j for k in places for j in pairs[k]}))}
        read = {role: list(each) for role, each in held.items()}
        kept = dict(
            complete_rows({"data": list(map(column, local)), **read}, "omit", backend).variables
        )
        variables = [(each,) for each in kept.pop("data")]
        try:
            choice = chosen(kept)
        except ValueError:  # too few rows or clusters are left, or one row in each stratum
            continue
        own = [(local[pairs[k][0]], local[pairs[k][1]]) for k in places]
        yield SharedSample(places, own, variables, kept, choice)
