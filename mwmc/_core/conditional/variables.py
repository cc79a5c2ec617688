"""Fitting one variable on z."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from mwmc._core.arrays import Array, as_floats, namespace
from mwmc._core.conditional.features import Features, numeric_features, plain_features
from mwmc._core.regression import categories
from mwmc._core.regression.basis import unit_ranks
from mwmc._core.regression.confounders import Confounders
from mwmc._core.regression.regions import signature

_GROUPS = 16


@dataclass(frozen=True)
class Part:
    regions: tuple[Features, ...]
    ordered: bool
    weight: float = 1.0


@dataclass(frozen=True)
class Fit:
    parts: tuple[Part, ...]


def fit(columns: Sequence[Array], categorical: Sequence[bool], confounders: Confounders) -> Fit:
    xp = namespace(columns[0])
    parts = []
    for column, coded in zip(columns, categorical, strict=True):
        levels = categories.count(column)
        if levels == 1:
            continue
        if levels == 2:
            rows = [as_floats(column == xp.max(column))]
        elif coded:
            codes = (
                categories.by_frequency(column, signature(confounders.numeric, confounders.codes))
                % _GROUPS
            )
            rows = [as_floats(codes == k) for k in range(min(levels, _GROUPS))]
        else:
            ranks = unit_ranks(column)
            parts.append(
                Part(
                    tuple(
                        numeric_features(xp.take(column, r), xp.take(ranks, r), d)
                        for r, d in confounders.designs()
                    ),
                    True,
                )
            )
            continue
        parts.append(
            Part(
                tuple(
                    _joined([plain_features(xp.take(v, r), d) for v in rows])
                    for r, d in confounders.designs()
                ),
                False,
            )
        )
    return Fit(tuple(parts))


def _joined(each):
    xp = namespace(each[0].rows)
    k = len(each)
    return Features(
        xp.concat([f.rows for f in each]),
        sum(f.slack for f in each) / k,
        sum(f.n_terms for f in each) / k,
        sum(f.missed for f in each) / k,
    )
