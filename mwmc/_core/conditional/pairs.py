"""The test of several pairs of variables given one z, for which each variable is regressed once."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ..arrays import FloatArray, Floats, IntArray, namespace
from ..execution import Execution
from ..groups import indicators
from ..linalg import principal_components, standardised
from ..regression.confounders import SPARE_ROWS, Confounders
from .box import Box
from .evidence import Evidence, Margin, Statistics
from .features import features
from .sums import Summary, Sums
from .variables import Variable

# A variable's columns in float64, and whether each holds categories.
Columns: TypeAlias = tuple[Sequence[FloatArray], Sequence[bool]]
Pair: TypeAlias = tuple[int, int]

# A trend may vary with at most this many functions of z.
_MOST_MODIFIERS = 12


def pair_evidence(
    variables: Mapping[int, Columns], pairs: Sequence[Pair], z: Confounders, execution: Execution
) -> list[Evidence]:
    """For each pair of keys of `variables`. A constant is independent of everything."""
    found = pair_statistics(variables, pairs, z, execution)
    return [Evidence() if each is None else each.evidence() for each in found]


def pair_statistics(
    variables: Mapping[int, Columns], pairs: Sequence[Pair], z: Confounders, execution: Execution
) -> list[Statistics | None]:
    """None for a pair in which a variable is constant."""
    modifiers = _modifiers(z)
    read = {j: Variable.of(*columns, z, modifiers.shape[0]) for j, columns in variables.items()}
    read = {j: variable for j, variable in read.items() if variable.responses}
    varying = [(x, y) for x, y in pairs if x in read and y in read]

    def of_box(rows: IntArray) -> tuple[dict[int, Floats], dict[Pair, Sums]]:
        box = Box.of(z, modifiers, rows)
        each = {j: Summary.of(features(variable, box)) for j, variable in read.items()}
        sums = {(x, y): Sums.of(each[x], each[y], box.spectrum.eigenvalues) for x, y in varying}
        execution.advance(rows.shape[0] / z.n)
        return {j: summary.gram for j, summary in each.items()}, sums

    boxes = [rows for rows in z.boxes() if rows.shape[0] >= SPARE_ROWS]
    parts = (execution if len(boxes) > 1 else execution.inline()).map(of_box, boxes)
    grams, sums = next(parts)
    for more_grams, more_sums in parts:
        grams = {j: gram + more_grams[j] for j, gram in grams.items()}
        sums = {pair: each + more_sums[pair] for pair, each in sums.items()}
    margins = {j: Margin(read[j], gram) for j, gram in grams.items()}
    return [
        Statistics.of(margins[x], margins[y], sums[x, y], z.n) if (x, y) in sums else None
        for x, y in pairs
    ]


def _modifiers(z: Confounders) -> FloatArray:
    """Each numeric column, bounded, and each category; or their leading principal components."""
    xp = namespace(z.numeric)
    factors = [indicators(codes) for codes in z.codes if float(xp.max(codes)) < _MOST_MODIFIERS]
    rows = standardised(xp.concat([xp.tanh(2 * z.numeric), *factors]))
    if rows.shape[0] > _MOST_MODIFIERS:
        rows = principal_components(rows)
    return rows[max(rows.shape[0] - _MOST_MODIFIERS, 0) :, :]
