"""Time and peak memory of the pair estimators: python -m benchmarks.rv_speed."""

import multiprocessing
import resource
import time
import timeit

import numpy as np
from scipy.spatial.distance import pdist

import mwmc

# (function, rows, confounders), each size with one ten times smaller.
CASES = [
    (function, n // step, d)
    for function in (mwmc.conditional_rv, mwmc.conditional_rv_test)
    for n, d in [(1_000_000, 3), (20_000, 100)]
    for step in (10, 1)
]


def sample(n, d):
    rng = np.random.default_rng(0)
    z = rng.standard_normal((n, d))
    return *(z.sum(axis=1) / np.sqrt(d) + rng.standard_normal((2, n))), z


def by_sorting(x, y, z):
    """Eq. 10 and 11 as the poster states them."""
    n = len(z)
    nearest = np.argsort(pdist(z / z.std(axis=0), "sqeuclidean"))[: 2 * n]
    starts = np.concatenate([[0], np.cumsum(np.arange(n - 1, 0, -1))])
    i = np.searchsorted(starts, nearest, side="right") - 1
    j = nearest - starts[i] + i + 1
    u, v = x[i] - x[j], y[i] - y[j]
    return (u @ v) ** 2 / ((u @ u) * (v @ v))


def beside_sorting():
    x, y, z = sample(5000, 3)
    np.testing.assert_allclose(mwmc.conditional_rv(x, y, given=z), by_sorting(x, y, z), rtol=1e-9)
    ours = min(timeit.repeat(lambda: mwmc.conditional_rv(x, y, given=z), number=1, repeat=20))
    print("| 5,000 rows, 3 confounders | ms | ratio |\n|---|---|---|")
    print(f"| `conditional_rv` | {1e3 * ours:.1f} | 1 |")
    rivals = {
        "sorting all pairs (Eq. 10)": lambda: by_sorting(x, y, z),
        "sorting the distances alone": lambda: pdist(z, "sqeuclidean").sort(),
    }
    for name, rival in rivals.items():
        seconds = min(timeit.repeat(rival, number=1, repeat=3))
        print(f"| {name} | {1e3 * seconds:.0f} | {seconds / ours:.0f} |")


def measured(function, n, d):
    """Seconds, and the whole process's peak in MB."""
    x, y, z = sample(n, d)
    function(x[:600], y[:600], given=z[:600, :1])  # imports
    start = time.perf_counter()
    function(x, y, given=z)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    print("| function | rows | confounders | seconds | peak MB |\n|---|---|---|---|---|")
    for function, n, d in CASES:
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            seconds, peak = fresh.apply(measured, (function, n, d))
        print(f"| `{function.__name__}` | {n:,} | {d} | {seconds:.2f} | {peak:.0f} |", flush=True)
    print()
    beside_sorting()


if __name__ == "__main__":
    main()
