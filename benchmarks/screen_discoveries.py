"""False discovery rate and power on mixed tables: python -m benchmarks.screen_discoveries."""

from collections import defaultdict

import numpy as np
import polars as pl
from scipy import stats

import mwmc

from . import scenarios

ROWS, PLANTED, ALONE, TABLES, LEVEL = 500, 50, 200, 40, 0.05
# Of a standard normal variable; standard normal noise is added.
LINKS = {
    "line": lambda x: 0.3 * x,
    "parabola": lambda x: 0.3 * x**2,
    "wave": lambda x: 0.6 * np.cos(4 * x),
    "step": lambda x: 1.0 * (x > 1.2),
}
SHAPES = [*LINKS, "spread"]


def recorded(values, rng):
    """A latent variable as one of six kinds of column; in a third of them, with gaps."""
    shares = stats.rankdata(values) / (len(values) + 1)
    column = pl.Series(
        [
            np.exp(values),
            np.round(2 * values),
            np.digitize(shares, [0.1, 0.3, 0.6, 0.85]),
            shares > rng.choice([0.5, 0.8, 0.97]),
            np.where(shares > 0.7, np.exp(values), 0),
            rng.permutation(list("abcdef"))[(6 * shares).astype(int)],
        ][rng.integers(6)]
    )
    gaps = rng.random(len(values)) < rng.choice([0, 0, 0.1])
    return column.scatter(np.flatnonzero(gaps), None)


def draw(rng, planted):
    latent = {f"alone {k}": rng.normal(size=ROWS) for k in range(ALONE + 2 * (PLANTED - planted))}
    truth = {}
    for k in range(planted):
        shape, (x, noise) = SHAPES[k % len(SHAPES)], rng.normal(size=(2, ROWS))
        latent[f"x{k}"] = x
        latent[f"y{k}"] = LINKS[shape](x) + noise if shape in LINKS else np.exp(0.35 * x) * noise
        truth[f"x{k}", f"y{k}"] = shape
    return {name: recorded(values, rng) for name, values in latent.items()}, truth


def by_spearman(found):
    """The usual screen: Spearman's correlation and its t test, where columns have an order."""
    r, n = found["spearman"].fill_null(0).to_numpy().clip(-0.999, 0.999), found["n"].to_numpy()
    p = 2 * stats.t.sf(np.abs(r) * np.sqrt((n - 2) / (1 - r * r)), n - 2)
    return stats.false_discovery_control(p)


def on_mixed_tables():
    rng = np.random.default_rng(0)
    false, hits, alarms = (
        defaultdict(list),
        defaultdict(lambda: defaultdict(list)),
        defaultdict(list),
    )
    for planted in [PLANTED, 0] * TABLES:
        table, truth = draw(rng, planted)
        found = mwmc.screen(table, progress=False)
        qvalues = {
            "`screen`": found["qvalue"].to_numpy(),
            '`screen(fdr="by")`': stats.false_discovery_control(found["pvalue"], method="by"),
            "Spearman's test with BH": by_spearman(found),
        }
        for method, q in qvalues.items():
            claimed = set(found.filter(q <= LEVEL).select("x", "y").rows())
            (false if planted else alarms)[method].append(
                len(claimed - set(truth)) / max(len(claimed), 1)
            )
            for pair, shape in truth.items():
                hits[method][shape].append(pair in claimed)
    print(f"| | false discovery rate | with nothing planted | {' | '.join(SHAPES)} |")
    print("|---" * (3 + len(SHAPES)) + "|")
    for method, rates in false.items():
        powers = " | ".join(f"{np.mean(hits[method][shape]):.2f}" for shape in SHAPES)
        print(
            f"| {method} | {np.mean(rates):.3f} ± {stats.sem(rates):.3f} "
            f"| {sum(alarms[method]):.0f} of {TABLES} tables | {powers} |"
        )


def beside_independence_test(replicates=40, levels=(0.05, 0.002)):
    rng = np.random.default_rng(0)
    print(f"\n| power at {levels} | `screen` | `independence_test` |\n|---|---|---|")
    for name in ("TABLE_1", "SHAPES", "SMALL_REAL"):
        samples = [one(rng) for one in getattr(scenarios, name).values() for _ in range(replicates)]
        screened = [mwmc.screen({"x": x, "y": y})["pvalue"].item() for x, y in samples]
        tested = [mwmc.independence_test(x, y, rng=rng).pvalue for x, y in samples]
        powers = [
            ", ".join(f"{np.mean(np.array(p) <= level):.2f}" for level in levels)
            for p in (screened, tested)
        ]
        print(f"| {name} | {' | '.join(powers)} |", flush=True)


if __name__ == "__main__":
    on_mixed_tables()
    beside_independence_test()
