"""Level and power on time series: python -m benchmarks.designs.series --help."""

import argparse
import time

import numpy as np
from scipy.signal import lfilter

import mwmc
from benchmarks.timing import duration, header, row

BURN_IN = 100


def ar(shocks, memory=0.9):
    return lfilter([1], [1, -memory], shocks)


def garch(shocks):
    variance, values = 1.0, []
    for shock in shocks:
        values.append(shock * variance**0.5)
        variance = 0.03 + 0.15 * values[-1] ** 2 + 0.82 * variance
    return np.array(values)


# Each makes one series from white noise e and the times t.
PLAIN = {
    "white noise": lambda e, t: e,
    "AR(0.9)": lambda e, t: ar(e),
    "AR(0.99)": lambda e, t: ar(e, 0.99),
    "random walk": lambda e, t: e.cumsum(),
    "walk with drift": lambda e, t: (e + 0.3).cumsum(),
    "twice integrated": lambda e, t: e.cumsum().cumsum(),
    "linear trend": lambda e, t: 7 * t / len(t) + e,
    "curved trend": lambda e, t: 5 * np.sin(9 * t / len(t)) + e,
    "exponential growth": lambda e, t: np.exp(4 * t / len(t) + 0.1 * ar(e, 0.5)),
    "level shift": lambda e, t: 4 * (t > 0.6 * len(t)) + e,
    "smooth season": lambda e, t: 3 * np.sin(2 * np.pi * t / 12) + e,
    "season of 52.18": lambda e, t: 3 * np.sin(2 * np.pi * t / 52.18) + ar(e, 0.5),
    "December peak": lambda e, t: 2 * (t % 12 == 0) + ar(e, 0.5),
    "growing season": lambda e, t: (
        (1 + 3 * t / len(t)) * (5 + np.sin(np.pi * t / 6) + 2 * (t % 12 == 0) + e / 4)
    ),
    "seasonal spread": lambda e, t: e * np.exp(0.7 * np.sin(np.pi * t / 6)),
    "GARCH": lambda e, t: garch(e),
    "rare events": lambda e, t: 1.0 * (ar(e) > 3),
    "season with gaps": lambda e, t: np.where(
        np.roll(e, 50) > 1.6, np.nan, 3 * np.sin(np.pi * t / 6) + e
    ),
}
# What the shared driver z adds to the shocks of both AR(0.9) series.
DRIVERS = {
    "line": lambda z: np.roll(z, 1),
    "parabola": lambda z: np.roll(z, 1) ** 2,
    "wave": lambda z: 2 * np.sin(2 * z),
    "kink": lambda z: 2 * np.abs(np.roll(z, 2)),
    "step": lambda z: 2 * (np.roll(z, 1) > 0),
    "weak parabola": lambda z: 0.12 * np.roll(z, 1) ** 2,
    "product of lags": lambda z: z * np.roll(z, 1),
}
# What x, two steps earlier and in standard deviations, adds to y's shocks.
LINKS = {
    "linear": lambda x, e: 0.6 * x,
    "distributed": lambda x, e: 0.4 * np.convolve(np.diff(x, prepend=0), np.ones(6))[: len(x)],
    "quadratic": lambda x, e: 0.3 * x**2,
    "sine": lambda x, e: 0.5 * np.sin(2 * x),
    "saturating": lambda x, e: 0.5 * np.tanh(2 * x),
    "spread": lambda x, e: e * (np.exp(0.4 * x) - 1),
}


def driven(rng, n, driver, link=lambda x, e: 0, memory=0.9):
    d, e, f = rng.normal(size=(3, n + BURN_IN))
    z = ar(d, memory) * (1 - memory**2) ** 0.5
    x = ar(driver(z) + e)
    y = ar(driver(z) + f + link(np.roll((x - x.mean()) / x.std(), 2), f))
    return x[BURN_IN:], y[BURN_IN:], z[BURN_IN:]


def tigramite(name, reach):
    """The momentary conditional independence test at each lag, told the true parents."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.cmiknn import CMIknn
    from tigramite.independence_tests.gpdc import GPDC

    test = GPDC(seed=0) if name == "gpdc" else CMIknn(sig_samples=99, workers=1, seed=0)

    def run(x, y, z):
        test.set_dataframe(DataFrame(np.column_stack([x, y, z])))
        test.cached_ci_results.clear()
        found = []
        for lag in [2] if reach is None else range(-reach, reach + 1):
            cause, effect, k = int(lag < 0), int(lag >= 0), abs(lag)
            parents = [(effect, -1), (2, -1), (cause, -k - 1), (2, -k - 1)]
            found.append(
                test.run_test([(cause, -k)], [(effect, 0)], sorted(set(parents)), tau_max=k + 1)[1]
            )
        return min(found) * len(found)

    return run


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["plain", "driven", "power"])
    parser.add_argument("--n", type=int, default=500)
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--method", choices=["mwmc", "gpdc", "cmiknn"], default="mwmc")
    parser.add_argument("--max-lag", type=int, help="without it, the peers are told the true lag")
    parser.add_argument("--memory", type=float, default=0.9, help="the driver's autocorrelation")
    parser.add_argument("--driver", choices=DRIVERS, default="parabola", help="for power")
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    n, t, lags = options.n, np.arange(options.n + BURN_IN), []

    def ours(x, y, z):
        result = mwmc.independence_test(x, y, given=z, serial=True, max_lag=options.max_lag)
        lags.extend([result.lag] * (result.pvalue <= 0.05))
        return result.pvalue

    def draw(rng, case):
        if options.what == "plain":
            return *(case(e, t)[BURN_IN:] for e in rng.normal(size=(2, len(t)))), None
        laws = (case,) if options.what == "driven" else (DRIVERS[options.driver], case)
        return driven(rng, n, *laws, memory=options.memory)

    run = ours if options.method == "mwmc" else tigramite(options.method, options.max_lag)
    cases = {"plain": PLAIN, "driven": DRIVERS, "power": LINKS}[options.what]
    header("Series", "At 0.05", "At 0.005", "Findings at lag 2", "CPU time")
    for name in options.only or cases:
        rng, pvalues, times = np.random.default_rng(0), [], []
        lags.clear()
        for _ in range(options.replicates):
            sample, start = draw(rng, cases[name]), time.process_time()
            pvalues.append(run(*sample))
            times.append(time.process_time() - start)
        rates = (f"{np.mean(np.array(pvalues) <= level):.3f}" for level in (0.05, 0.005))
        row(name, *rates, f"{lags.count(2)} of {len(lags)}", duration(np.median(times)))


if __name__ == "__main__":
    main()
