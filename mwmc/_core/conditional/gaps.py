"""The rows that a variable has, among those that it shares a box with."""

from dataclasses import dataclass

from ..arrays import BoolArray, FloatArray, IntArray, as_floats, as_ints, namespace


@dataclass(frozen=True)
class Gaps:
    """For each row: 1 if it is `present` and else 0, and its place among the present ones."""

    present: FloatArray
    places: IntArray

    @classmethod
    def of(cls, present: BoolArray) -> "Gaps":
        xp = namespace(present)
        return cls(as_floats(present), xp.maximum(xp.cumulative_sum(as_ints(present)) - 1, 0))

    def filled(self, rows: FloatArray) -> FloatArray:
        """Functions of the present rows, with 0 in the others."""
        return namespace(rows).take(rows, self.places, axis=-1) * self.present
