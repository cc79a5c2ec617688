"""Ren et al.'s Table 2: the skeleton of the Sachs network, from tests without conditioning."""

import numpy as np

import mwmc
from benchmarks.discover_networks import score, undirected
from benchmarks.timing import header, row

from .baselines import BASELINES

# Recall, precision and F1, under our names for the paper's WIT, HSIC, KCIT and RDCPT.
PUBLISHED = {
    "wit, level 1": (0.5294, 0.9228, 0.6719),
    "HSIC": (0.5294, 0.7193, 0.6096),
    "KCI": (0.5294, 0.8182, 0.6429),
    "RDC": (0.5294, 0.7500, 0.6207),
}
SEEDS = 10
OURS = {
    "wit, level 1": {"test": "wit", "test_options": {"level": 1}, "max_depth": 0},
    "wit, level 2": {"test": "wit", "max_depth": 0},
    "independence_test": {"max_depth": 0},
    "independence_test, the default search": {},
}


def main(quick=False):
    data = mwmc.datasets.sachs()
    truth = undirected(mwmc.datasets.sachs_network().rows())
    seeds = range(1 if quick else SEEDS)

    def report(name, graphs):
        scores = [score(undirected(g.edges[:, :2].rows()), truth) for g in graphs]
        published = [f"{value:.4f}" for value in PUBLISHED.get(name, ())] or [""] * 3
        row(name, *(f"{value:.4f}" for value in np.mean(scores, axis=0)), *published)

    print(f"853 cells, 17 edges, alpha = 0.05. mwmc's rows are means over {len(seeds)} seeds.")
    header("Test", "Recall", "Precision", "F1", "Published recall", "precision", "F1")
    for name, options in OURS.items():
        report(name, [mwmc.discover(data, rng=seed, **options) for seed in seeds])
    for name, baseline in BASELINES.items():

        def test(x, y, given, data, baseline=baseline):
            return baseline(data[x].to_numpy(), data[y].to_numpy(), 0)

        report(name, [mwmc.discover(data.head(100) if quick else data, test=test, max_depth=0)])
    print()


if __name__ == "__main__":
    main()
