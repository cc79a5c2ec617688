"""False positives and power of a wide screen given confounders.

python -m benchmarks.screen_given_level [CASE ...]

The columns follow z and are independent given z. Each cell is as in `screen_level`. Then 40 pairs
are planted, and the last two cells are the share found at p <= 0.001: by the screen, and by
`independence_test`.
"""

import sys

import numpy as np
import polars as pl
from scipy.special import expit, ndtr
from scipy.stats import nbinom

import mwmc
from benchmarks.screen_level import cell
from benchmarks.timing import header, row

LEVELS = (0.05, 1e-3, 1e-4, 1e-5)
ROWS, COLUMNS, PLANTED = 600, 450, 40


def factor(codes):
    return pl.Series(codes.astype(str), dtype=pl.Categorical)


def smooth(noise, rng):
    z = rng.normal(size=(len(noise), 2))
    shapes = np.c_[z, np.sin(2 * z), z**2, z.prod(axis=1)]
    return noise + shapes @ rng.normal(scale=0.5, size=(7, noise.shape[1])), z


def rough(noise, rng):
    """Every column has the same fast wave, which only near rows reveal."""
    z = rng.random(len(noise))
    return noise + 2 * np.sin(60 * z)[:, None], z


def sites(count):
    """Each site has its own means and spreads, and a spread that all columns share."""

    def draw(noise, rng):
        site, size = rng.integers(count, size=len(noise)), (count, noise.shape[1])
        spreads = np.exp(0.3 * rng.normal(size=size) + 0.5 * rng.normal(size=(count, 1)))
        return rng.normal(size=size)[site] + spreads[site] * noise, factor(site)

    return draw


def events(noise, rng):
    """Of 1% to 50%, at rates that differ between five sites."""
    site, width = rng.integers(5, size=len(noise)), noise.shape[1]
    rates = expit(rng.uniform(-4.5, 0, width) + rng.normal(size=(5, width)))
    return 1.0 * (ndtr(noise) < rates[site]), factor(site)


def counts(noise, rng):
    """Genes' counts in cells of six types, nine in ten of them 0."""
    n, width = noise.shape
    depth, kind = rng.lognormal(0, 0.5, n), rng.integers(6, size=n)
    rates = rng.lognormal(-3, 1.5, width) * rng.lognormal(0, 0.7, (6, width))
    values = nbinom.ppf(ndtr(noise), 2, 2 / (2 + depth[:, None] * rates[kind]))
    return values, {"depth": depth, "type": factor(kind)}


def normalised(noise, rng):
    values, z = counts(noise, rng)
    return np.log1p(values / z["depth"][:, None]), z


def with_gaps(draw, chance):
    def gapped(noise, rng):
        values, z = draw(noise, rng)
        return np.where(rng.random(values.shape) < chance(values, rng), np.nan, values), z

    return gapped


def by_row(values, rng):
    """Some rows miss much more than others."""
    return rng.beta(0.3, 1, (len(values), 1))


def by_value(values, rng):
    """Below a limit of detection."""
    return values < np.quantile(values, 0.2, axis=0)


CASES = {
    "smooth": smooth,
    "smooth, 5% gaps": with_gaps(smooth, lambda *_: 0.05),
    "smooth, 50% gaps": with_gaps(smooth, lambda *_: 0.5),
    "smooth, 85% gaps": with_gaps(smooth, lambda *_: 0.85),
    "smooth, low values missing": with_gaps(smooth, by_value),
    "rough": rough,
    "rough, gaps by row": with_gaps(rough, by_row),
    "5 sites": sites(5),
    "100 sites": sites(100),
    "5 sites, 20% gaps": with_gaps(sites(5), lambda *_: 0.2),
    "events at 5 sites": events,
    "counts": counts,
    "counts, 20% gaps": with_gaps(counts, lambda *_: 0.2),
    "normalised counts": normalised,
}


def false_positives(draw, rng, columns=COLUMNS):
    values, z = draw(rng.normal(size=(ROWS, columns)), rng)
    return mwmc.screen(values, given=z, effects=False, progress=False)["pvalue"]


def power(draw, rng):
    noise = rng.normal(size=(ROWS, 2 * PLANTED))
    r = np.linspace(0.1, 0.6, PLANTED)
    noise[:, 1::2] = r * noise[:, ::2] + np.sqrt(1 - r * r) * noise[:, 1::2]
    values, z = draw(noise, rng)
    found = mwmc.screen(values, given=z, effects=False, progress=False).cast({"x": int, "y": int})
    planted = found.filter(pl.col("x") % 2 == 0, pl.col("y") == pl.col("x") + 1)

    def alone(x, y):
        try:
            return mwmc.independence_test(values[:, x], values[:, y], given=z, rng=0).tail_pvalue
        except ValueError:  # too few rows
            return 1.0

    each = [alone(x, y) for x, y in planted.select("x", "y").rows()]
    return (planted["pvalue"] <= 1e-3).mean(), np.mean(np.less_equal(each, 1e-3))


def main():
    header("columns", *(f"{level:g}" for level in LEVELS), "power", "of one test")
    for name in sys.argv[1:] or CASES:
        rng = np.random.default_rng(0)
        p = false_positives(CASES[name], rng)
        cells = [cell((p <= level).mean(), level, len(p)) for level in LEVELS]
        row(name, *cells, *(f"{share:.2f}" for share in power(CASES[name], rng)))


if __name__ == "__main__":
    main()
