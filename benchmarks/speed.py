"""Speed and memory of `wit` and `independence_test` beside their peers, with 999 resamples.

Run `python -m benchmarks.speed [wit default kinds wide files huge gpu]`; it prints Markdown. `huge`
needs 8 GB of memory and `gpu` needs CuPy, so they run only when named.
"""

import io
import signal
import sys
import time
import warnings
from functools import partial

import numpy as np
from scipy.stats import chatterjeexi, spearmanr

import mwmc
from mwmc._core.bases.wavelets import splines, wavelet_system

from .timing import duration, header, peak_megabytes, row, seconds

RESAMPLES = 999


def sample(n):
    x, noise = np.random.default_rng(n).normal(size=(2, n))
    return x, 0.1 * x**2 + noise


def loop_seconds(x, y):
    """Features built once, then one gather and one product a permutation; scaled up if slow."""
    rng, weights = np.random.default_rng(0), wavelet_system("linear", 2).weights

    def features(values):
        wavelets = weights @ splines(2 * (values - values.min()) / np.ptp(values) - 1, "linear", 2)
        return ((wavelets.T - wavelets.mean(axis=1)) / wavelets.std(axis=1)).copy()

    f, g = features(x), features(y)
    once = seconds(lambda: np.abs(f.take(rng.permutation(len(x)), axis=0).T @ g).max())
    return seconds(lambda: (features(x), features(y)), 0.1) + (RESAMPLES + 1) * once


def versus(peer, ours):
    ratio = peer / ours
    return (
        f"{duration(peer)} ({ratio:,.0f}x)" if ratio >= 100 else f"{duration(peer)} ({ratio:.1f}x)"
    )


def wit():
    header("n", "`wit`", "peak MB", "NumPy loop", "target", "`spearmanr`")
    targets = {1000: "10x", 10**4: "100x", 10**6: "400x; 3x `spearmanr`"}
    for n in (997, 1009, 10**4, 10_007, 10**6, 1_000_003):
        x, y = sample(n)
        call = partial(mwmc.wit, x, y)
        ours, target = seconds(call), targets[10 ** round(np.log10(n))]
        peers = versus(loop_seconds(x, y), ours), versus(seconds(partial(spearmanr, x, y)), ours)
        row(f"{n:,}", duration(ours), f"{peak_megabytes(call):.1f}", peers[0], target, peers[1])


def default():
    from dcor.independence import distance_covariance_test
    from hyppo.independence import Dcorr

    warnings.filterwarnings("ignore", "The number of replications is low")
    ranked = {"`chatterjeexi`": chatterjeexi, "`spearmanr`": spearmanr}
    header("n", "`independence_test`", "peak MB", "dcor", "hyppo `Dcorr`", *ranked)
    for n in (100, 997, 1009, 10**5, 10**6, 10**7):
        x, y = sample(n)
        call = partial(mwmc.independence_test, x, y)
        ours = seconds(call, 1)
        resampling = [
            partial(distance_covariance_test, x, y, num_resamples=RESAMPLES),
            partial(Dcorr().test, x, y, reps=RESAMPLES, auto=False),
        ]
        if n == 100:
            resampling[1]()  # Numba compiles
        peers = [versus(seconds(peer, 2), ours) if n <= 1009 else "" for peer in resampling]
        peers += [versus(seconds(partial(peer, x, y), 1), ours) for peer in ranked.values()]
        row(f"{n:,}", duration(ours), f"{peak_megabytes(call):.0f}", *peers)


