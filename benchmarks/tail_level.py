"""How often `tail_pvalue` is at most 1e-4, 1e-5 and 1e-6 under independence.

python -m benchmarks.tail_level [MILLIONS [SCENARIO ...]]

Each scenario has a fixed x and y, and y is shuffled millions of times. The formula is too slow for
all of them. So every component statistic is computed for every shuffle, and a shuffle gets the
formula with the probability 1 / (its best rank in any statistic, among its batch), and is weighted
by the inverse. That estimate is unbiased (Horvitz and Thompson 1952). A test that is exact would
give 1 in each column.
"""

import sys

import numpy as np

import mwmc
from mwmc._core.bases.feature_maps import centred_within
from mwmc._core.execution import Execution
from mwmc._core.omnibus.permuted import _feature_maps, _problem
from mwmc._core.omnibus.variables import Binned

LEVELS = np.array([1e-4, 1e-5, 1e-6])
BATCH, CHUNK = 200_000, 500


def events(n, count):
    return 1.0 * (np.arange(n) < count)


def labels(codes):
    return np.array([f"c{code}" for code in codes])


def scenarios(rng):
    """x, y and the strata."""
    normal, sites = (lambda *shape: rng.normal(size=shape)), np.arange(60) // 20
    return {
        "normal, 15 rows": (normal(15), normal(15), None),
        "normal, 60 rows": (normal(60), normal(60), None),
        "lognormal": (np.exp(2 * normal(50)), np.exp(2 * normal(50)), None),
        "five-point scales": (*rng.binomial(4, 0.3, (2, 50)), None),
        "4 events in 100": (events(100, 4), events(100, 4), None),
        "binary, 24 rows": (events(24, 12), events(24, 12), None),
        "mostly zeros": (events(80, 8) * normal(80), events(80, 8) * normal(80), None),
        "sparse crosstab": (*map(labels, rng.geometric(0.25, (2, 60))), None),
        "groups, skewed": (labels(rng.geometric(0.3, 50)), np.exp(normal(50)), None),
        "vectors": (normal(40, 3), normal(40, 2), None),
        "pairs": (np.arange(50) % 2, normal(50), np.arange(50) // 2),
        "strata of unequal spread": (*(normal(2, 60) * 4.0**sites), sites),
        "events in one stratum": (events(60, 4) + (np.arange(60) >= 50), events(60, 5), sites),
    }


def binned(variable):
    if variable.dtype.kind == "U":
        return [Binned.of(np.unique(variable, return_inverse=True)[1], True)]
    return [Binned.of(column, False) for column in variable.reshape(len(variable), -1).T]


def statistics_of_shuffles(x, y, strata, rng):
    """A function from orders of y's rows to every component statistic of each."""
    n, execution = len(x), Execution()
    maps = _feature_maps(binned(x), binned(y), strata, rng, execution)
    problem, _ = _problem(maps, n - (1 if strata is None else strata.max() + 1))
    of_y = problem.y if strata is None else centred_within(problem.y, strata, execution)
    f, g = (features.at(np.arange(n)).astype(np.float32) for features in (problem.x, of_y))
    g = np.ascontiguousarray(g.T)

    def statistics(orders):
        table = (f @ g[orders.T].reshape(n, -1)).reshape(len(f), len(orders), -1)
        parts = [np.ascontiguousarray(table[a, :, b].swapaxes(1, 2)) for a, b in problem.subtables]
        return problem.statistics([part.astype(np.float64) for part in parts])

    return statistics


def rates(x, y, strata, batches, rng):
    statistics, found = statistics_of_shuffles(x, y, strata, rng), np.zeros(len(LEVELS))
    offsets = np.zeros(len(x)) if strata is None else strata  # strata are sorted
    for _ in range(batches):
        orders = np.argsort(offsets + rng.random((BATCH, len(x))), axis=1)
        values = np.hstack([statistics(part) for part in np.split(orders, BATCH // CHUNK)])
        ranks = np.full(BATCH, BATCH)
        for row in values:
            order = np.argsort(-row)
            ranks[order] = np.minimum(ranks[order], np.arange(1, BATCH + 1))
        for k in np.flatnonzero(rng.random(BATCH) * ranks < 1):
            result = mwmc.independence_test(x, y[orders[k]], strata=strata, rng=rng)
            found += ranks[k] * (result.tail_pvalue <= LEVELS)
    return found / (batches * BATCH)


def main(millions=10, *names):
    rng = np.random.default_rng(0)
    print(f"{'rate over level':26}" + "".join(f"{level:>8.0e}" for level in LEVELS))
    for name, data in scenarios(rng).items():
        if not names or name in names:
            ratios = rates(*data, round(float(millions) * 1e6 / BATCH), rng) / LEVELS
            print(f"{name:26}" + "".join(f"{ratio:8.2f}" for ratio in ratios), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
