"""`independence_test` inside other libraries, none of which is imported until it is used.

Every query of one adapter uses the same seed, so no p-value depends on the order of the queries.
The p-values are `tail_pvalue`s, so a library may test at any level. A query that cannot be tested
gets the p-value 0, which removes no edge, and an `UntestableWarning`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from .._inputs.options import DEFAULT_RESAMPLES, Seed
from .._inputs.variables import HasArray, Table
from ._dowhy import DowhyTest
from ._pgmpy import PgmpyTest
from ._queries import Tester, UntestableWarning
from ._sklearn import score_classes, score_regression

if TYPE_CHECKING:
    from ._selector import Selection
    from ._tigramite import TigramiteTest

__all__ = [
    "UntestableWarning",
    "causal_learn_test",
    "dowhy_test",
    "pgmpy_test",
    "score_classes",
    "score_regression",
    "sklearn_selector",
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


def pgmpy_test(
    data: Table | HasArray, *, n_resamples: int = DEFAULT_RESAMPLES, rng: Seed = None
) -> PgmpyTest:
    """A `ci_test` for pgmpy's searches and metrics, which must then be run on the same `data`.

    As in pgmpy, text is always a category, and the columns of an array are "x0", "x1" and so on.
    """
    return PgmpyTest(data, Tester.of(n_resamples, rng))


def dowhy_test(*, n_resamples: int = DEFAULT_RESAMPLES, rng: Seed = None) -> DowhyTest:
    """An `independence_test` and a `conditional_independence_test` for DoWhy's gcm."""
    return DowhyTest(Tester.of(n_resamples, rng))


def sklearn_selector(
    *,
    alpha: float = 0.05,
    max_columns: int | None = None,
    classes: bool | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    rng: Seed = 0,
) -> "Selection":
    """`mwmc.select` as a feature selector for scikit-learn's pipelines and searches.

    `classes` says whether the target holds labels without an order. By default, text does, and so
    do integers with at most 20 values. Once fitted, the selector has `selected_`, the features'
    numbers in the order of entry, and their `pvalues_`.

    Examples
    --------
    >>> import mwmc
    >>> light = mwmc.datasets.light_tunnel().head(500)
    >>> selector = mwmc.integrations.sklearn_selector()
    >>> selector.fit(light.drop("angle_1"), light["angle_1"]).get_feature_names_out().tolist()
    ['pol_1']
    """
    with _needing("scikit-learn"):
        from ._selector import Selection
    return Selection(alpha, max_columns, classes, n_resamples, rng)


@contextmanager
def _needing(library: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"this adapter needs {library}: pip install {library} ({error})"
        ) from error
