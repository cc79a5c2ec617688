"""Causal discovery by the PC algorithm."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import get_args

from ..._core.execution import Execution
from ..._core.graphs import Search, Test, find_colliders, find_skeleton, orient
from ..._inputs.backends import Backend, backend_of
from ..._inputs.columns import Column
from ..._inputs.options import Seed, one_of, real_number, seed_from, whole_number
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, Sample, check_reading, single_column
from ..._inputs.tables import named_columns
from ..._inputs.variables import HasArray, Table
from ..independence.call import independence_test
from ..wit.call import wit
from .knowledge import Arrows, Tiers, read_knowledge
from .nodes import complete_nodes, numbered_nodes, read_nodes
from .options import TestFunction, TestName, check_test_options, refuse_with_function, resamples_for
from .result import CausalGraph, named_copies, named_edges, named_separations
from .tests import default_test, users_test, wavelet_test

# Pairs times rows that take about five seconds.
LONG_RUN = 150_000


def discover(
    data: Table | HasArray,
    *,
    alpha: float = 0.05,
    max_depth: int | None = None,
    test: TestName | TestFunction = "independence_test",
    test_options: Mapping[str, object] | None = None,
    required: Arrows | None = None,
    forbidden: Arrows | None = None,
    tiers: Tiers | None = None,
    n_resamples: int | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    backend: Backend | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> CausalGraph:
    """Find which columns are directly related and, where the data can tell, which way.

    This is the PC algorithm [1]_ in its order-independent form [2]_, with Meek's rules [3]_. It
    assumes independent rows, no feedback, no hidden common cause, and that effects do not cancel.

    Parameters
    ----------
    data
        A table, a dict of columns or a matrix, whose columns are then named "0", "1" and so on.
        Every column is a node.
    alpha
        An edge is removed once a test of its ends has a p-value above this.
    max_depth
        The most variables to condition on. By default, any number.
    test
        "independence_test", "wit", or a function that is called as they are:
        `test(x, y, given=given, data=data)`, with two names, a list of names or None, and the
        columns as a dict. It returns a p-value, or a result with a `pvalue`, and deals with
        missing values itself.
    test_options
        For "wit": any of `level`, `kappa`, `wavelet` and `scaling`, and `regression`, which is
        needed unless `max_depth` is 0. For a function: further keyword arguments.
    required, forbidden
        Directed edges, as (cause, effect) pairs or a frame of two columns. To rule out an edge
        altogether, forbid both directions.
    tiers
        Groups of columns in time order, as in `[["age", "sex"], ["dose"], ["outcome"]]`. No path
        leads from a later tier to an earlier one. Columns that are left out may be anywhere.
    n_resamples
        Permutations for each permutation test: by default 999, or more if alpha is below 0.01.
    nan_policy
        "omit" drops and counts the rows with a missing value in any column; "raise" refuses them.
    rng, backend, workers
        As in `wit`. Each p-value is the one that the test itself gives with `rng=graph.seed`.
    progress
        Show a progress bar. By default, on runs of over a few seconds in a terminal or notebook.

    References
    ----------
    .. [1] P. Spirtes, C. Glymour and R. Scheines (2000), Causation, Prediction, and Search, 2nd
       edition, MIT Press.
    .. [2] D. Colombo and M. H. Maathuis (2014), "Order-independent constraint-based causal
       structure learning", J. Mach. Learn. Res. 15.
    .. [3] C. Meek (1995), "Causal inference and causal explanation with background knowledge",
       Proc. 11th Conference on Uncertainty in Artificial Intelligence, 403-410.

    Examples
    --------
    >>> import mwmc
    >>> proteins = mwmc.datasets.sachs().select("raf", "mek", "erk", "akt")
    >>> mwmc.discover(proteins, rng=0).edges.select("source", "target").rows()
    [('akt', 'erk'), ('mek', 'raf')]
    """
    alpha = real_number("alpha", alpha, 0, 1)
    max_depth = None if max_depth is None else whole_number("max_depth", max_depth, 0)
    check_reading(nan_policy, backend)
    if not isinstance(test_options, Mapping | None):
        raise TypeError(f"test_options must be a dict, not {test_options!r}")
    options, table = dict(test_options or {}), named_columns(data)
    read = read_nodes(table)
    if test is independence_test or test is wit:
        test = "wit" if test is wit else "independence_test"
    if callable(test):
        refuse_with_function(n_resamples=n_resamples, rng=rng, backend=backend, workers=workers)
        plan = _with_function(test, options, table, read, nan_policy)
    else:
        check_test_options(one_of("test", test, get_args(TestName)), options, max_depth)
        sample = complete_nodes(read, nan_policy, backend)
        plan = _with_named_test(
            test, options, sample, resamples_for(n_resamples, alpha), seed_from(rng)
        )
    names = [column.name for column in plan.columns]
    knowledge = read_knowledge(names, required, forbidden, tiers)

    if progress is None and math.comb(len(names), 2) * max(plan.n, 500) <= LONG_RUN:
        progress = False
    with running(plan.columns[0].values, plan.n, workers, progress) as execution:
        search = Search(plan.test(execution.portion(0)), alpha, plan.stand_ins, execution.advance)
        skeleton = find_skeleton(search, knowledge, max_depth)
        triples = find_colliders(search, skeleton, max_depth)
    pattern = orient(skeleton, triples, knowledge)
    conflicts = [(sorted((names[x], names[y])), names[m]) for x, m, y in pattern.conflicts]
    return CausalGraph(
        nodes=tuple(column.name for column in read),
        conflicts=tuple(sorted((x, middle, y) for (x, y), middle in conflicts)),
        copies=named_copies(names, plan.stand_ins),
        n=plan.n,
        n_dropped=read[0].values.shape[0] - plan.n,
        n_tests=skeleton.n_tests + triples.n_tests,
        depth=skeleton.depth,
        test=test if isinstance(test, str) else getattr(test, "__name__", type(test).__name__),
        test_options=options,
        alpha=alpha,
        max_depth=max_depth,
        n_resamples=plan.n_resamples,
        seed=plan.seed,
        backend=None if callable(test) else backend_of(plan.columns[0].values),
        _edges=named_edges(names, skeleton, pattern),
        _separations=named_separations(names, skeleton),
    )


@dataclass(frozen=True)
class _Plan:
    """The columns as the search numbers them, and how to test them."""

    columns: Sequence[Column]
    stand_ins: Sequence[int]
    test: Callable[[Execution], Test]
    n_resamples: int | None = None
    seed: int | None = None

    @property
    def n(self) -> int:
        return int(self.columns[0].values.shape[0])


def _with_named_test(
    test: TestName, options: Mapping[str, object], sample: Sample, n_resamples: int, seed: int
) -> _Plan:
    columns, stand_ins = numbered_nodes(*sample.variables.values())
    if test == "wit":
        for column in columns:
            single_column(Sample({"x": (column,)}, sample.n, 0), "x", "wit")
    bound = partial(wavelet_test, options=options) if test == "wit" else default_test
    return _Plan(columns, stand_ins, partial(bound, columns, n_resamples, seed), n_resamples, seed)


def _with_function(
    test: TestFunction,
    options: Mapping[str, object],
    table: Mapping[str, object],
    read: list[Column],
    nan_policy: NanPolicy,
) -> _Plan:
    if nan_policy == "raise":
        complete_nodes(read, nan_policy, None)
    columns = sorted(read, key=lambda column: column.name)
    ready = users_test(partial(test, **options), [column.name for column in columns], table)
    return _Plan(columns, range(len(columns)), lambda _: ready)
