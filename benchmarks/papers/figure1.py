"""Ren et al.'s Figure 1, tests of residuals: python -m benchmarks.papers figure1."""

from functools import partial
from pathlib import Path

import numpy as np

from .baselines import BASELINES
from .rates import ALPHA, default_test, print_table, rejections, wit

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "ren-figure1.png"
ROWS, CAUSES = 250, 5
STRENGTHS = (7, 6, 5, 4, 3)


def sample(strength, regressors, rng):
    """x and y share five causes, and the test is given the first `regressors` of them."""
    z = rng.uniform(-0.5, 0.5, (ROWS, CAUSES))
    x, y = strength * z.mean(axis=1) + rng.normal(size=(2, ROWS))
    return x, y, z[:, :regressors] if regressors else None


def on_residuals(test, x, y, z, rng):
    design = np.ones((len(x), 1)) if z is None else np.column_stack([np.ones(len(x)), z])
    pair = np.column_stack([x, y])
    return test(*(pair - design @ np.linalg.lstsq(design, pair)[0]).T, rng)


TESTS = {
    "WIT": lambda x, y, z, rng: wit(x, y, rng, given=z, regression=None if z is None else "linear"),
    "independence_test": lambda x, y, z, rng: default_test(x, y, rng, given=z),
    **{name: partial(on_residuals, test) for name, test in BASELINES.items()},
}


def errors(test, replicates):
    """By strength and number of regressors: type II error and, given all five, type I."""
    rates = np.array(
        [
            [rejections(test, partial(sample, c, r), replicates, f"{c} {r}") for r in range(6)]
            for c in STRENGTHS
        ]
    )
    return np.column_stack([1 - rates[:, :CAUSES], rates[:, CAUSES]])


def draw(found):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 5.6), layout="constrained")
    level, *panels = figure.subplots(2, 3).flat
    level.axhline(ALPHA, color="0.6", linestyle=":")
    level.set(title="Given all five causes", xlabel="c", ylabel="type I error", ylim=(0, 0.2))
    level.set_xticks(STRENGTHS)
    for (name, rates), marker in zip(found.items(), "osv^D", strict=True):
        style = {"marker": marker, "markersize": 4, "label": name}
        level.plot(STRENGTHS, rates[:, CAUSES], **style)
        for ax, c, row in zip(panels, STRENGTHS, rates, strict=True):
            ax.plot(row[:CAUSES], **style)
            ax.set(title=f"c = {c}", xlabel="regressors", ylabel="type II error", ylim=(-0.03, 1))
            ax.set_xticks(range(CAUSES))
    level.legend(frameon=False, fontsize="small")
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(PICTURE, dpi=100)


def main(quick=False):
    replicates = 3 if quick else 500
    found = {name: errors(test, replicates) for name, test in TESTS.items()}
    print_table(
        f"Error rates at {ROWS} rows, from {replicates} samples a point, averaged over c",
        ["test", *(f"type II, given {r}" for r in range(CAUSES)), "type I"],
        ([name, *(f"{rate:.3f}" for rate in rates.mean(axis=0))] for name, rates in found.items()),
    )
    if not quick:  # a picture of three samples must not replace the manual's
        draw(found)
