"""Time and memory with three confounders: python -m benchmarks.conditional.speed."""

import time

import numpy as np

from benchmarks.conditional.methods import METHODS
from benchmarks.conditional.scenarios import STANDARD
from benchmarks.timing import peak_megabytes

# Rows, peers and samples. The time of ours depends on how much there is to fit.
SIZES = [(1000, ("kci", "rcit"), 7), (100_000, ("rcit",), 3)]
CONFOUNDING = ("linear", "additive", "two_index")


def seconds(method, sample):
    start = time.perf_counter()
    METHODS[method](sample)
    return time.perf_counter() - start


def median_time(method, samples):
    seconds(method, samples[0])
    return np.median([seconds(method, sample) for sample in samples])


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
            print(line, flush=True)
    narrow, wide = (median_time("mwmc", [STANDARD["linear"](2000, d, rng)]) for d in (50, 200))
    print(
        f"n = 2000: {narrow:.2f} s with 50 confounders, and {wide:.2f} s with 200 "
        f"({wide / narrow:.1f}x; target: at most 16x)"
    )
    sample = STANDARD["additive"](1_000_000, 3, rng)
    peak = peak_megabytes(sample.result)
    print(f"n = 1000000, additive: {seconds('mwmc', sample):.1f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    main()
