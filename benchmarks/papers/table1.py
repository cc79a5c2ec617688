"""Ren et al.'s Table 1: python -m benchmarks.papers table1."""

from functools import partial

import numpy as np

from ..scenarios import LINKS, NOISES, table1
from .baselines import BASELINES
from .rates import default_test, print_table, rejections, wit

# Hundredths, for the links in the order of LINKS: type II error by noise, then type I error.
PUBLISHED = {
    "WIT": "22 40 46 0 19, 0 0 0 1 2, 0 0 25 0 8, 6 4 7 0 78, 0 0 1 13 13, 4 3 4 4 4",
    "HSIC": "43 66 68 0 53, 0 0 0 0 38, 0 0 27 0 10, 18 21 9 0 93, 0 0 14 0 71, 6 6 7 8 3",
    "KCI": "53 70 75 0 73, 0 0 0 0 35, 0 0 16 0 16, 25 27 20 0 94, 0 0 22 13 13, 6 6 5 6 3",
    "RDC": "30 52 51 0 26, 0 0 0 0 21, 0 0 5 0 1, 11 10 9 0 80, 0 0 1 0 43, 4 5 5 6 4",
    "SCIT": "74 72 62 0 44, 29 32 2 97 5, 53 73 70 0 28, 11 10 9 0 87, 46 44 35 94 21, 4 5 3 4 3",
    "FRCIT": "4 28 90 57 92, 1 4 97 95 50, 9 34 89 64 75, 20 24 91 50 93, 4 12 94 99 67, 5 6 4 3 6",
    "DARING": "100 100 96 0 14, 41 46 100 99 3, 99 99 63 0 4, 57 60 100 0 86, 51 46 100 100 23, "
    "4 3 2 3 2",
}
TESTS = {
    "WIT": wit,
    "WIT, level 2": partial(wit, level=2),
    "`independence_test`": default_test,
    **BASELINES,
}


def published(name):
    return np.array([row.split() for row in PUBLISHED[name].split(",")], dtype=float) / 100


def measured(test, replicates):
    """Laid out as `published`."""

    def rate(noise, link, dependent):
        draw = partial(table1, noise, link, dependent=dependent)
        return rejections(test, draw, replicates, f"{noise} {link} {dependent}")

    power, level = (
        np.array([[rate(noise, link, dependent) for link in LINKS] for noise in NOISES])
        for dependent in (True, False)
    )
    return np.vstack([1 - power, level.mean(axis=0)])


def main(quick=False):
    replicates = 2 if quick else 100
    here = {name: measured(test, replicates) for name, test in TESTS.items()}
    paper = {name: published(name) for name in PUBLISHED}

    def cell(name, pick, digits=2):
        ours = f"{pick(here[name]):.{digits}f}" if name in here else ""
        theirs = f"({pick(paper[name]):.{digits}f})" if name in paper else ""
        return f"{ours} {theirs}".strip()

    names = list(here | paper)
    print_table(
        f"Mean error rates at 1,000 rows, from {replicates} samples a case (published in brackets)",
        ["test", *(f"type II, {noise}" for noise in NOISES), "type II, all", "type I"],
        (
            [
                name,
                *(cell(name, lambda rates, i=i: rates[i].mean()) for i in range(len(NOISES))),
                cell(name, lambda rates: rates[:-1].mean(), 3),
                cell(name, lambda rates: rates[-1].mean(), 3),
            ]
            for name in names
        ),
    )
    print_table(
        "Every case: type II error, then type I error over the five noises",
        ["noise", "link", *names],
        (
            [noise, link, *(cell(name, lambda rates, at=(i, j): rates[at]) for name in names)]
            for i, noise in enumerate([*NOISES, "type I"])
            for j, link in enumerate(LINKS)
        ),
    )
