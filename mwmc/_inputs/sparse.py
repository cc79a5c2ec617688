"""Sparse matrices and AnnData. Neither library is imported unless the caller has done so."""

import sys
from collections.abc import Iterable
from math import prod
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeGuard

import numpy as np

from .._core.arrays import HostArray

if TYPE_CHECKING:
    from scipy.sparse import csc_array

    Sparse: TypeAlias = csc_array[np.float64]


class HasSparseColumns(Protocol):
    """A sparse matrix of SciPy."""

    def tocsc(self) -> object: ...


class AnnotatedMatrix(Protocol):
    """An AnnData: a matrix `X`, the names of its columns, and a frame that describes its rows."""

    @property
    def var_names(self) -> Iterable[object]: ...
    @property
    def obs(self) -> object: ...
    @property
    def X(self) -> object: ...


def is_annotated(data: object) -> TypeGuard[AnnotatedMatrix]:
    # Of the type, since a frame of pandas has an attribute for each column.
    return all(hasattr(type(data), name) for name in ("X", "obs", "var_names"))


def is_sparse(data: object) -> TypeGuard["Sparse"]:
    module = sys.modules.get("scipy.sparse")
    return module is not None and bool(module.issparse(data))


def is_sparse_vector(data: object) -> TypeGuard["Sparse"]:
    return is_sparse(data) and max(data.shape) == prod(data.shape)


def dense(matrix: "Sparse") -> HostArray:
    """A matrix of one row is taken for a vector too, since that is what iterating gives."""
    return matrix.toarray().ravel() if is_sparse_vector(matrix) else matrix.toarray()


def sparse_columns(matrix: "Sparse") -> list["Sparse"]:
    by_column = matrix.tocsc()
    return [by_column[:, j : j + 1] for j in range(matrix.shape[1])]
