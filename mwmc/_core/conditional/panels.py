"""The test of a table's columns: each is fitted once, and pairs are tested by matrix products.

Two complete columns get what `pairs` gives them. A column with gaps is fitted on all the rows that
it has, and not on each pair's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import product
from operator import add
from typing import NamedTuple

import numpy as np

from ..arrays import BoolArray, FloatArray, Floats, Indices, Mask, namespace
from ..execution import Execution
from ..regression.confounders import SPARE_ROWS, Confounders
from .box import Box, modifiers_of
from .crossing import Crossing
from .evidence import Evidences, Statistics, traces
from .features import features
from .pairs import blocks, filled_boxes
from .summary import Summary
from .sums import Sums
from .variables import Variable


class Measured(NamedTuple):
    """A column in float64, whether it holds categories, and its rows if it has gaps."""

    values: FloatArray
    coded: bool
    present: BoolArray | None


@dataclass(frozen=True)
class _Block:
    """Columns of one layout: their places in the panel, and their summary in each box."""

    places: Indices
    layout: Variable
    summaries: list[Summary]
    traces: Floats


@dataclass(frozen=True)
class Panel:
    """Fitted columns. One that is `constant`, or has too few rows for z, is in no block."""

    blocks: list[_Block]
    constant: Mask
    n: int

    @classmethod
    def of(
        cls, columns: Sequence[Measured], z: Confounders, brief: bool, execution: Execution
    ) -> "Panel":
        """Either all columns have gaps, or none. If `brief`, they take a tenth of the memory."""
        modifiers = modifiers_of(z)
        each = execution.map(
            partial(_read, z=z, modifiers=modifiers.shape[0], brief=brief), columns
        )
        read = {j: variable for j, variable in enumerate(each) if variable}
        alike = blocks(read, (j for j in read if read[j].responses))
        summaries: list[list[Summary]] = [[] for _ in alike]

        def summary(box: Box, j: int) -> Summary:
            return _summary(read[j], columns[j].present, box, z, brief)

        for rows in filled_boxes(z):
            in_box = partial(summary, Box.of(z, modifiers, rows))
            for own, block in zip(summaries, alike, strict=True):
                own.append(Summary.joined(list(execution.map(in_box, block))))
        found = []
        for block, own in zip(alike, summaries, strict=True):
            layout, gram = replace(read[block[0]], responses=()), reduce(add, (s.gram for s in own))
            found.append(_Block(np.array(block), layout, own, traces(layout.sets, gram)))
        constant = np.array([j in read and not read[j].responses for j in range(len(columns))])
        return cls(found, constant, z.n)

    def evidence(self, other: "Panel", wanted: Mask, execution: Execution) -> Evidences:
        """For the pairs that are `wanted`, a mask of shape (own columns, other's), in its order."""
        found = np.zeros((len(Evidences._fields), *wanted.shape))
        found[0], found[-1] = 1, self.constant[:, None] | other.constant
        # Within one panel, two blocks meet once, whichever way round their pairs are wanted.
        needed = wanted | wanted.T if other is self else wanted
        met = [
            (x, y)
            for (a, x), (b, y) in product(enumerate(self.blocks), enumerate(other.blocks))
            if a <= b or other is not self
        ]

        def fill(blocks: tuple[_Block, _Block]) -> None:
            x, y = blocks
            grid = needed[x.places[:, None], y.places]
            i, j = np.nonzero(np.triu(grid, 1) if x is y else grid)
            if len(i):
                values = np.array(_statistics(x, y, i, j, self.n).evidence())
                found[:, x.places[i], y.places[j]] = values
                if other is self:
                    found[:, y.places[j], x.places[i]] = values

        list(execution.map(fill, met))
        pvalue, coefficient, allowance, robustness, testable = found[:, wanted]
        return Evidences(pvalue, coefficient, allowance, robustness, testable > 0)


def _read(column: Measured, z: Confounders, modifiers: int, brief: bool) -> Variable | None:
    """The variable of the rows that are present, or None if they are too few."""
    values, coded, present = column
    if present is not None:
        rows = namespace(present).nonzero(present)[0]
        if rows.shape[0] < z.rows_needed:
            return None
        values, z = values[present], z.within(rows)
    return Variable.of([values], [coded], z, modifiers, brief)


def _summary(
    variable: Variable, present: BoolArray | None, box: Box, z: Confounders, single: bool
) -> Summary:
    if present is not None:
        xp = namespace(present)
        if int(xp.count_nonzero(xp.take(present, box.rows))) < SPARE_ROWS:
            return _absent(variable, box, single)
        box = box.at(z, present)
    return Summary.of(features(variable, box), box.spectrum, single)


def _absent(variable: Variable, box: Box, single: bool) -> Summary:
    """Of a variable with too few rows in this box: a constant, which is present nowhere."""
    xp = namespace(box.rows)
    found = features(variable, replace(box, rows=xp.zeros_like(box.rows)))
    return Summary.of(found, box.spectrum.at(box.rows < 0), single)


def _statistics(x: _Block, y: _Block, i: Indices, j: Indices, n: int) -> Statistics:
    crossing, pairs = Crossing.of(x.layout, y.layout, n), i * len(y.places) + j
    boxes = zip(x.summaries, y.summaries, strict=True)
    sums = reduce(add, (Sums.of(a, b, crossing, pairs) for a, b in boxes))
    gaps = any(each.summaries[0].present is not None for each in (x, y))
    return Statistics.of(crossing, sums, x.traces[..., i], y.traces[..., j], gaps)
