"""What a sample shows of its design that the caller may not know."""

from collections.abc import Sequence

import numpy as np

from ..._core.arrays import Floats, as_floats, namespace, to_host
from ..._core.groups import Groups, cells
from ..._core.linalg import squared_norm
from ..._core.messages import Message, Option
from ..._inputs.columns import Column
from ..._inputs.roles import XY
from ..._inputs.sample import Sample, missing_in
from ..choice import varies
from ..results import listed

# Repeats are named if so many values and this share of all recur, and if chance falls short of
# explaining them by this factor.
_FEWEST_REPEATS, _LEAST_SHARE, _BEYOND_CHANCE = 10, 0.05, 3
# Coarsely rounded rows are searched up to this many, beyond which it would slow the test.
_MOST_ROUNDED_ROWS = 20_000


def dropped_note(sample: Sample) -> str | None:
    if sample.n_dropped <= sample.n:
        return None
    total = sample.n + sample.n_dropped
    return f"{sample.n_dropped:,} of {total:,} rows were dropped: {missing_in(sample.gaps)}"


def panel_note(sample: Sample, units: int) -> str:
    return (
        f"rows within {listed(sample.names('strata'))} follow each other in both variables, so the "
        f"p-value rests on {units:,} series of rows, and is not exact"
    )


def repeats_note(sample: Sample) -> str | None:
    """If rows repeat both x and y exactly, in a way that the rounding of numbers cannot explain."""
    columns = [column for role in XY for column in sample.variables[role]]
    count, by_rounding, finest = 0, 0.0, columns[0]
    for column in (column for column in columns if column.kind == "numeric"):
        xp = namespace(column.values)
        steps = xp.diff(as_floats(xp.sort(column.values, stable=False)) / 2)
        distinct = 1 + int(xp.count_nonzero(steps))
        if distinct > (1 - _LEAST_SHARE) * sample.n:
            return None
        if distinct > max(count, 1):
            # A value recurs by chance about as often as a rounding step fills the gap to the next.
            gaps = steps[steps > 0]
            count, by_rounding, finest = distinct, float(xp.sum(float(xp.min(gaps)) / gaps)), column
    needed = max(_FEWEST_REPEATS, _LEAST_SHARE * count, _BEYOND_CHANCE * by_rounding)
    if count < (_FEWEST_REPEATS if sample.n <= _MOST_ROUNDED_ROWS else needed):
        return None
    values = Groups.of([finest.values])
    rest = Groups.of([c.values for c in columns if c is not finest] or [values.codes])
    rows = Groups.of([values.codes, rest.codes])
    recurring = np.count_nonzero(to_host(values.sizes) > 1)
    # Rows that tie by chance differ in the rest as often as any two rows do.
    differing = recurring * (1 - squared_norm(rest.sizes / sample.n))
    whole = recurring >= needed and _BEYOND_CHANCE * (rows.count - count + 1) <= differing
    if not (whole or _one_multiplicity_stands_out(to_host(rows.sizes))):
        return None
    return Message(
        f"{sample.n - rows.count:,} of {sample.n:,} rows are exact repeats of others in "
        f"{listed(sample.names('x'))} and {listed(sample.names('y'))}. Repeats alone make "
        "variables look dependent: drop them, or name what they share with ",
        Option("cluster", ...),
    )


def _one_multiplicity_stands_out(sizes: Floats) -> bool:
    """Whether far more rows occur just 2, 3 or 4 times than ties by chance allow.

    Such counts are a mixture of Poisson laws, so the numbers f of rows that occur k times have
    k f(k)² ≤ (k + 1) f(k - 1) f(k + 1) (Chao 1987).
    """
    f = np.bincount(sizes.astype(np.int64), minlength=6)
    k = np.arange(2, 5)
    bound = _BEYOND_CHANCE**2 * (k + 1) * (f[k - 1] + 1) * (f[k + 1] + 1)
    return bool(np.any((f[k] >= _FEWEST_REPEATS) & (k * f[k] ** 2 > bound)))


def require_variation(sample: Sample, strata: Sequence[Column]) -> None:
    """Refuse a variable that differs only between the strata."""
    count = cells([column.values for column in strata]).max()
    for role in XY:
        columns = sample.variables[role]
        crossed = cells([column.values for column in (*strata, *columns)]).max()
        if crossed == count and any(map(varies, columns)):
            raise ValueError(
                Message(
                    f"{listed(sample.names(role))} is constant within every stratum of "
                    f"{listed(sample.names('strata'))}, so there is nothing to compare there. If "
                    "it belongs to whole subjects or groups, name those with ",
                    Option("cluster", ...),
                    " in place of ",
                    Option("strata", ...),
                )
            )
