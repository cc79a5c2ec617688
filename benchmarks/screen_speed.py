"""Time and peak memory beside dcor.rowwise: python -m benchmarks.screen_speed [CASE ...]."""

import multiprocessing
import resource
import sys
import time
import timeit
from functools import partial

import numpy as np

import mwmc


def table(rows, columns, tied=7, missing=0.0, shared=0.0):
    """Every `tied`-th column is rounded. With `shared`, all columns follow one factor."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, columns))
    values += shared * rng.normal(size=(rows, 1))
    values[:, ::tied] = np.round(values[:, ::tied])
    if missing:
        values[rng.random(values.shape) < missing] = np.nan
    return values


CASES = {
    "square": (partial(table, 1000, 1000), {}),
    "two-workers": (partial(table, 1000, 1000), {"workers": 2}),
    "significant": (partial(table, 1000, 1000), {"max_qvalue": 0.05}),
    "tied": (partial(table, 1000, 1000, tied=1), {}),
    "dependent": (partial(table, 1000, 1000, shared=1), {}),
    "missing": (partial(table, 1000, 1000, missing=0.05), {}),
    "missing-significant": (partial(table, 1000, 1000, missing=0.05), {"max_qvalue": 0.05}),
    "tall": (partial(table, 100_000, 50), {}),
    "taller": (partial(table, 1_000_000, 50), {}),
    "target": (partial(table, 1000, 10_000), {"target": 1}),
    "given": (partial(table, 1000, 49), {"given": 1}),
    "wide": (partial(table, 1000, 10_000), {"top": 1000}),
}


def ours(case):
    """Rows, columns, pairs, seconds, and the whole process's peak in MB."""
    make, options = CASES[case]
    values = make()
    mwmc.screen(values[:100, :4], **options)  # imports
    run = partial(mwmc.screen, values, progress=False, **options)
    start = time.perf_counter()
    pvalues = run()["pvalue"]
    seconds = time.perf_counter() - start
    if case == "wide":  # 50 million independent pairs also show the far tail
        counts = np.searchsorted(pvalues, [1e-5, 1e-6, 1e-7])
        print(f"p-values under 1e-5, 1e-6 and 1e-7: {counts}", file=sys.stderr)
    del pvalues
    if seconds < 4:
        seconds = min(seconds, *timeit.repeat(run, number=1, repeat=2))
    others = values.shape[1] - ("given" in options)
    pairs = others - 1 if "target" in options else others * (others - 1) // 2
    return *values.shape, pairs, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def peer(rows):
    """Seconds a pair on complete columns: by default, and in the fastest mode."""
    import dcor

    pairs = max(2, 300_000 // rows)
    x, y = np.ascontiguousarray(table(rows, 2 * pairs).T).reshape(2, pairs, rows)
    modes = [
        {},
        {"rowwise_mode": dcor.RowwiseMode.NAIVE},
        {"compile_mode": dcor.CompileMode.COMPILE_PARALLEL},
    ]
    seconds = [
        min(
            timeit.repeat(
                partial(dcor.rowwise, dcor.distance_correlation, x, y, **mode), number=1, repeat=2
            )
        )
        / pairs
        for mode in modes
    ]
    return seconds[0], min(seconds)


def main():
    print("| case | rows | columns | s | µs a pair | peak MB | dcor's µs | ratio | to its best |")
    print("|---" * 9 + "|")
    peers = {}
    # A process for each, so that the peak is its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for case in sys.argv[1:] or CASES:
            rows, columns, pairs, seconds, peak = pool.apply(ours, [case])
            if rows not in peers:
                peers[rows] = pool.apply(peer, [rows])
            each, (usual, fastest) = seconds / pairs, peers[rows]
            print(
                f"| {case} | {rows:,} | {columns:,} | {seconds:.1f} | {1e6 * each:,.1f} "
                f"| {peak:,.0f} | {1e6 * usual:,.0f} | {usual / each:.3g} | {fastest / each:.3g} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
