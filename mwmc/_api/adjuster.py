"""Columns freed of their confounders, in the forms that the effect sizes need."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from .._core.arrays import FloatArray, Indices, IntArray, as_floats, namespace, to_device
from .._core.bases.scaling import robustly_standardised
from .._core.conditional.box import modifiers_of
from .._core.effects.adjustment import Adjustment
from .._core.effects.components import components
from .._core.effects.intervals import Estimate, slope, trend
from .._core.effects.sieve import ORDERS, Sieve
from .._core.effects.strength import strength
from .._core.effects.terms import Terms, terms, union
from .._core.groups import Groups
from .._core.linalg import centred, mean_squares
from .._core.regression.basis import TIED_WITHIN
from .._core.regression.confounders import Confounders
from .._core.regression.design import Design
from .._core.units.features import Lines
from .._inputs.columns import Column, as_arrays
from .choice import clusters_of, conditioning
from .display import days_a_tick, in_order, is_measured

# A sieve holds about this many values. Longer samples are thinned, but to no fewer rows than this.
_SIEVE_VALUES, _FEWEST_THINNED = 2**22, 20_000
# A regression fits the means of finer functions than this order too badly.
_FINEST_REGRESSED = 8
# A share of the variance.
_LITTLE_LEFT = 0.2


class Adjuster:
    """Variables that share their confounders. What one needs is computed once for all its pairs."""

    def __init__(
        self,
        variables: Sequence[Sequence[Column]],
        given: Sequence[Column],
        strata: Sequence[Column],
        units: Indices | None,
        spent: int = 0,
    ) -> None:
        self._spent = spent
        first = next(variable[0] for variable in variables if variable)
        self._variables, self._like = variables, as_floats(first.values)
        self._clusters = (
            None if units is None or not given else clusters_of(units, given, strata, first)
        )
        self._z = (self._clusters and self._clusters.z) or conditioning(given, strata)
        self._units = None if units is None else Groups.of([to_device(units, self._like)])
        held = lru_cache(max(2, _SIEVE_VALUES // (8 * self._like.shape[0])))
        self._terms, self._sieve = held(self._terms_of), held(self._sieve_of)
        self._columns, self._ties = held(self._columns_of), held(self._ties_of)
        self._scalar, self._adjustments = held(self._scalar_of), lru_cache(1)(self._adjustments_of)

    def strength(self, x: int, y: int) -> Estimate:
        return strength(*self._sieves(x, y))

    def trend(self, x: int, y: int) -> Estimate | None:
        if any(len(v) > 1 or v[0].kind == "nominal" for v in (self._variables[j] for j in (x, y))):
            return None
        pair = self._key(x, y)
        return trend(self._ties(x, *pair), self._ties(y, *pair), self.adjustments(x, y)[1])

    def slope(self, x: int, y: int) -> Estimate | None:
        a, b = self._scalar(x), self._scalar(y)
        if not (a and b and (scaled := slope(a.values, b.values, self.adjustments(x, y)[0]))):
            return None
        return Estimate(*(end * b.unit / a.unit for end in vars(scaled).values()))

    def components(self, x: int, y: int) -> dict[str, float]:
        return components(*self._sieves(x, y))

    def adjustments(self, x: int, y: int) -> tuple[Adjustment, Adjustment]:
        """For the two variables' own means; and, with curves added, for other functions' means."""
        return self._adjustments(*self._key(x, y))

    def _key(self, x: int, y: int) -> tuple[int, ...]:
        """What an adjustment depends on: the pair in a regression, and otherwise nothing."""
        return (x, y) if isinstance(self._z, Confounders) else ()

    def _columns_of(self, j: int, *pair: int) -> list[FloatArray]:
        """What to rank: a column's values or, if z leaves little of them, its residuals.

        The ranks of the values would then mostly tell of z, and distort the little that is left.
        """
        adjustment, found = self._adjustments(*pair)[0], []
        for column in self._variables[j]:
            found.append(as_floats(column.values))
            if adjustment.confounded and is_measured(column):
                scores = centred(robustly_standardised(found[-1])[0])
                rest = adjustment.residuals(scores)
                left = float(rest @ rest) / adjustment.freedom
                if left < _LITTLE_LEFT * float(mean_squares(scores)):
                    found[-1] = namespace(rest).round(rest / TIED_WITHIN)
        return found

    def _ties_of(self, j: int, *pair: int) -> Groups:
        return Groups.of(self._columns(j, *pair))

    def _adjustments_of(self, *pair: int) -> tuple[Adjustment, Adjustment]:
        if not isinstance(self._z, Confounders):
            within = Adjustment.within(self._z, self._units, self._like)
            return within, within
        xp, boxes, means, curves = namespace(self._like), self._designs[0], [], []
        for a, b in zip(*map(self._terms, pair), strict=True):
            means.append(union([*a.spans, *b.spans]))
            added = xp.concat([a.curves, b.curves])
            curves.append(means[-1].extended(added) if added.shape[0] else means[-1])
        of_means = Adjustment(boxes, means, self._units, self._spent)
        return of_means, replace(of_means, spans=curves)

    def _sieves(self, x: int, y: int) -> tuple[Sieve, Sieve, Adjustment]:
        adjustment = self.adjustments(x, y)[1]
        lines = [sum(map(_lines, self._variables[j])) for j in (x, y)]
        width = max(*lines, *(self._finest(j) for j in (x, y)))
        most = min(max(_SIEVE_VALUES // width, _FEWEST_THINNED), adjustment.n)
        thinned = adjustment.thinned(most)[1]
        # Many functions on both sides would leave little that chance does not explain.
        room = thinned.unit_freedom
        most_lines = max(room * 4 // 5 if min(lines) <= 2 else room // 8, 1)
        pair = self._key(x, y)
        of_x, of_y = (
            self._sieve(j, most, min(most_lines, k), *pair)
            for j, k in zip((x, y), lines, strict=True)
        )
        return of_x, of_y, thinned

    def _sieve_of(self, j: int, most_rows: int, most_lines: int, *pair: int) -> Sieve:
        rows, adjustment = self._adjustments(*pair)[1].thinned(most_rows)
        columns = [_at(values, rows) for values in self._columns(j, *pair)]
        nominal = [column.kind == "nominal" for column in self._variables[j]]
        finest = min(self._finest(j), adjustment.unit_freedom // 2)
        return Sieve.of(
            columns, nominal, adjustment, _at(self._modifiers, rows), finest, most_lines
        )

    def _finest(self, j: int) -> int:
        finest = _FINEST_REGRESSED if isinstance(self._z, Confounders) else ORDERS[-1]
        return max(
            finest if column.kind == "numeric" else min(2 * len(column.labels), finest)
            for column in self._variables[j]
        )

    def _terms_of(self, j: int) -> list[Terms]:
        columns = self._variables[j]
        if self._clusters and self._clusters.z:
            # `terms` takes rows for independent, and would fit each cluster a level of its own.
            spans = self._clusters.spans(Lines.of(*as_arrays(columns)), self._designs[0])
            return [Terms((span,), span.basis[:0, :]) for span in spans]
        nominal = [column.kind == "nominal" for column in columns]
        return terms([as_floats(column.values) for column in columns], nominal, *self._designs)

    def _scalar_of(self, j: int) -> "_Scalar | None":
        return _Scalar.of(self._variables[j][0]) if len(self._variables[j]) == 1 else None

    @cached_property
    def _designs(self) -> tuple[list[IntArray], list[Design]]:
        assert isinstance(self._z, Confounders)
        boxes = self._z.boxes()
        return boxes, [Design.of(self._z.within(rows)) for rows in boxes]

    @cached_property
    def _modifiers(self) -> FloatArray:
        none = self._like[None, :][:0, :]
        if isinstance(self._z, np.ndarray):
            return modifiers_of(Confounders(none, (as_floats(to_device(self._z, none)),)))
        return none if self._z is None else modifiers_of(self._z)


@dataclass(frozen=True)
class _Scalar:
    """One column's `values` in multiples of `unit`."""

    values: FloatArray
    unit: float

    @classmethod
    def of(cls, column: Column) -> "_Scalar | None":
        if column.kind == "nominal":
            two = len(column.labels) == 2
            return cls(as_floats(in_order(column).values), 1) if two else None
        values = as_floats(column.values)
        scores, scale = robustly_standardised(values)
        return cls(scores, scale * days_a_tick(column))


def _lines(column: Column) -> int:
    return len(column.labels) if column.kind == "nominal" else 1


def _at(values: FloatArray, rows: IntArray | None) -> FloatArray:
    return values if rows is None else namespace(values).take(values, rows, axis=-1)
