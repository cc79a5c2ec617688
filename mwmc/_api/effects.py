"""How strong a dependence is, which way it goes, and how sure that is, for every interface."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields, replace
from typing import TYPE_CHECKING

from .._core.arrays import Indices
from .._core.effects.intervals import Estimate
from .._inputs.columns import Column
from .adjuster import Adjuster

if TYPE_CHECKING:
    import polars as pl

# The level of a test that goes with a 95% interval.
LEVEL = 0.05


@dataclass(frozen=True)
class Effects:
    """`IndependenceResult` describes these."""

    strength: Estimate
    trend: Estimate | None
    slope: Estimate | None

    @classmethod
    def of(cls, adjuster: Adjuster, x: int, y: int) -> "Effects":
        strength, trend = adjuster.strength(x, y), adjuster.trend(x, y)
        if trend and trend.low * trend.high > 0:  # no correlation exceeds the maximal one
            least = min(abs(trend.low), abs(trend.high))
            estimate = max(strength.estimate, abs(trend.estimate))
            strength = Estimate(estimate, max(strength.low, least), max(strength.high, estimate))
        return cls(strength, trend, adjuster.slope(x, y))

    def beside(self, pvalue: float, testable: bool = True) -> "Effects":
        """So that they claim no more than the test does, which allows for a badly fitted z."""
        if not testable:
            return Effects(Estimate(0.0, 0.0, 1.0), None, None)
        return replace(self, strength=replace(self.strength, low=0.0)) if pvalue > LEVEL else self

    def row(self) -> dict[str, float | None]:
        """`strength`, `strength_low`, `strength_high`, and so on."""
        row: dict[str, float | None] = {}
        for name in (field.name for field in fields(self)):
            values = astuple(each) if (each := getattr(self, name)) else (None,) * 3
            row |= zip((name, f"{name}_low", f"{name}_high"), values, strict=True)
        return row


def effect_sizes(
    variables: Sequence[Sequence[Column]],
    pairs: Sequence[tuple[int, int]],
    given: Sequence[Column] = (),
    strata: Sequence[Column] = (),
    units: Indices | None = None,
) -> list[Effects]:
    """For each pair of places in `variables`, whose columns are complete. Slopes are of y on x."""
    if not pairs:
        return []
    adjuster = Adjuster(variables, given, strata, units)
    return [Effects.of(adjuster, x, y) for x, y in pairs]


def effect_columns(effects: Sequence[Effects | None]) -> list["pl.Series"]:
    """The columns of `Effects.row`, which are null for None."""
    import polars as pl

    names = Effects(Estimate(0, 0, 0), None, None).row()
    rows = [each.row() if each else {} for each in effects]
    return [pl.Series(name, [row.get(name) for row in rows], pl.Float64) for name in names]
