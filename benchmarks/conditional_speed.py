"""Time and memory with three confounders: python -m benchmarks.conditional_speed."""

import time
import tracemalloc

import numpy as np

from benchmarks.conditional_methods import METHODS
from benchmarks.conditional_scenarios import STANDARD
from mwmc._core import conditional

# Rows, peers and samples. The time of ours depends on how much there is to fit.
SIZES = [(1000, ("kci", "rcit"), 7), (100_000, ("rcit",), 5)]
CONFOUNDING = ("linear", "additive", "two_index")


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def median_time(method, samples):
    METHODS[method](samples[0])
    return np.median([timed(METHODS[method], sample)[0] for sample in samples])


def steps(sample):
    """The seconds taken by prepare, one fit and compare."""
    preparing, z = timed(conditional.prepare, *sample.columns("z"))
    (_, x), (fitting, y) = (timed(conditional.fit, *sample.columns(name), z) for name in "xy")
    return preparing, fitting, timed(conditional.compare, x, y, z)[0]


def main():
    rng = np.random.default_rng(0)
    for n, peers, count in SIZES:
        for name in CONFOUNDING:
            samples = [STANDARD[name](n, 3, rng) for _ in range(count)]
            own = median_time("mwmc", samples)
            line = f"n = {n}, {name}: {1e3 * own:.1f} ms"
            for peer in peers:
                theirs = median_time(peer, samples)
                line += f"; {peer} {1e3 * theirs:.0f} ms ({theirs / own:.2f}x)"
            print(line, "; prepare, fit, compare", np.round(steps(samples[0]), 4), flush=True)
    for name in ("linear", "two_index"):
        sample = STANDARD[name](1_000_000, 3, rng)
        tracemalloc.start()
        seconds = timed(METHODS["mwmc"], sample)[0]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"n = 1000000, {name}: {seconds:.1f} s, peak {peak / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
