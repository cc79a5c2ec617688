"""A column with hundreds of categories: python -m benchmarks.screen_categories.

False positives as in `screen_level`, against independent columns. Then the share of 40 dependent
columns that is found at p <= 0.01, by the screen and by `independence_test`.
"""

import numpy as np
import polars as pl
from scipy.stats import norm

import mwmc
from benchmarks.screen_level import cell
from benchmarks.timing import header, row

LEVELS = (0.05, 1e-3, 1e-4)
CATEGORIES, NULLS, EFFECTS = 300, 20_000, 40
# How a normal value is recorded.
RECORDS = {
    "continuous": lambda v: v,
    "five levels": lambda v: np.digitize(v, [-1.3, -0.4, 0.4, 1.3]),
    "binary": lambda v: v > 0,
    "rare binary": lambda v: v > 1.9,
    "mostly zero": lambda v: np.maximum(v - 1, 0),
    "6 categories": lambda v: factor((6 * norm.cdf(v)).astype(int)),
}


def factor(codes):
    return pl.Series(codes.astype(str), dtype=pl.Categorical)


def main():
    header("rows", "sizes", "other column", *(f"{level:g}" for level in LEVELS), "power", "alone")
    for n, skew, effect in ((500, 0, 0.55), (3000, 1, 0.22)):
        rng = np.random.default_rng(0)
        shares = 1 / np.arange(1, CATEGORIES + 1) ** skew
        codes = rng.choice(CATEGORIES, n, p=shares / shares.sum())
        many = factor(codes)
        for name, record in RECORDS.items():

            def table(count, effect, n=n, codes=codes, record=record, rng=rng):
                values = effect * rng.normal(size=(count, CATEGORIES))[:, codes]
                values += (1 - effect**2) ** 0.5 * rng.normal(size=(count, n))
                return {str(j): record(column) for j, column in enumerate(values)}

            def pvalues(columns, many=many):
                return mwmc.screen(columns, target=many, effects=False, progress=False)["pvalue"]

            count = NULLS // (10 if "categ" in name or n > 1000 else 1)
            p, dependent = pvalues(table(count, 0)), table(EFFECTS, effect)
            alone = [mwmc.independence_test(many, y, rng=0).pvalue for y in dependent.values()]
            row(
                n,
                "uneven" if skew else "even",
                name,
                *(cell((p <= level).mean(), level, count) for level in LEVELS),
                f"{(pvalues(dependent) <= 0.01).mean():.2f}",
                f"{np.mean(np.less_equal(alone, 0.01)):.2f}",
            )


if __name__ == "__main__":
    main()
