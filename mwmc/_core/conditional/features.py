"""Functions of one column and z whose mean given z is zero, within one region."""

from dataclasses import dataclass

import numpy as np

from mwmc._core.arrays import Array, Indices, namespace, to_device
from mwmc._core.regression.basis import index_basis, located
from mwmc._core.regression.cells import resemblance
from mwmc._core.regression.design import Design
from mwmc._core.regression.dictionary import Dictionary
from mwmc._core.regression.mean import Mean, adaptive_mean, robust_mean
from mwmc._core.regression.selection import select
from mwmc._core.regression.span import centred, mean_squares, orthonormal, standardised

RESIDUAL_WAVELETS = 4
OWN_WAVELETS = 8
T = dict(c=0.3, w=2.0)


@dataclass(frozen=True)
class Features:
    rows: Array
    slack: Array
    n_terms: float
    missed: float


def wavelets(u: Array, level: int) -> Array:
    xp = namespace(u)
    pairs = np.array([(2.0**j, m) for j in range(1, level + 1) for m in range(1 - 2**j, 2**j, 2)])
    scale, shift = to_device(pairs[:, :1], u), to_device(pairs[:, 1:], u)
    return xp.concat([xp.stack([u, xp.abs(u)]), xp.maximum(1 - xp.abs(scale * u - shift), 0.0)])


def numeric_features(column: Array, ranks: Array, design: Design) -> Features:
    xp = namespace(column)
    mean = robust_mean(column, design)
    residuals = mean.residuals / xp.sqrt(xp.maximum(1 - mean.model.span.leverage(), 0.01))
    scale = located(residuals)[1]
    if scale < 1e-9:
        return Features(xp.stack([xp.zeros_like(column)] * 12), xp.ones_like(column), 0, 0)
    bounded = xp.tanh(residuals / (T["w"] * scale))
    shape = orthonormal(centred(wavelets(xp.tanh(residuals / scale), 1)))
    shape = xp.concat([standardised(bounded)[None, :], shape[1:, :]])
    own = orthonormal(centred(wavelets(2 * ranks - 1, 2)))
    spread = adaptive_mean(shape[1, :], design)
    rows, span, k = _freed(xp.concat([shape, own]), mean, spread, design)
    rows = xp.concat([orthonormal(rows[:4, :]), orthonormal(rows[4:, :])])
    return _features(rows, span, k, mean, design)


def plain_features(values: Array, design: Design) -> Features:
    xp = namespace(values)
    mean = adaptive_mean(standardised(values), design)
    if float(mean_squares(mean.residuals)) < 1e-18:
        return Features(xp.zeros_like(values)[None, :], xp.ones_like(values), 0, 0)
    rows, span, k = _freed(standardised(mean.residuals)[None, :], mean, None, design)
    return _features(orthonormal(rows), span, k, mean, design)


def _features(rows, span, k, mean, design):
    xp = namespace(rows)
    n = rows.shape[1]
    curved = len(mean.model.terms) - len(design.always)
    missed = max(T["c"] * curved / n, min(1.0, 2 * resemblance(xp.tanh(rows[0, :]), design.cells)))
    slack = 1 - span.leverage()
    return Features(rows, slack, n - float(xp.sum(slack)), missed)


def _freed(rows: Array, mean: Mean, spread: Mean | None, design: Design):
    xp = namespace(rows)
    n = rows.shape[1]
    model = mean.model
    parts = [index_basis(mean.fitted, design.resolution), index_basis(model.span.leverage(), 2)]
    dictionary, fit = model.dictionary.extended(parts[0])
    dictionary, lev = dictionary.extended(parts[1])
    wanted = [fit[: design.resolution // 2], lev, design.companions(model.terms)]
    if spread is not None and len(spread.model.terms) > len(design.always) + 2:
        dictionary, new = dictionary.extended(index_basis(spread.fitted, 4))
        wanted.insert(0, new)
    most = len(design.always) + int(0.4 * (n - len(design.always)))
    terms = model.terms
    for more in wanted:
        if len(both := np.union1d(terms, more)) <= most:
            terms = both
    terms = select(dictionary, rows, terms, most)
    span = dictionary.span(terms)
    return span.residuals(rows), span, len(terms)
