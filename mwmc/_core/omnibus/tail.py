"""The omnibus test's p-value below the floor that its permutations set.

A component's best pair of sets gives a quadratic form. For normal data its null is a weighted sum
of chi-squared variables. Rare values make the far tail heavier, so the form is first shrunk by the
ratio of the large-deviation statistic to z², along its leading pair of singular functions. The
components are joined by the weighted Bonferroni bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, Indices, arange, namespace, to_host
from ..bases.feature_maps import Features, centred_within, combinations, mean_and_covariance
from ..execution import CPU_CHUNK, Execution, spans
from ..linalg import LEAST_VARIANCE
from ..nulls.large_deviations import log_normal_tails
from ..nulls.tails import log_quadratic_tail, stratified_deviance
from .contrasts import Contrasts, set_scores


@dataclass(frozen=True)
class QuadraticForm:
    """The sum of the squared `scores` of some functions of x against some of y.

    Attributes
    ----------
    x, y
        A row for each function, with its weights on all of the variable's features.
    log_share
        The log of its weight in the Bonferroni bound.
    """

    x: Floats
    y: Floats
    scores: Floats
    log_share: float

    @classmethod
    def best_of(
        cls,
        table: Floats,
        contrasts: tuple[Contrasts, Contrasts],
        sizes: tuple[int, int],
        share: float,
        freedom: int,
    ) -> "QuadraticForm":
        """That of a component's best pair of sets, from the sample's sums of products."""
        scores = to_host(set_scores(table[:, :, None], *contrasts, freedom))[:, :, 0]
        best = np.unravel_index(scores.argmax(), scores.shape)
        own, padded, log_share = [], [], float(np.log(share))
        for each, k, count, size in zip(contrasts, best, scores.shape, sizes, strict=True):
            span = each.features
            weights = 1.0 * (np.arange(count) == k) if each.sets is None else each.sets[k]
            used, basis = np.flatnonzero(weights), each.coefficients
            rows = used[:, None] == np.arange(len(span)) if basis is None else basis[used]
            own.append(np.sqrt(weights[used])[:, None] * rows)
            padded.append(np.zeros((len(own[-1]), size)))
            padded[-1][:, span.start : span.stop] = own[-1]
            odds = np.ones(count) if each.penalties is None else np.exp(-each.penalties / 2)
            log_share += np.log(odds[k] / odds.sum())
        return cls(padded[0], padded[1], own[0] @ table @ own[1].T / freedom**0.5, log_share)


def log_tail(
    forms: Sequence[QuadraticForm], x: Features, y: Features, strata: Indices | None, freedom: int
) -> float:
    """The log of the least of the forms' p-values, each over its weight."""
    directions = [np.linalg.svd(form.scores, full_matrices=False) for form in forms]
    left = [each.U[:, 0] for each in directions]
    right = [each.Vh[0] for each in directions]
    of_x, f = _functions(x, [form.x for form in forms], left, strata, freedom)
    of_y, g = _functions(y, [form.y for form in forms], right, strata, freedom)
    least = 0.0
    for k, form in enumerate(forms):
        variance = (left[k] @ of_x[k] @ left[k]) * (right[k] @ of_y[k] @ right[k])
        if min(variance, directions[k].S[0]) < LEAST_VARIANCE:
            continue
        deviance = stratified_deviance(f[k, :], g[k, :], strata)
        if form.scores.size == 1:
            log_p = float(log_normal_tails(np.array(deviance)))
        else:
            shrinkage = min(deviance * variance / directions[k].S[0] ** 2, 1)
            eigenvalues = np.outer(*(np.linalg.eigvalsh(c).clip(0) for c in (of_x[k], of_y[k])))
            log_p = log_quadratic_tail(shrinkage * np.sum(form.scores**2), eigenvalues.ravel())
        least = min(least, log_p - form.log_share)
    return least


def _functions(
    features: Features,
    forms: Sequence[Floats],
    directions: Sequence[Floats],
    strata: Indices | None,
    freedom: int,
) -> tuple[list[Floats], FloatArray]:
    """Within strata, the covariance of each form's functions, and its leading function's values."""
    n, execution = features.n, Execution()
    functions = combinations(features, np.vstack(forms))
    if strata is not None:
        functions = centred_within(functions, strata, execution)
    covariance = mean_and_covariance(functions, execution)[1] * ((n - 1) / freedom)
    ends = np.cumsum([len(form) for form in forms])
    blocks = [slice(end - len(form), end) for form, end in zip(forms, ends, strict=True)]
    weights = np.zeros((len(forms), functions.size))
    for row, block, direction in zip(weights, blocks, directions, strict=True):
        row[block] = direction
    leading = combinations(functions, weights)
    chunks = spans(n, CPU_CHUNK // features.size)
    values = [leading.at(arange(*chunk, features.anchor)) for chunk in chunks]
    return [covariance[b, b] for b in blocks], namespace(values[0]).concat(values, axis=1)
