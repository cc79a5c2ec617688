"""Where the simulated samples come from: a function of the caller's, or a pilot sample."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ..._core.arrays import Indices
from ..._core.copula import copula_sampler
from ..._core.omnibus.variables import Binned
from ..._inputs.roles import XY, Role
from ..._inputs.sample import NanPolicy, Sample, read_sample
from ..._inputs.variables import Variable

Simulator: TypeAlias = Callable[[int, np.random.Generator], Sequence[Variable]]
Sampler: TypeAlias = Callable[[int, np.random.Generator], Sample]


def from_simulator(simulate: Simulator, nan_policy: NanPolicy) -> Sampler:
    def draw(n: int, rng: np.random.Generator) -> Sample:
        drawn = simulate(n, rng)
        if not hasattr(drawn, "__len__") or len(drawn) not in (2, 3):
            raise TypeError("simulate must return (x, y) or (x, y, given)")
        roles: dict[Role, object] = dict(zip(("x", "y", "given"), drawn, strict=False))
        sample = read_sample(roles, None, nan_policy, None)
        if (rows := sample.n + sample.n_dropped) != n:
            raise ValueError(f"simulate was asked for {n} rows and returned {rows}")
        return sample

    return draw


def from_pilot(pilot: Sample, largest: int) -> Sampler:
    """Two columns are drawn from their estimated copula, and vectors are subsampled."""
    x, y = pilot.variables["x"], pilot.variables["y"]

    def subsample(n: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
        rows = rng.choice(pilot.n, n, replace=False)
        return rows, rows

    if len(x) == len(y) == 1:
        choose = copula_sampler(*(Binned.of(c.values, c.kind == "nominal") for c in (*x, *y)))
    elif largest <= pilot.n:
        choose = subsample
    else:
        raise ValueError(
            f"n reaches {largest:,}, but a pilot of vectors can only be subsampled, and has "
            f"{pilot.n:,} rows; pass a model as simulate"
        )

    def draw(n: int, rng: np.random.Generator) -> Sample:
        drawn = {
            role: tuple(replace(c, values=c.values[rows]) for c in pilot.variables[role])
            for role, rows in zip(XY, choose(n, rng), strict=True)
        }
        return Sample(drawn, n, 0)

    return draw
