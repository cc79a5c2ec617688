"""What all variables share on one box of rows."""

from dataclasses import dataclass

from ..arrays import FloatArray, IntArray, namespace
from ..regression.confounders import Confounders
from ..regression.design import Design
from .mixed_model import Spectrum
from .waves import Waves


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
        return cls(rows, Design.of(local), Spectrum.of(local), Waves.of(local), modifiers)
