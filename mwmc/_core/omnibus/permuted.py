"""The omnibus test by permutation: free, or within strata."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, FloatArray, Floats, Indices, namespace, on_host
from ..bases.feature_maps import centred_within, in_single_precision, selected, sums_of_products
from ..combination import harmonic_mean_statistic
from ..components import OF_VALUES, Component, Transform, trend_factor, weighted_components
from ..execution import Execution
from ..nulls.permutation.designs import Design, free_design, stratified_design
from ..nulls.permutation.engine import Problem, resample
from ..nulls.permutation.lengths import Workload
from ..nulls.permutation.orientation import swapped
from ..nulls.permutation.ranking import inverse_pvalues
from .contrasts import Contrasts, FeatureMap, statistic
from .maximum import WaveletPairs, wavelet_pairs
from .tail import QuadraticForm, log_tail
from .tiled import Side, tiled_statistics
from .variables import (
    Binned,
    coordinates,
    feature_map,
    in_canonical_order,
    ranked_within,
    seldom_tied,
    side_by_side,
    with_stratum_trends,
)

# The tail p-value looks at the trend, and at this many of the other components.
TAIL_COMPONENTS = 2
# It needs the eigenvalues of their functions, and so passes over sums of more than this many.
MOST_TAIL_FUNCTIONS = 2048
# Long or wide samples without many ties are permuted in float32.
FEWEST_ROWS_IN_FLOAT32 = 2**17


@dataclass(frozen=True)
class Exchange:
    """Which rows are exchangeable: all, or those in one of `strata`."""

    strata: Indices | None = None

    def design(
        self, like: Array, workload: Workload, draws: int, rng: np.random.Generator
    ) -> Design:
        if self.strata is not None:
            return stratified_design(like, draws, workload, rng, strata=self.strata)
        return free_design(like, draws, workload, rng)


@dataclass(frozen=True)
class Outcome:
    """What the omnibus test found.

    Attributes
    ----------
    statistics
        The combined statistic of the sample, and then those of its permutations.
    wavelet_pairs
        Where the dependence is.
    log_tail
        Computes the log of a p-value by formula: see `tail`.
    """

    statistics: Floats
    wavelet_pairs: WaveletPairs
    log_tail: Callable[[], float]


@dataclass(frozen=True)
class ComponentStatistic:
    """An entry of the table of components, with its weight and its contrasts on this sample."""

    component: Component
    weight: float
    x: Contrasts
    y: Contrasts

    @property
    def ranges(self) -> tuple[range, range]:
        return self.x.features, self.y.features


def permutation_test(
    x: Sequence[Binned],
    y: Sequence[Binned],
    exchange: Exchange,
    n_resamples: int,
    rng: np.random.Generator,
    execution: Execution,
) -> Outcome:
    """Each component's p-value is its rank, and their weighted harmonic mean is ranked in turn."""
    n, strata = x[0].bins.codes.shape[0], exchange.strata
    x, y = in_canonical_order(x), in_canonical_order(y)
    swap = swapped(coordinates(x), coordinates(y), n, rng)
    x, y = (y, x) if swap else (x, y)
    freedom = n - (1 if strata is None else int(strata.max()) + 1)
    # A GPU's chunks follow its free memory, which in float32 could change a result.
    untied = strata is None and on_host(x[0].bins.codes) and seldom_tied([*x, *y])
    long = untied and n >= FEWEST_ROWS_IN_FLOAT32
    maps = _feature_maps(x, y, strata, rng, execution.portion(0), long)
    problem, components = _problem(maps, freedom)
    features = problem.x, problem.y
    if strata is not None:
        problem = replace(problem, y=centred_within(problem.y, strata, execution))
    workload = problem.workload.in_tiles_if_smaller(n * (problem.x.size + problem.y.size))
    design = exchange.design(problem.x.anchor, workload, n_resamples + 1, rng)

    observed: dict[tuple[range, range], Floats] = {}
    if workload.tiled:
        of_x = Side.of(problem.x, [each.x for each in components], untied)
        of_y = Side.of(problem.y, [each.y for each in components], untied)
        statistics = tiled_statistics(of_x, of_y, freedom, design, execution)
    else:
        if long:
            problem = replace(
                problem, x=in_single_precision(problem.x), y=in_single_precision(problem.y)
            )
        run = resample(problem, design, execution)
        statistics = run.statistics
        observed = dict(zip(dict.fromkeys(c.ranges for c in components), run.tables, strict=True))
    weights = np.array([c.weight for c in components])
    heavy = np.array([c.component.x in OF_VALUES for c in components])
    inverse = inverse_pvalues(statistics, heavy)

    def table(of_x: Contrasts, of_y: Contrasts, execution: Execution) -> Floats:
        """The sample's sums of products."""
        if (ranges := (of_x.features, of_y.features)) in observed:
            return observed[ranges]
        f, g = selected(problem.x, ranges[0]), selected(problem.y, ranges[1])
        return sums_of_products(f, g, execution)

    local = next(i for i, each in enumerate(components) if each.component.x is Transform.WAVELETS)
    untested = [each.untested_wavelets for each in maps[0]]
    wavelets = untested[0] or components[local].x, untested[1] or components[local].y
    maxima = None if any(untested) else statistics[local]
    pairs = wavelet_pairs(table(*wavelets, execution), maxima, wavelets, (x, y), freedom)
    promise = np.lexsort([statistics[:, 0], weights * inverse[:, 0]])[::-1]

    def tail() -> float:
        chosen = _tail_components(components, promise)
        sizes, total = (features[0].size, features[1].size), sum(c.weight for c in components)
        own = [table(c.x, c.y, Execution()) for c in chosen]
        forms = [
            QuadraticForm.best_of(sums, (c.x, c.y), sizes, c.weight / total, freedom)
            for c, sums in zip(chosen, own, strict=True)
        ]
        return log_tail(forms, *features, strata, freedom)

    return Outcome(
        harmonic_mean_statistic(inverse, weights),
        pairs.transposed() if swap else pairs,
        tail,
    )


