"""What all variables share on one box of rows."""

from dataclasses import dataclass

from ..arrays import BoolArray, FloatArray, IntArray, namespace
from ..groups import indicators
from ..linalg import principal_components, standardised
from ..regression.confounders import Confounders
from ..regression.design import Design
from .gaps import Gaps
from .mixed_model import Spectrum
from .waves import Waves

# A trend may vary with at most this many functions of z.
_MOST_MODIFIERS = 12


@dataclass(frozen=True)
class Box:
    """`modifiers` are the functions of z with which a trend may vary."""

    rows: IntArray
    design: Design
    spectrum: Spectrum
    waves: Waves
    modifiers: FloatArray

    @classmethod
    def of(cls, z: Confounders, modifiers: FloatArray, rows: IntArray) -> "Box":
        local, modifiers = z.within(rows), namespace(rows).take(modifiers, rows, axis=1)
        spectrum = Spectrum.of(local, local.n / z.n)
        return cls(rows, Design.of(local), spectrum, Waves.of(local), modifiers)

    def at(self, z: Confounders, present: BoolArray) -> "Box":
        """For a variable that has only the `present` rows of z, and numbers its own from 0."""
        xp = namespace(present)
        inside = xp.take(present, self.rows)
        rows, local = self.rows[inside], z.within(self.rows[inside])
        modifiers = xp.take(self.modifiers, xp.nonzero(inside)[0], axis=1)
        own = xp.take(Gaps.of(present).places, rows)
        return Box(own, Design.of(local), self.spectrum.at(inside), Waves.of(local), modifiers)


def modifiers_of(z: Confounders) -> FloatArray:
    """Each numeric column, bounded, and each category; or their leading principal components."""
    xp = namespace(z.numeric)
    factors = [indicators(codes) for codes in z.codes if float(xp.max(codes)) < _MOST_MODIFIERS]
    rows = standardised(xp.concat([xp.tanh(2 * z.numeric), *factors]))
    if rows.shape[0] > _MOST_MODIFIERS:
        rows = principal_components(rows)
    return rows[max(rows.shape[0] - _MOST_MODIFIERS, 0) :, :]
