"""The work that depends on z alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..arrays import Array, namespace
from ..linalg import independent_rows, standardised
from . import categories
from .basis import category_terms, located, picked, stacked
from .design import Design, design
from .regions import regions

# Designs are kept up to this many bytes in all. The rest are built again for each variable.
_KEPT_BYTES = 400_000_000
# Rows needed beyond one for each category and `_ROWS_PER_COLUMN` for each numeric column.
_SPARE_ROWS = 10
_ROWS_PER_COLUMN = 3
# An effect may vary with the categories of a factor that has at most this many.
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Confounders:
    """z without its redundant columns, cut into regions. Nothing changes it: threads may share it.

    Attributes
    ----------
    numeric
        The numeric and two-valued columns, robustly scaled, as rows.
    codes
        The other categorical columns.
    regions
        The row numbers of each region.
    modifiers
        In each region, the functions of z with which an effect may vary, as rows.
    kept
        The designs of the first regions.
    """

    numeric: Array
    codes: tuple[Array, ...]
    regions: tuple[Array, ...]
    modifiers: tuple[Array, ...]
    kept: tuple[Design, ...]

    @property
    def n(self) -> int:
        return int(self.numeric.shape[1])

    def designs(self) -> Iterator[tuple[Array, Design]]:
        """The row numbers and the design of each region."""
        yield from zip(self.regions, self.kept, strict=False)
        xp = namespace(self.numeric)
        for rows in self.regions[len(self.kept) :]:
            codes = [xp.take(column, rows) for column in self.codes]
            yield rows, design(xp.take(self.numeric, rows, axis=1), codes, len(self.regions))


def prepare(z_columns: Sequence[Array], categorical: Sequence[bool]) -> Confounders:
    """Do the work that depends on z alone.

    Raises
    ------
    ValueError
        If there are too few rows for this z.
    """
    numeric, codes = essential_columns(z_columns, categorical)
    xp = namespace(numeric)
    parts = regions(numeric, codes)
    few = [category_terms(column) for column in codes if categories.count(column) <= _FEW_LEVELS]
    modifiers = xp.concat([standardised(xp.tanh(2 * numeric)), *few])
    local = tuple(xp.take(modifiers, rows, axis=1) for rows in parts)
    bare = Confounders(numeric, codes, parts, local, ())
    kept, size = [], 0
    for rows, each in bare.designs():
        kept.append(each)
        size += 8 * rows.shape[0] * len(each.dictionary)
        if size > _KEPT_BYTES:
            break
    return replace(bare, kept=tuple(kept))


def essential_columns(
    z_columns: Sequence[Array], categorical: Sequence[bool]
) -> tuple[Array, tuple[Array, ...]]:
    """The `numeric` and `codes` of `Confounders`, or a ValueError if there are too few rows."""
    numeric: list[Array] = []
    codes: list[Array] = []
    for column, coded in zip(z_columns, categorical, strict=True):
        if not coded or categories.count(column) <= 2:
            numeric.append(located(column)[0])
        elif not any(categories.alike(column, other) for other in codes):
            codes.append(column)
    scores = stacked(numeric, z_columns[0])
    kept = picked(scores, independent_rows(scores))
    _require_rows(kept, codes)
    return kept, tuple(codes)


def _require_rows(numeric: Array, codes: Sequence[Array]) -> None:
    d, n = numeric.shape
    levels = sum(categories.count(column) - 1 for column in codes)
    needed = _SPARE_ROWS + _ROWS_PER_COLUMN * d + levels
    if n < needed:
        raise ValueError(
            f"too few rows to condition on `given`: it needs at least {needed} ({_SPARE_ROWS}, "
            f"plus {_ROWS_PER_COLUMN} for each numeric or two-valued column and 1 for each "
            f"further category) and there are {n}. Condition on fewer columns or merge rare "
            "categories."
        )
