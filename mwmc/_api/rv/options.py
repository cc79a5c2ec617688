"""The options and the checks that the functions of Vilà and Riba's poster share."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from ..._core.arrays import FloatArray, Floats
from ..._core.execution import Execution
from ..._core.rv import covariance
from ..._core.rv.coordinates import Columns, space
from ..._core.rv.graph import KERNELS, Kernel, NeighbourGraph, Neighbours
from ..._core.rv.search import MOST_PAIRS, ORDERS, Norm
from ..._core.rv.significance import rows_needed
from ..._inputs.columns import in_canonical_order
from ..._inputs.options import flag, one_of, real_number, whole_number
from ..._inputs.roles import Role
from ..._inputs.sample import Sample

Method: TypeAlias = Literal["complete", "incomplete", "nearest", "radius", "schur"]

# Half as many pairs lose about ten points of power, and twice as many add bias.
PAIRS_PER_ROW = 2
# 64 functions a column.
HIGHEST_LEVEL = 5
# The covariance matrix of two such variables takes 800 MB.
MOST_COMPONENTS = 5000
# In a test, each component is a regression, and each pair of them has 2048 terms: 270 MB.
MOST_TESTED_COMPONENTS = 128
# 800 MB of indicators or wavelets, of which a call holds a few copies.
MOST_DERIVED_VALUES = 10**8

# The options of the pairs, and their defaults.
_PAIR_OPTIONS = {"norm": "euclidean", "kernel": "uniform", "standardize": True}


@dataclass(frozen=True)
class Estimator:
    """One of the poster's estimators, with checked options."""

    method: Method
    n_pairs: int | None
    radius: float | None
    norm: Norm
    kernel: Kernel
    standardize: bool

    def covariance(self, variable: FloatArray, sample: Sample, execution: Execution) -> Floats:
        if self.method == "complete":
            return covariance.complete(variable)
        if self.method == "incomplete":
            return covariance.incomplete(variable)
        if self.method == "schur":
            return covariance.schur(variable, space(columns_of(sample, "given"), True).coordinates)
        return covariance.paired(variable, self.graph(sample, execution), execution.chunk)

    def graph(self, sample: Sample, execution: Execution) -> NeighbourGraph:
        available = sample.n * (sample.n - 1) // 2
        count = self.n_pairs or min(PAIRS_PER_ROW * sample.n, available, MOST_PAIRS)
        if count > available:
            raise ValueError(
                f"n_pairs is {count:,}, but {sample.n:,} complete rows make {available:,} pairs"
            )
        z = space(columns_of(sample, "given"), self.standardize)
        neighbours = Neighbours(z, self.norm, execution)
        if self.radius is None:
            return neighbours.nearest(count, self.kernel)
        return neighbours.within(self.radius, self.kernel)


def estimator(
    conditional: bool,
    method: Method | None,
    n_pairs: int | None,
    radius: float | None,
    norm: Norm,
    kernel: Kernel,
    standardize: bool,
) -> Estimator:
    """The estimator that these options describe. An option that it would not use is refused."""
    if n_pairs is not None and radius is not None:
        raise ValueError("n_pairs and radius are two ways to choose the pairs; give only one")
    by_pairs: Method = "nearest" if radius is None else "radius"
    method = one_of("method", method, (None, *get_args(Method))) or (
        by_pairs if conditional else "complete"
    )
    chosen = Estimator(
        method,
        None if n_pairs is None else whole_number("n_pairs", n_pairs, 1, MOST_PAIRS),
        None if radius is None else real_number("radius", radius, 0, closed=True),
        one_of("norm", norm, tuple(ORDERS)),
        one_of("kernel", kernel, tuple(KERNELS)),
        flag("standardize", standardize),
    )
    if conditional == (method in ("complete", "incomplete")):
        raise ValueError(
            f'method="{method}" does not condition; leave out given, or choose "nearest", '
            '"radius" or "schur"'
            if conditional
            else f'method="{method}" needs given, the variables to condition on'
        )
    if method == "radius" and radius is None:
        raise ValueError('method="radius" needs a radius')
    unused: dict[str, object] = {
        **({} if method == "nearest" else {"n_pairs": None}),
        **({} if method == "radius" else {"radius": None}),
        **({} if method in ("nearest", "radius") else _PAIR_OPTIONS),
    }
    for name, default in unused.items():
        if getattr(chosen, name) != default:
            raise ValueError(
                f'{name} has no part in method="{method}"; leave it out, or '
                + ("change the method" if conditional else "pass given")
            )
    return chosen


def wavelet_level(level: int | None) -> int | None:
    return None if level is None else whole_number("level", level, 0, HIGHEST_LEVEL)


def columns_of(
    sample: Sample, role: Role, level: int | None = None, most: int = MOST_COMPONENTS
) -> Columns:
    """The role's columns, unless they make more than `most` components. Two categories make one."""
    columns = (
        in_canonical_order(sample.variables[role]) if role == "given" else sample.variables[role]
    )
    categories = [
        len(c.labels) if c.kind == "nominal" and len(c.labels) > 2 else 0 for c in columns
    ]
    widths = [count or (1 if level is None else 2 ** (level + 1)) for count in categories]
    limit = min(most, len(columns) + MOST_DERIVED_VALUES // sample.n)
    if sum(widths) > limit:
        widest = columns[widths.index(max(widths))].name
        raise ValueError(
            f"{role} makes {sum(widths):,} components, counting categories and wavelets ({widest} "
            f"makes {max(widths):,}), and the limit at {sample.n:,} rows is {limit:,}; use fewer "
            "columns, merge categories or lower the level"
        )
    return Columns([column.values for column in columns], categories)


def require_rows(n: int, z: Columns) -> None:
    essential = space(z, standardize=True)
    numeric, categories = essential.numeric, sum(essential.categories)
    if n < (needed := rows_needed(numeric, categories)):
        raise ValueError(
            f"given has {numeric} numeric columns and {categories} categories, so a p-value needs "
            f"{needed:,} rows and there are {n:,}: with fewer, dependence cannot be told from "
            "curved effects of given. Condition on fewer columns (such as their principal "
            "components), or take the coefficient alone from conditional_rv"
        )
