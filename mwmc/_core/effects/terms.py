"""The functions of z that a variable depends on, found by the adaptive regression.

A pair of variables is adjusted for the terms of both. That is the double selection of Belloni,
Chernozhukov and Hansen (2014): a missed term biases an effect only by a product of small errors.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import FloatArray, IntArray, namespace
from ..bases.scaling import robustly_standardised
from ..linalg import Span, standardised
from ..regression.adaptive import regress
from ..regression.basis import curves_of
from ..regression.design import Design
from .sieve import functions

# Of a variable's columns and categories, this many are regressed. The linear span serves the rest.
_MOST_REGRESSED = 12
# The curves in its fitted means: at most this many, and one for so many free rows.
_MOST_CURVES, _ROWS_A_CURVE = 10, 15


@dataclass(frozen=True)
class Terms:
    """In one box: the spans of a variable's means, and curves in the means of its lines.

    The mean of any other function of the variable is likely to be such a curve.
    """

    spans: tuple[Span, ...]
    curves: FloatArray


def terms(
    columns: Sequence[FloatArray],
    nominal: Sequence[bool],
    boxes: Sequence[IntArray],
    designs: Sequence[Design],
) -> list[Terms]:
    """For each box. A skewed column is regressed as it is, and as its normal scores."""
    xp, n = namespace(columns[0]), columns[0].shape[0]
    lines, values = list[FloatArray](), list[FloatArray]()
    for column, coded in zip(columns, nominal, strict=True):
        own = xp.unstack(functions(column, coded, 1))[1 if coded else 0 :]
        lines += own
        scaled = robustly_standardised(column)[0]
        if not coded and float(standardised(scaled) @ standardised(own[0])) < 0.99 * n:
            values.append(scaled)
    lines, found = lines[:_MOST_REGRESSED], []
    for rows, design in zip(boxes, designs, strict=True):
        targets = (xp.take(each, rows) for each in (*lines, *values[:_MOST_REGRESSED]))
        fits = [regress(target, design, robust=False) for target in targets]
        free = rows.shape[0] - design.linear.rank
        count = min(_MOST_CURVES, 1 + free // _ROWS_A_CURVE) // max(len(lines), 1)
        curves = [curves_of(fit.fitted, count) for fit in fits[: len(lines)] if count > 1]
        spans = design.linear, *(fit.span for fit in fits)
        found.append(Terms(spans, xp.concat([design.linear.basis[:0, :], *curves])))
    return found


def union(spans: Sequence[Span]) -> Span:
    """The span of all their functions, with the groups of the first that has any."""
    first = max(spans, key=lambda span: (bool(span.groups), span.basis.shape[0]))
    others = [span.basis for span in spans if span is not first]
    n = first.basis.shape[1]
    return first.extended(namespace(first.basis).concat(others) * n**0.5) if others else first
