"""The conditional tests under comparison, each a map from a sample to a p-value."""

import zlib

import numpy as np
import polars as pl

import mwmc


def variable(sample, name):
    """An array, or a frame if some of its columns hold categories."""
    columns, coded = sample.columns(name) if sample.coded else ((), ())
    if not any(coded):
        return getattr(sample, name)
    frame = pl.DataFrame({f"{name}{j}": column for j, column in enumerate(columns)})
    return frame.with_columns(pl.col(set(frame.columns) & set(sample.coded)).cast(pl.String))


def ours(sample):
    x, y, z = (variable(sample, name) for name in "xyz")
    return mwmc.independence_test(x, y, given=z, rng=0).pvalue


def causal_learn(method):
    def test(sample):
        from causallearn.utils.cit import CIT

        table = np.column_stack([sample.x, sample.y, sample.z]).astype(float)
        return CIT(table, method)(0, 1, list(range(2, table.shape[1])))

    return test


METHODS = {"mwmc": ours, "kci": causal_learn("kci"), "rcit": causal_learn("rcit")}


def pvalues(method, name, draw, n, d, replicates):
    """One cell of a table. Every method sees the same samples."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), n, d])
    np.random.seed(0)  # noqa: NPY002 (RCIT draws its features from the global generator)
    return np.array([METHODS[method](draw(n, d, rng)) for _ in range(replicates)])


def add_options(parser, replicates):
    parser.add_argument("--method", choices=METHODS, default="mwmc")
    parser.add_argument("--n", type=int, default=1000)
    parser.add_argument("--confounders", type=int, nargs="+", default=[1, 3, 5])
    parser.add_argument("--replicates", type=int, default=replicates)
