"""How often independent columns reach small p-values: python -m benchmarks.screen_level PART.

Each cell is the share of p-values up to a level, divided by that level. Valid p-values give at
most 1, apart from chance. Where few are expected, it is their number and the number allowed.
"""

import argparse
import warnings

import numpy as np
import polars as pl

import mwmc

LEVELS = (0.5, 0.05, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7)


def categories(count, skew=0.0):
    shares = 1 / np.arange(1, count + 1) ** skew
    labels = pl.Series([f"c{k}" for k in range(count)], dtype=pl.Categorical)
    return lambda rng, n: labels.gather(rng.choice(count, n, p=shares / shares.sum()))


def with_gaps(draw, share):
    def column(rng, n):
        return pl.Series(draw(rng, n)).scatter(np.flatnonzero(rng.random(n) < share), None)

    return column


def rare(rng, n):
    return rng.random(n) < rng.uniform(0.003, 0.05)


def mostly_zero(rng, n):
    return (rng.random(n) < rng.uniform(0.01, 0.3)) * rng.lognormal(size=n)


KINDS = {
    "continuous": lambda rng, n: rng.normal(size=n),
    "five levels": lambda rng, n: rng.binomial(4, 0.3, n),
    "binary": lambda rng, n: rng.random(n) < rng.uniform(0.2, 0.5),
    "rare binary": rare,
    "mostly zero": mostly_zero,
    "rare, either sign": lambda rng, n: rare(rng, n) * rng.normal(size=n),
    "counts": lambda rng, n: rng.poisson(rng.uniform(0.05, 2), n),
    "3 categories": categories(3),
    "12 categories": categories(12),
    "40 skewed categories": categories(40, 1.5),
}
KINDS |= {
    "continuous, 30% missing": with_gaps(KINDS["continuous"], 0.3),
    "mostly zero, 50% missing": with_gaps(mostly_zero, 0.5),
}


def mixed(rng, n):
    """Any kind but the one with 40 categories, whose pairs take twenty times as long."""
    draws = [draw for name, draw in KINDS.items() if "40" not in name]
    return draws[rng.integers(len(draws))](rng, n)


def shares_of_levels(draw, n, columns, levels, rng, **options):
    """The share of a table's pairs whose p-value is at most each level."""
    table = {f"c{j}": draw(rng, n) for j in range(columns)}
    pairs = columns * (columns - 1) // 2
    with warnings.catch_warnings(action="ignore", category=mwmc.ColumnsLeftOutWarning):
        found = mwmc.screen(table, top=int(2 * max(levels) * pairs) + 50, progress=False, **options)
    return np.searchsorted(found["pvalue"], levels, side="right") / pairs


def cell(share, level, pairs):
    allowed = level * pairs
    if allowed >= 30:
        return f"{share / level:.2f}"
    return f"{share * pairs:.0f} of {allowed:.0f}" if allowed >= 1 else ""


def report(name, draw, n, columns, **options):
    def shares(columns, levels, seed):
        return shares_of_levels(draw, n, columns, levels, np.random.default_rng(seed), **options)

    # The large levels would keep most of a wide table's pairs, and a narrow one serves for them.
    found = (
        [*shares(400, LEVELS[:2], 0), *shares(columns, LEVELS[2:], 1)]
        if columns > 400
        else shares(columns, LEVELS, 0)
    )
    pairs = columns * (columns - 1) // 2
    cells = [cell(share, level, pairs) for share, level in zip(found, LEVELS, strict=True)]
    print(f"| {name} | {n} | {pairs:,} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["kinds", "far", "given"])
    part = parser.parse_args().part
    print(f"| columns | rows | pairs | {' | '.join(f'{level:g}' for level in LEVELS)} |")
    print("|---" * (3 + len(LEVELS)) + "|")
    if part == "far":
        report("continuous", KINDS["continuous"], 50, 7800)
        report("mixed", mixed, 200, 4500)
    for name, draw in KINDS.items():
        if part == "kinds":
            for n in (30, 300):
                report(name, draw, n, 450 if "40" in name else 1415 if "categ" in name else 2000)
        elif part == "given" and "missing" not in name and "40" not in name:
            report(name, draw, 300, 143, given=np.random.default_rng(2).normal(size=300))


if __name__ == "__main__":
    main()
