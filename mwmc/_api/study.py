"""The rows that a result rests on, from which it describes the dependence when asked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .._core.arrays import Indices, namespace
from .._inputs.columns import Column


@dataclass(frozen=True)
class Study:
    """Complete columns. `units` numbers each row's cluster, if rows are not independent."""

    x: tuple[Column, ...]
    y: tuple[Column, ...]
    given: tuple[Column, ...]
    strata: tuple[Column, ...]
    units: Indices | None

    @classmethod
    def of(
        cls,
        x: Sequence[Column],
        y: Sequence[Column],
        given: Sequence[Column] = (),
        strata: Sequence[Column] = (),
        units: Indices | None = None,
    ) -> "Study":
        """With copies of the values, since the caller's arrays may change."""

        def copied(columns: Sequence[Column]) -> tuple[Column, ...]:
            return tuple(replace(c, values=namespace(c.values).concat([c.values])) for c in columns)

        return cls(copied(x), copied(y), copied(given), copied(strata), units)
