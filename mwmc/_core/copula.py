"""New samples of any size that are as dependent as a pilot sample.

Resampling the pilot's rows will not do: repeated rows are themselves dependence, which a larger
sample detects even if the pilot is pure noise. So the copula density is estimated by a
thresholded orthogonal series, 1 + Σ c_ab f_a(x) g_b(y), and x's rows are paired with y's anew.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Indices
from .components import Transform
from .omnibus.columns import nominal_table, numeric_table
from .omnibus.covariances import overall
from .omnibus.variables import Binned

# A coefficient is kept if its squared z-score passes this, plus 4 log(a b) for finer functions.
# For the trend, that is significance at 0.1.
LEAST_SCORE = 2.7
# Each x picks its y from this many candidates, which weakens dependence by about one part in it.
CANDIDATES = 64
ROWS_AT_ONCE = 2048


def copula_sampler(
    x: Binned, y: Binned
) -> Callable[[int, np.random.Generator], tuple[Indices, Indices]]:
    """A function that draws n rows of the pilot's x, and n of its y to go with them."""
    (of_x, x_order), (of_y, y_order) = _functions(x), _functions(y)
    size = len(of_x)
    correlations = of_x.T @ of_y / (size - 1)
    scores = size * correlations**2
    kept = scores > LEAST_SCORE + 4 * np.log(np.outer(x_order, y_order))
    # A squared z-score exceeds its true value by 1 on average.
    slopes = of_x @ (correlations * kept * np.sqrt(1 - 1 / np.maximum(scores, 1)))

    def partners(rows: Indices, rng: np.random.Generator) -> Indices:
        candidates = rng.integers(size, size=(len(rows), CANDIDATES))
        density = 1 + np.einsum("ik,ijk->ij", slopes[rows], of_y[candidates])
        winners = np.argmax(density / rng.exponential(size=density.shape), axis=1)
        return np.asarray(candidates[np.arange(len(rows)), winners])

    def draw(n: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
        rows = rng.integers(size, size=n)
        pieces = np.array_split(rows, -(-n // ROWS_AT_ONCE))
        return rows, np.concatenate([partners(piece, rng) for piece in pieces])

    return draw


def _functions(column: Binned) -> tuple[Floats, Floats]:
    """The orthonormal functions, a row for each observation; and each function's order, a or b."""
    bins = column.bins
    if column.nominal:
        probabilities = bins.counts / bins.counts.sum()
        table = nominal_table(bins, overall(bins.counts)).table
        table = table * np.sqrt(1 - probabilities)[:, None]
        return table.T[bins.codes], np.full(len(table), np.sqrt(max(len(table) - 1, 1)))
    tabulated = numeric_table(bins, 2, None)
    ranks = tabulated.contrasts[Transform.SMOOTH].features
    return tabulated.table[ranks].T[bins.codes], np.arange(1.0, len(ranks) + 1)
