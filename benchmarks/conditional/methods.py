"""The conditional tests under comparison, and how the simulations run them."""

import zlib

import numpy as np

from benchmarks.conditional.peers import PEERS

METHODS = {"mwmc": lambda sample: sample.result().pvalue, **PEERS}


def samples(name, draw, n, d, replicates, seed=0):
    """Every method sees the same ones."""
    rng = np.random.default_rng([zlib.crc32(name.encode()), n, d, seed])
    return (draw(n, d, rng) for _ in range(replicates))


def pvalues(options, name, draw):
    """A row for each number of confounders."""
    test, n, replicates = METHODS[options.method], options.n, options.replicates
    return np.array(
        [list(map(test, samples(name, draw, n, d, replicates))) for d in options.confounders]
    )


def add_options(parser, replicates, confounders=(1, 3, 5)):
    parser.add_argument("--method", choices=METHODS, default="mwmc")
    parser.add_argument("--n", type=int, default=1000)
    parser.add_argument("--confounders", type=int, nargs="+", default=confounders)
    parser.add_argument("--replicates", type=int, default=replicates)