def kinds():
    import polars as pl

    def cases(n):
        (x, y), rng = sample(n), np.random.default_rng(0)
        groups, wide = rng.integers(8, size=n), rng.normal(size=(2, n, 5))
        frame = pl.DataFrame({"x": x, "y": y, "g": groups.astype(str)})
        frame = frame.with_columns(pl.col("g").cast(pl.Categorical))
        test = partial(partial, mwmc.independence_test)
        return {
            "arrays": test(x, y),
            "Polars frame": test("x", "y", data=frame),
            "pandas frame": test("x", "y", data=frame.to_pandas()),
            "tied": test(x.round(1), y.round()),
            "5% missing": test(np.where(rng.random(n) < 0.05, np.nan, x), y),
            "8 categories": test("g", "y", data=frame),
            "5 columns a side": test(*wide),
            "8 strata": test(x, y, strata=groups),
            "pairs as strata": test(x, y, strata=np.arange(n) // 2),
            "series, 21 lags": test(x, y, serial=True),
        }

    sizes = (1000, 20_000, 200_000)
    header("`independence_test`", *(f"n = {n:,}" for n in sizes))
    tables = [cases(n) for n in sizes]
    plain = [seconds(table["arrays"], 0.2) for table in tables]
    for name in tables[0]:
        times = (seconds(table[name], 0.2) for table in tables)
        row(name, *map(versus, times, plain))


def wide():
    from dcor.independence import distance_covariance_test

    rng = np.random.default_rng(0)
    header("columns, n = 1,000", "`independence_test`", "peak MB", "dcor (target: 3x)")
    for widths in ((10, 10), (30, 30), (128, 128), (170, 170), (300, 300), (500, 500), (1000, 1)):
        x, y = (rng.normal(size=(1000, width)) for width in widths)
        call = partial(mwmc.independence_test, x, y)
        ours = seconds(call, 1)
        peer = seconds(partial(distance_covariance_test, x, y, num_resamples=RESAMPLES))
        label = " by ".join(map(str, widths))
        row(label, duration(ours), f"{peak_megabytes(call):.0f}", versus(peer, ours))
    labels = np.char.add("c", rng.integers(500, size=(2, 5000)).astype(str))
    call = partial(mwmc.independence_test, *labels)
    label = "500 categories a side, n = 5,000 (target: 2 s)"
    row(label, duration(seconds(call)), f"{peak_megabytes(call):.0f}", "")


def files():
    import polars as pl

    rng = np.random.default_rng(0)
    cells = {
        "labels": rng.choice(["agree", "neutral", "disagree", "NA"], (100, 1000)),
        "names": np.char.add("name", rng.integers(1000, size=(100, 1000)).astype(str)),
        "numbers": rng.normal(size=(100, 1000)).round(4),
    }
    header("1,000 columns of 100 rows", "Polars", "`read_table` (target: within 5x)")
    for name, values in cells.items():
        content = pl.DataFrame(values).write_csv().encode()
        peer, ours = (
            seconds(lambda read=read, content=content: read(io.BytesIO(content)))
            for read in (pl.read_csv, mwmc.read_table)
        )
        row(name, duration(peer), versus(ours, peer))


def delay_of_ctrl_c(call, after):
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, after)
    start = time.perf_counter()
    try:
        call()
    except KeyboardInterrupt:
        return time.perf_counter() - start - after
    raise RuntimeError("the call ended before it was interrupted")


def huge():
    header("call", "input MB", "time", "peak MB", "Ctrl-C acts in")
    for label, n, options in (
        ("`wit`, a million resamples, n = 1,000", 1000, {"n_resamples": 10**6}),
        ("`wit`, n = 1e7", 10**7, {}),
        ("`wit`, n = 1e8", 10**8, {}),
        ("`wit` by rank, n = 1e8", 10**8, {"scaling": "rank"}),
    ):
        call, start = partial(mwmc.wit, *sample(n), **options), time.perf_counter()
        peak = peak_megabytes(call)
        elapsed = time.perf_counter() - start
        delay = delay_of_ctrl_c(call, elapsed / 5)
        row(label, f"{round(16e-6 * n, 2):,g}", duration(elapsed), f"{peak:,.0f}", duration(delay))


def gpu():
    import cupy

    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    header("test", "n", "GPU, data on the device", "CPU (target: 20x at 1e7, and for the screen)")
    for test in (mwmc.wit, mwmc.independence_test):
        for n in (10**6, 10**7):
            on_host = sample(n)
            on_device = partial(test, *map(cupy.asarray, on_host))
            on_device()  # CuPy compiles its kernels
            ours = seconds(on_device)
            row(
                test.__name__,
                f"{n:,}",
                duration(ours),
                versus(seconds(partial(test, *on_host)), ours),
            )
    table = np.random.default_rng(0).normal(size=(1000, 10_000))
    on_device = partial(mwmc.screen, cupy.asarray(table), top=100)
    on_device()
    ours, peer = seconds(on_device), seconds(partial(mwmc.screen, table, top=100))
    row("screen", "1,000 by 10,000", duration(ours), versus(peer, ours))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (wit, default, kinds, wide, files, huge, gpu)}
    for name in sys.argv[1:] or ["wit", "default", "kinds", "wide", "files"]:
        parts[name]()
