"""The null distribution of ‖Σ_i u_i v_iᵀ‖², by drawing a random sign for each term.

This is the wild bootstrap with Rademacher weights (Liu 1988, Bootstrap procedures under some
non-i.i.d. models). The terms must be independent and have mean 0, but may differ in variance.
"""

import numpy as np

from ..arrays import FloatArray, Floats, gather, namespace, to_device, to_host
from ..execution import Execution, spans
from ..linalg import squared_norm

# Longer samples flip batches of rows together: this many signs are as good as any more.
MOST_SIGNS = 2048


def wild_bootstrap(
    u: FloatArray, v: FloatArray, count: int, rng: np.random.Generator, execution: Execution
) -> Floats:
    """‖Σ_i s_i u_i v_iᵀ‖² for `count` draws of the signs s, where u_i is column i of u."""
    xp, n = namespace(u), u.shape[1]
    batch = -(-n // MOST_SIGNS)
    # Batches are random: in a sorted table, adjacent rows would have means of their own.
    order = to_device(rng.permutation(n + -n % batch).reshape(-1, batch), u)

    def in_batches(rows: FloatArray) -> FloatArray:
        return gather(xp.concat([rows.T, xp.zeros_like(rows.T[:batch, :])]), order)

    products = in_batches(u).mT @ in_batches(v)
    terms = xp.reshape(products, (products.shape[0], -1))
    # Where rare values of u and v happen never to coincide, the terms understate their variance.
    # So it is not taken to be below that of independent u and v.
    if_independent = squared_norm(u) * squared_norm(v) / n
    inflation = max(1.0, if_independent / (squared_norm(terms) or np.inf))
    statistics = np.empty(count)
    for start, stop in spans(count, execution.chunk // max(terms.shape)):
        signs = np.where(rng.random((stop - start, terms.shape[0])) < 0.5, 1.0, -1.0)
        sums = to_device(signs, u) @ terms
        statistics[start:stop] = inflation * to_host(xp.vecdot(sums, sums))
    return statistics
