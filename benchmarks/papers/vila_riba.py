"""Vilà and Riba's two experiments: python -m benchmarks.papers.vila_riba.

The poster fixes a Gaussian copula, means of 0, powers of 1, 500 trials, RV(x, y) > 0.2 and
RV(x, y | z) = 0. The marginals (uniform here), the correlations and the sizes are our choice.
"""

import numpy as np
from scipy.special import ndtr
from scipy.stats import mannwhitneyu

import mwmc

TRIALS = 500
# The correlation of any two confounders.
STRUCTURES = {"one factor": 0.5, "independent": 0.0}
# The share of x and of y that is z's, before the marginals: RV(x, y) is then about 0.23.
CONFOUNDED = 0.5
ALTERNATIVE = 0.5  # the conditional correlation to detect
METHODS = {"nearest pairs": "nearest", "Schur complement": "schur", "no conditioning": "complete"}


def copula(n, d, among_z, given_z, rng):
    z = np.sqrt(1 - among_z) * rng.standard_normal((n, d))
    z += np.sqrt(among_z) * rng.standard_normal((n, 1))
    index = z.sum(axis=1) / np.sqrt(d + d * (d - 1) * among_z)
    noises = rng.multivariate_normal([0, 0], [[1, given_z], [given_z, 1]], n).T
    x, y = np.sqrt(CONFOUNDED) * index + np.sqrt(1 - CONFOUNDED) * noises
    return [np.sqrt(12) * (ndtr(normal) - 0.5) for normal in (x, y, z)]


def coefficients(n, d, among_z, given_z):
    """For each method, the coefficient in every trial; None where it does not exist."""
    rng = np.random.default_rng([n, d, given_z > 0])
    found = {method: [] for method in METHODS.values() if method != "schur" or n > d + 1}
    for _ in range(TRIALS):
        x, y, z = copula(n, d, among_z, given_z, rng)
        for method, values in found.items():
            given = None if method == "complete" else z
            values.append(mwmc.conditional_rv(x, y, given=given, method=method))
    return [found.get(method) for method in METHODS.values()]


def estimation(n, d, among_z):
    return [values and np.mean(values) for values in coefficients(n, d, among_z, 0.0)]


def detection(n, d, among_z):
    null, alternative = (coefficients(n, d, among_z, rho) for rho in (0.0, ALTERNATIVE))
    return [
        low and mannwhitneyu(high, low).statistic / TRIALS**2
        for low, high in zip(null, alternative, strict=True)
    ]


def table(title, experiment, sizes):
    print(f"{title}\n\n| z | confounders | rows |", " | ".join(METHODS), "|")
    print("|---" * (3 + len(METHODS)) + "|")
    for name, among_z in STRUCTURES.items():
        for d, n in sizes:
            cells = ["undefined" if v is None else f"{v:.3f}" for v in experiment(n, d, among_z)]
            print(f"| {name} | {d} | {n} |", " | ".join(cells), "|", flush=True)
    print()


def main() -> None:
    sizes = [(3, 50), (3, 500), (10, 50), (10, 500), (100, 50), (100, 110), (100, 500)]
    table("Estimation: the mean error of the coefficient, whose true value is 0", estimation, sizes)
    sizes = [(100, 50), (100, 105), (100, 120), (100, 200)]
    table("Detection: the area under the ROC curve", detection, sizes)


if __name__ == "__main__":
    main()
