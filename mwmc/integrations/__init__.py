"""`independence_test` inside other libraries, none of which is imported until it is used.

Every query of one adapter uses the same seed, so no p-value depends on the order of the queries.
`n_resamples` applies to the queries that are answered by permutation, whose smallest p-value is
1 / (1 + n_resamples): keep that below the level at which the library tests. A query that cannot be
tested gets the p-value 0, which removes no edge, and an `UntestableWarning`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from .._inputs.options import DEFAULT_RESAMPLES, Seed
from .._inputs.variables import Table
from ._dowhy import DowhyTest
from ._pgmpy import PgmpyTest
from ._queries import Tester, UntestableWarning
from ._sklearn import score_classes, score_regression

if TYPE_CHECKING:
    from ._tigramite import TigramiteTest

__all__ = [
    "UntestableWarning",
    "causal_learn_test",
    "dowhy_test",
    "pgmpy_test",
    "score_classes",
    "score_regression",
    "tigramite_test",
]


def causal_learn_test() -> str:
    """Register the test with causal-learn, and return its name there, for `pc`, `fci` or `CIT`.

    Those pass on three keyword arguments: `rng`, `n_resamples`, and `categorical`, the numbers of
    the columns that hold codes without an order. Each test drops the rows that it finds missing.

    Examples
    --------
    >>> import mwmc
    >>> from causallearn.search.ConstraintBased.PC import pc
    >>> data = mwmc.datasets.sachs().select("raf", "mek", "pka").to_numpy()
    >>> test = mwmc.integrations.causal_learn_test()
    >>> pc(data, indep_test=test, rng=0, show_progress=False).G.get_num_edges()
    1
    """
    with _needing("causal-learn"):
        from ._causal_learn import register
    return register()


def tigramite_test(
    *,
    mask_type: Literal["x", "y", "z", "xy", "xz", "yz", "xyz"] | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    rng: Seed = None,
) -> "TigramiteTest":
    """A `cond_ind_test` for tigramite's PCMCI and its relatives.

    Its value is the test's coefficient. Variables that the data frame's `data_type` marks as
    discrete are taken as categories, and `mask_type` is tigramite's.
    """
    with _needing("tigramite"):
        from ._tigramite import TigramiteTest
    return TigramiteTest(Tester.of(n_resamples, rng), mask_type)


def pgmpy_test(data: Table, *, n_resamples: int = DEFAULT_RESAMPLES, rng: Seed = None) -> PgmpyTest:
    """A `ci_test` for pgmpy's PC on `data`, which must be the table that it is then fitted to."""
    return PgmpyTest(data, Tester.of(n_resamples, rng))


def dowhy_test(*, n_resamples: int = DEFAULT_RESAMPLES, rng: Seed = None) -> DowhyTest:
    """An `independence_test` and a `conditional_independence_test` for DoWhy's gcm."""
    return DowhyTest(Tester.of(n_resamples, rng))


@contextmanager
def _needing(library: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"this adapter needs {library}: pip install {library} ({error})"
        ) from error
