"""Level and power with clustered rows, beside GEE: python -m benchmarks.designs.clusters --help."""

import argparse
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

import mwmc
from benchmarks.timing import header, row


@dataclass
class Study:
    """Draws variables on clusters of the given sizes."""

    rng: np.random.Generator
    sizes: np.ndarray

    def __post_init__(self):
        self.codes = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.visit = np.concatenate([np.arange(size) for size in self.sizes])

    def between(self):
        return self.rng.normal(size=len(self.sizes))[self.codes]

    def mixed(self, share=0.5):
        return share**0.5 * self.between() + (1 - share) ** 0.5 * self.rng.normal(
            size=len(self.codes)
        )

    def treated(self, share=0.5):
        return 1.0 * (self.rng.permutation(len(self.sizes)) < share * len(self.sizes))[self.codes]

    def growth(self):
        return self.between() * self.visit / self.visit.std() + self.mixed()

    def memory(self):
        each = [lfilter([0.44], [1, -0.9], self.rng.normal(size=m + 30))[30:] for m in self.sizes]
        return np.concatenate(each)

    def confounded(self, z, curve):
        return curve(z) + self.mixed(), curve(z) + self.mixed(), z


# Each gives x, the noise of y, and perhaps z.
DESIGNS = {
    "whole clusters treated": lambda s: (2 * s.treated(), s.mixed()),
    "a fifth treated": lambda s: (2.5 * s.treated(0.2), s.mixed()),
    "x of the cluster": lambda s: (s.between(), s.mixed()),
    "x of the row": lambda s: (s.mixed(0), s.mixed()),
    "x of both": lambda s: (s.mixed(), s.mixed()),
    "x mostly of the cluster": lambda s: (s.mixed(0.9), s.mixed(0.3)),
    "random slopes": lambda s: (s.growth(), s.growth()),
    "AR(0.9) within": lambda s: (s.memory(), s.memory()),
    "skewed": lambda s: (np.exp(s.mixed()), np.exp(s.mixed())),
    "rare events": lambda s: (1.0 * (s.mixed() > 1.5), 1.0 * (s.mixed() > 1.5)),
    "treated, given age": lambda s: (2 * s.treated(), (z := s.between()) + s.mixed(), z),
    "given a line": lambda s: s.confounded(s.mixed(), lambda z: z),
    "given a wave": lambda s: s.confounded(s.mixed(), lambda z: 1.5 * np.sin(2 * z)),
    "given the cluster's parabola": lambda s: s.confounded(s.between(), np.square),
    "given a product": lambda s: s.confounded(np.c_[s.mixed(), s.mixed()], lambda z: z.prod(1)),
}


def sizes_of(rng, count, unequal):
    """6 rows each, or a log-normal number with a median of 6 that varies some fiftyfold."""
    return np.ceil(6 * np.exp(rng.normal(size=count) * unequal)).astype(int)


def gee(x, y, codes, z=None, covariance="robust"):
    import statsmodels.api as sm

    columns = np.column_stack([np.ones(len(x)), x, *([] if z is None else [z])])
    with warnings.catch_warnings(action="ignore"):
        model = sm.GEE(y, columns, codes, cov_struct=sm.cov_struct.Exchangeable())
        return model.fit(cov_type=covariance).pvalues[1]


def trend(study, x, noise):
    """The slope that is 2.8 standard errors of exchangeable least squares, in a typical sample."""
    means = [
        (np.bincount(study.codes, v - v.mean()) / study.sizes)[study.codes] for v in (x, noise)
    ]
    within = np.sum((noise - noise.mean() - means[1]) ** 2) / (len(x) - len(study.sizes))
    within = max(within, 1e-9)
    between = max(noise.var() - within, 0)
    information = np.sum((x - x.mean() - means[0]) ** 2) / within
    information += np.sum(means[0] ** 2 / (within + between * study.sizes[study.codes]))
    return 2.8 * x / max(information, 1e-9) ** 0.5


EFFECTS = {
    "none": lambda study, x, noise: 0,
    "trend": trend,
    "curve": lambda study, x, noise: trend(study, 1.0 * (x - x.mean()) ** 2, noise) * 2,
}
METHODS = {
    "mwmc": lambda x, y, codes, z: mwmc.independence_test(x, y, given=z, cluster=codes).pvalue,
    "gee": gee,
    "gee-corrected": lambda *sample: gee(*sample, "bias_reduced"),
}


def coverage(options):
    """How often the intervals hold the true slope of 0.5, and the trend of 3,000 clusters."""
    header("Design", "slope", "trend")
    for name in options.only:
        rng, results = np.random.default_rng(0), []
        for count in [3000] + [options.clusters] * options.replicates:
            study = Study(rng, sizes_of(rng, count, options.unequal))
            x, noise, z = (*DESIGNS[name](study), None)[:3]
            results.append(mwmc.independence_test(x, x / 2 + noise, given=z, cluster=study.codes))
        truths = 0.5, results[0].trend.estimate
        sizes = [(each.slope, each.trend) for each in results[1:] if each.slope]
        held = [[s.low <= t <= s.high for s, t in zip(pair, truths, strict=True)] for pair in sizes]
        row(name, *(f"{share:.2f}" for share in np.mean(held, axis=0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clusters", type=int, default=20)
    parser.add_argument("--unequal", action="store_true")
    parser.add_argument("--effect", choices=EFFECTS, default="none")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["mwmc"])
    parser.add_argument("--replicates", type=int, default=400)
    parser.add_argument("--only", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--coverage", action="store_true", help="of the intervals, instead")
    options = parser.parse_args()
    if options.coverage:
        coverage(options)
        return
    header("Design", *(f"{method} at 0.05 (0.005)" for method in options.methods))
    for name in options.only:
        rng, found = np.random.default_rng(0), []
        for _ in range(options.replicates):
            study = Study(rng, sizes_of(rng, options.clusters, options.unequal))
            x, noise, z = (*DESIGNS[name](study), None)[:3]
            y = noise + EFFECTS[options.effect](study, x, noise)
            found.append([METHODS[method](x, y, study.codes, z) for method in options.methods])
        row(
            name,
            *(f"{np.mean(p <= 0.05):.3f} ({np.mean(p <= 0.005):.3f})" for p in np.array(found).T),
        )


if __name__ == "__main__":
    main()
