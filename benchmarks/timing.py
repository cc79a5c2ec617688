"""Timing and peak memory, for benchmarks that print Markdown tables."""

import time
import tracemalloc


def seconds(call, budget=0.5):
    """The median of the calls that fit in `budget` seconds; a first call counts only if alone."""
    times = []
    while sum(times) < budget:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    times = sorted(times[1:] or times)
    return times[len(times) // 2]


def peak_megabytes(call):
    """What NumPy and Python allocate during the call, on top of its input."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(value):
    return f"{value * 1e3:.3g} ms" if value < 1 else f"{value:.3g} s"


def header(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
