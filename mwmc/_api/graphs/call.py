"""Causal discovery."""

import math
from collections.abc import Mapping
from functools import partial
from typing import get_args

from ..._inputs.backends import Backend, backend_of
from ..._inputs.devices import on_their_device
from ..._inputs.options import Seed, one_of, real_number, seed_from, whole_number
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, check_reading
from ..._inputs.tables import named_columns
from ..._inputs.variables import HasArray, Table, Variable
from ..deferred import Deferred
from ..independence.call import independence_test
from ..tables import TableTest, split_roles
from ..wit.call import wit
from .knowledge import Arrows, Tiers, read_knowledge
from .naming import edge_effects, named_conflicts, named_copies, named_edges, named_separations
from .nodes import check_design, complete_nodes, copied, numbered_nodes, read_nodes
from .options import (
    Method,
    TestFunction,
    TestName,
    check_test_options,
    checked_method,
    refuse_with_function,
    refuse_without_default,
    resamples_for,
)
from .result import CausalGraph
from .searches import Plan
from .tests import users_test

# Pairs times rows that take about five seconds.
LONG_RUN = 200_000
MOST_SUBSAMPLES = 10_000


@on_their_device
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
    method: Method | None = None,
    n_subsamples: int = 0,
    strata: Variable | None = None,
    cluster: Variable | None = None,
) -> CausalGraph:
    """Find which columns are directly related and, where the data can tell, which way.

    The default method finds the causal order with the best penalised likelihood [1]_, under
    nonlinear regressions [2]_. It keeps an edge if `independence_test` finds its ends dependent
    given the later one's other parents, and draws an arrow if the opposite one fits clearly worse.
    The other method is the PC algorithm in its order-independent form [3]_. Both assume no feedback
    and no hidden common cause.

    Parameters
    ----------
    data
        A table, a dict of columns or a matrix, whose columns are then named "0", "1" and so on.
        Every column is a node, but for those of `strata` and `cluster`.
    alpha
        An edge is removed once a test of its ends has a p-value above this.
    max_depth
        For the PC algorithm: the most variables to condition on. By default, any number.
    test
        "independence_test" or, for the PC algorithm, "wit" or a function that is called as they
        are: `test(x, y, given=given, data=data)`, with two names, a list of names or None, and the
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
        Permutations for each permutation test: by default 999, or more for "wit" at a small alpha.
    nan_policy
        "omit" drops and counts the rows with a missing value in any column; "raise" refuses them.
    rng, backend, workers
        As in `wit`. Each p-value is the test's own `tail_pvalue` with `rng=graph.seed`.
    progress
        Show a progress bar. By default, on runs of over a few seconds in a terminal or notebook.
    method
        "order" or "pc". By default "order", unless `max_depth` or another `test` is passed.
    n_subsamples
        Repeat the search on so many random halves of the rows, or of the clusters, and give each
        edge its `stability`.
    strata, cluster
        As in `independence_test`, for every test.

    References
    ----------
    .. [1] B. Andrews, J. Ramsey, R. Sanchez-Romero, J. Camchong and E. Kummerfeld (2023), "Fast
       scalable and accurate discovery of DAGs using the best order score search and grow-shrink
       trees", NeurIPS 36.
    .. [2] P. Bühlmann, J. Peters and J. Ernest (2014), "CAM: causal additive models,
       high-dimensional order search and penalized regression", Ann. Statist. 42(6).
    .. [3] D. Colombo and M. H. Maathuis (2014), "Order-independent constraint-based causal
       structure learning", J. Mach. Learn. Res. 15.

    Examples
    --------
    >>> import mwmc
    >>> light = mwmc.datasets.light_tunnel().select("red", "green", "ir_1", "l_31").head(500)
    >>> mwmc.discover(light, rng=0).edges.select("source", "target", "directed").rows()
    [('green', 'ir_1', True), ('red', 'ir_1', True)]
    """
    alpha = real_number("alpha", alpha, 0, 1)
    max_depth = None if max_depth is None else whole_number("max_depth", max_depth, 0)
    n_subsamples = whole_number("n_subsamples", n_subsamples, 0, MOST_SUBSAMPLES)
    check_reading(nan_policy, backend)
    if not isinstance(test_options, Mapping | None):
        raise TypeError(f"test_options must be a dict, not {test_options!r}")
    if test is independence_test or test is wit:
        test = "wit" if test is wit else "independence_test"
    options, method = dict(test_options or {}), checked_method(method, test, max_depth)
    sources, design = split_roles(named_columns(data), {"strata": strata, "cluster": cluster})
    refuse_without_default(test, **{str(role): True for role in design})
    read, table = read_nodes(sources), None
    if callable(test):
        refuse_with_function(n_resamples=n_resamples, rng=rng, backend=backend, workers=workers)
        refuse_without_default(test, n_subsamples=n_subsamples)
        if nan_policy == "raise":
            complete_nodes(read, {}, nan_policy, None)
        columns, stand_ins = sorted(read, key=lambda c: c.name), list(range(len(read)))
    else:
        check_test_options(one_of("test", test, get_args(TestName)), options, max_depth)
        sample = copied(complete_nodes(read, design, nan_policy, backend))
        check_design(sample, "data")
        columns, stand_ins = numbered_nodes(sample.variables["data"])
        resamples = resamples_for(n_resamples, alpha, test)
        table = TableTest.of(columns, sample, resamples, seed_from(rng))
    names, n = [column.name for column in columns], int(columns[0].values.shape[0])
    knowledge, named_tiers = read_knowledge(names, required, forbidden, tiers)
    plan = Plan(method, alpha, max_depth, knowledge, options if test == "wit" else None)

    work = math.comb(len(names), 2) * max(n, 500) * (1 + n_subsamples)
    progress = False if progress is None and work <= LONG_RUN else progress
    with running(columns[0].values, n, workers, progress) as execution:
        first, counts = execution.portion(1 / (1 + n_subsamples)), None
        if callable(test):
            found = plan.by_pc(
                users_test(partial(test, **options), names, sources), stand_ins, first
            )
        elif table:
            found = plan.run(table, stand_ins, first)
            rest = execution.portion(n_subsamples / (1 + n_subsamples))
            counts = plan.stabilities(table, stand_ins, n_subsamples, rest)
    edges = named_edges(names, found, counts, n_subsamples)
    return CausalGraph(
        nodes=tuple(column.name for column in read),
        conflicts=named_conflicts(names, found.pattern),
        copies=named_copies(names, stand_ins),
        tiers=named_tiers,
        n=n,
        n_dropped=read[0].values.shape[0] - n,
        n_tests=found.n_tests,
        depth=found.skeleton.depth,
        method=method,
        test=test if isinstance(test, str) else getattr(test, "__name__", type(test).__name__),
        test_options=options,
        alpha=alpha,
        max_depth=max_depth,
        n_resamples=table.n_resamples if table else None,
        n_subsamples=n_subsamples,
        strata=tuple(column.name for column in design.get("strata", ())),
        cluster=tuple(column.name for column in design.get("cluster", ())),
        seed=table.seed if table else None,
        backend=backend_of(columns[0].values) if table else None,
        _edges=edges,
        _effects=Deferred(
            partial(edge_effects, edges, names, found.skeleton, table), columns[0].values
        ),
        _separations=Deferred(
            lambda: named_separations(names, found.separations()), columns[0].values
        ),
    )
