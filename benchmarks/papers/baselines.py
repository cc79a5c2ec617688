"""The peers that Ren et al. compare with and that run here. Each maps (x, y, rng) to a p-value."""

import numpy as np
from scipy.stats import rankdata

# Lopez-Paz et al. (2013) take 20 random sines of the ranks, at a scale of 1/6.
RDC_FEATURES, RDC_SCALE = 20, 1 / 6
# The sines are nearly collinear: directions weaker than this hold only rounding.
RDC_TOLERANCE = 1e-7
RDC_PERMUTATIONS = 100


def hsic(x, y, rng=None):
    """Gaussian kernels at the median distance, and the gamma approximation (causal-learn's)."""
    from causallearn.search.FCMBased.lingam.hsic import hsic_test_gamma

    return float(hsic_test_gamma(np.asarray(x, float), np.asarray(y, float))[1])


def kci(x, y, rng=None):
    """causal-learn's unconditional KCI, with its defaults."""
    from causallearn.utils.cit import CIT

    return float(CIT(np.column_stack([x, y]).astype(float), "kci")(0, 1))


def rdc(x, y, rng=None, n_resamples=RDC_PERMUTATIONS):
    """The randomized dependence coefficient, against permutations: the paper's RDCPT."""
    rng = np.random.default_rng(rng)
    of_x, of_y = _random_sines(x, rng), _random_sines(y, rng)
    orders = [np.arange(len(of_x)), *(rng.permutation(len(of_x)) for _ in range(n_resamples))]
    # Between orthonormal bases, the largest singular value is the canonical correlation.
    tables = np.array([of_x[order].T @ of_y for order in orders])
    coefficients = np.linalg.svd(tables, compute_uv=False)[:, 0]
    return float(np.mean(coefficients >= coefficients[0] - 1e-12))


def _random_sines(values, rng):
    copula = np.column_stack([rankdata(values, "max") / len(values), np.ones(len(values))])
    sines = np.sin(RDC_SCALE / 2 * copula @ rng.normal(size=(2, RDC_FEATURES)))
    basis, strengths, _ = np.linalg.svd(sines - sines.mean(axis=0), full_matrices=False)
    return basis[:, strengths > RDC_TOLERANCE * strengths[0]]


BASELINES = {"HSIC": hsic, "KCI": kci, "RDC": rdc}
