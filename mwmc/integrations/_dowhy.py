"""`independence_test` as a conditional independence test for DoWhy's gcm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._inputs.columns import Column
from .._inputs.vectors import read_values
from ._queries import Tester


@dataclass(frozen=True)
class DowhyTest:
    """The p-value of X and Y, perhaps given Z. As in DoWhy, text is always a category."""

    _tester: Tester

    def __call__(self, X: ArrayLike, Y: ArrayLike, Z: ArrayLike | None = None) -> float:
        given = [] if Z is None else _columns("Z", Z)
        return self._tester(_columns("X", X), _columns("Y", Y), given).pvalue


def _columns(name: str, variable: ArrayLike) -> list[Column]:
    """A matrix of mixed columns arrives as objects, so each is looked at by itself."""
    matrix = np.asarray(variable)
    columns = matrix.reshape(len(matrix), -1).T
    labelled = getattr(variable, "columns", [getattr(variable, "name", None)] * len(columns))
    names = [f"{name}[{j}]" if own is None else str(own) for j, own in enumerate(labelled)]
    return [
        read_values(own, values, as_labels=any(isinstance(v, str) for v in values[:100]))
        for own, values in zip(names, columns, strict=True)
    ]
