"""Vilà and Riba's two experiments: python -m benchmarks.papers.vila_riba.

The poster fixes a Gaussian copula, means of 0, powers of 1, 500 trials, RV(x, y) > 0.2 and
RV(x, y | z) = 0. The marginals (uniform here), the correlations and the sizes are our choice.
"""

import numpy as np
from scipy.special import ndtr
from scipy.stats import mannwhitneyu

import mwmc

from .rates import print_table

TRIALS = 500
# The correlation of any two confounders.
STRUCTURES = {"one factor": 0.5, "independent": 0.0}
# The share of x and of y that is z's, before the marginals: RV(x, y) is then from 0.23 to 0.8.
# It varies between trials, or else the plain coefficient would tell the hypotheses apart.
CONFOUNDED = (0.5, 0.9)
ALTERNATIVE = 0.5  # the conditional correlation to detect
METHODS = {"nearest pairs": "nearest", "Schur complement": "schur", "no conditioning": "complete"}


def copula(n, d, among_z, given_z, rng):
    z = np.sqrt(1 - among_z) * rng.standard_normal((n, d))
    z += np.sqrt(among_z) * rng.standard_normal((n, 1))
    index = z.sum(axis=1) / np.sqrt(d + d * (d - 1) * among_z)
    noises = rng.multivariate_normal([0, 0], [[1, given_z], [given_z, 1]], n).T
    share = rng.uniform(*CONFOUNDED)
    x, y = np.sqrt(share) * index + np.sqrt(1 - share) * noises
    return [np.sqrt(12) * (ndtr(normal) - 0.5) for normal in (x, y, z)]


def coefficients(n, d, among_z, given_z, trials):
    """For each method, the coefficient in every trial; None where it does not exist."""
    rng = np.random.default_rng([n, d, given_z > 0])
    found = {method: [] for method in METHODS.values() if method != "schur" or n > d + 1}
    for _ in range(trials):
        x, y, z = copula(n, d, among_z, given_z, rng)
        for method, values in found.items():
            given = None if method == "complete" else z
            values.append(mwmc.conditional_rv(x, y, given=given, method=method))
    return [found.get(method) for method in METHODS.values()]


def estimation(n, d, among_z, trials):
    return [values and np.mean(values) for values in coefficients(n, d, among_z, 0.0, trials)]


def detection(n, d, among_z, trials):
    null, alternative = (coefficients(n, d, among_z, rho, trials) for rho in (0.0, ALTERNATIVE))
    return [
        low and mannwhitneyu(high, low).statistic / trials**2
        for low, high in zip(null, alternative, strict=True)
    ]


def shown(value):
    return "undefined" if value is None else f"{value:.3f}"


EXPERIMENTS = {
    "Estimation: the mean of the coefficient, whose true value is 0": (
        estimation,
        [(3, 50), (3, 500), (10, 50), (100, 50), (100, 110), (100, 300)],
    ),
    "Detection: the area under the ROC curve": (detection, [(100, 50), (100, 110), (100, 200)]),
}


def main(quick=False):
    trials = 5 if quick else TRIALS
    for title, (experiment, sizes) in EXPERIMENTS.items():
        rows = (
            [name, d, n, *map(shown, experiment(n, d, among_z, trials))]
            for name, among_z in STRUCTURES.items()
            for d, n in sizes
        )
        print_table(title, ["z", "confounders", "rows", *METHODS], rows)


if __name__ == "__main__":
    main()