def _tail_components(
    components: Sequence[ComponentStatistic], promise: Indices
) -> list[ComponentStatistic]:
    """The trend, and the first few others in the order of their `promise`.

    Half of the trend's weight goes to its best single pair of features, whose large-deviation
    statistic can exceed n, as z² cannot. In a few dozen rows, that is what reaches small p-values.
    """
    at = next(i for i, each in enumerate(components) if each.component.x is Transform.TREND)
    trend = replace(components[at], weight=components[at].weight / 2)
    single = replace(trend, x=Contrasts(trend.x.features), y=Contrasts(trend.y.features))

    def small(each: Contrasts) -> bool:
        return each.sets is None or len(each.features) <= MOST_TAIL_FUNCTIONS

    others = [c for i in promise[promise != at] if small((c := components[i]).x) and small(c.y)]
    return [trend, single, *others[:TAIL_COMPONENTS]]


def _feature_maps(
    x: Sequence[Binned],
    y: Sequence[Binned],
    strata: Indices | None,
    rng: np.random.Generator,
    execution: Execution,
    single: bool = False,
) -> list[tuple[FeatureMap, FeatureMap]]:
    """Those of x and y as they are and, with strata, of their ranks within each stratum too."""

    def both(x: Sequence[Binned], y: Sequence[Binned]) -> tuple[FeatureMap, FeatureMap]:
        of_x = feature_map(x, y, strata, rng, execution, single)
        return of_x, feature_map(y, x, strata, rng, execution, single)

    if strata is None:
        return [both(x, y)]
    of_x, of_y = both(*([ranked_within(column, strata) for column in v] for v in (x, y)))
    return [both(x, y), (with_stratum_trends(of_x, strata), of_y)]


def _problem(
    maps: Sequence[tuple[FeatureMap, FeatureMap]], freedom: int
) -> tuple[Problem, list[ComponentStatistic]]:
    """Every component whose transforms the variables have, for each pair of feature maps."""
    of_x, of_y = side_by_side([x for x, _ in maps]), side_by_side([y for _, y in maps])
    of_trend = trend_factor("omnibus", of_x[0].features.n)
    components = [
        ComponentStatistic(
            entry,
            weight * of_trend if entry.x is entry.y is Transform.TREND else weight,
            x.contrasts[entry.x],
            y.contrasts[entry.y],
        )
        for x, y in zip(of_x, of_y, strict=True)
        for entry, weight in weighted_components("omnibus")
        if entry.x in x.contrasts and entry.y in y.contrasts
    ]
    ranges = list(dict.fromkeys(each.ranges for each in components))

    def statistics(tables: list[FloatArray]) -> FloatArray:
        values = [statistic(tables[ranges.index(c.ranges)], c.x, c.y, freedom) for c in components]
        return namespace(values[0]).stack(values)

    subtables = [_subtable(each) for each in ranges]
    problem = Problem(of_x[0].features, of_y[0].features, subtables, statistics, len(components))
    return problem, components


def _subtable(ranges: tuple[range, range]) -> tuple[slice, slice]:
    return slice(ranges[0].start, ranges[0].stop), slice(ranges[1].start, ranges[1].stop)
