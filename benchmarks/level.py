"""How often true nulls are rejected at alpha = 0.05, without confounders.

Run `python -m benchmarks.level [REPLICATES]`; it prints Markdown.
"""

import sys

import numpy as np

import mwmc

from .timing import header, row


def sorted_rows(rng):
    x, y = rng.normal(size=(2, 503))
    order = np.argsort(x + y)
    return x[order], y[order], {}


def sites(rng):
    site = rng.integers(6, size=150)
    return *(site + (1 + site) * rng.normal(size=(2, 150))), {"strata": site}


def pairs(rng):
    pair = np.arange(202) // 2
    return *(rng.normal(size=101)[pair] + rng.exponential(size=(2, 202))), {"strata": pair}


NULLS = {
    "Cauchy, n = 211": lambda rng: (*rng.standard_cauchy((2, 211)), {}),
    "sorted by x + y, n = 503": sorted_rows,
    "Poisson, n = 100": lambda rng: (*rng.poisson(1, (2, 100)), {}),
    "normal, n = 8": lambda rng: (*rng.normal(size=(2, 8)), {}),
    "6 strata, n = 150": sites,
    "101 pairs as strata": pairs,
}


def main(replicates=2000):
    header("null", "`independence_test`", "names a region", "`wit`")
    for name, draw in NULLS.items():
        rng, counts = np.random.default_rng(0), np.zeros(3)
        for _ in range(replicates):
            x, y, options = draw(rng)
            result = mwmc.independence_test(x, y, rng=rng, **options)
            plain = np.nan if options else mwmc.wit(x, y, rng=rng).pvalue <= 0.05
            counts += [result.pvalue <= 0.05, len(result.regions) > 0, plain]
        row(name, *("" if np.isnan(count) else f"{count / replicates:.3f}" for count in counts))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
