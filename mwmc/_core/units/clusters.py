"""The test for clustered rows: generalised estimating equations (Liang and Zeger 1986).

The working correlation is exchangeable. It only sets the weights, since the jackknife over clusters
allows for any other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import FloatArray, Floats, Indices, IntArray, namespace, to_device, to_host
from ..execution import Execution, spans
from ..groups import Groups
from ..linalg import LEAST_VARIANCE, Span, squared_norm, standardised
from ..regression.confounders import Confounders
from .features import Block, Features, Lines, Pairing, pairings, whitening
from .jackknife import Evidence, Sums, Tested, tested
from .selection import Candidates, Model, terms_of

# Few clusters can show little but a trend, so it has most of the weight.
_TREND = Pairing(Block.TREND, Block.TREND, 0.85)
# Where most of the information lies within clusters, a dependence of their means alone is diluted.
_OF_MEANS = (Pairing(Block.TREND, Block.TREND, 0.07), Pairing(Block.BEND, Block.TREND, 0.015))
# The variance between clusters counts as at most this multiple of that within them.
_LARGEST_RATIO = 1e6


@dataclass(frozen=True)
class Clusters:
    """Each row's cluster; the confounders; and `strata` inside clusters, which are swept out."""

    groups: Groups
    z: Confounders | None = None
    strata: Groups | None = None

    @property
    def codes(self) -> Indices:
        return to_host(self.groups.codes)

    @cached_property
    def terms(self) -> tuple[FloatArray, Candidates | None]:
        """The constant and the linear terms, which every model has; and the candidates."""
        xp = namespace(self.groups.sizes)
        constant = xp.ones_like(self.groups.at_rows(self.groups.sizes))[None, :]
        if self.z is None:
            return constant, None
        linear, bases = terms_of(self.z, slice(None))
        return xp.concat([constant, linear]), Candidates.of(bases) if bases else None

    def centred(self, rows: FloatArray) -> FloatArray:
        return self.strata.means_and_deviations(rows)[1] if self.strata else rows

    def spans(self, lines: Lines, boxes: Sequence[IntArray]) -> list[Span]:
        """In each box of rows, the span of the terms that a variable is adjusted for."""
        terms = Fit.of(lines, self).features.terms if lines.rows.shape[0] else self.terms[0]
        xp, found = namespace(terms), []
        for rows in boxes:
            strata = self.strata and Groups.of([xp.take(self.strata.codes, rows)])
            inside = standardised(xp.take(terms, rows, axis=1))
            found.append(Span(inside[:0, :], strata).extended(inside))
        return found


@dataclass(frozen=True)
class Exchangeable:
    """The weights of generalised least squares, on deviations and on each cluster's mean.

    With the variances σ² within clusters and τ² between them, a mean of m rows has the weight
    1 / √(1 + m τ² / σ²). A variable that is constant in every cluster has only the means.
    """

    clusters: Clusters
    within: bool
    between: FloatArray

    @classmethod
    def of(cls, clusters: Clusters, values: FloatArray, residuals: FloatArray) -> "Exchangeable":
        """With the variances that the analysis of variance finds in the residuals."""
        groups, n = clusters.groups, values.shape[1]
        if clusters.strata:
            return cls(clusters, True, groups.sizes * 0)
        if squared_norm(groups.means_and_deviations(values)[1]) <= LEAST_VARIANCE * n:
            return cls.of_means(clusters)
        within = squared_norm(groups.means_and_deviations(residuals)[1])
        noise = within / (n - groups.count) + LEAST_VARIANCE
        excess = squared_norm(residuals) - within - (groups.count - 1) * noise
        ratio = min(max(excess / (n - squared_norm(groups.sizes) / n) / noise, 0), _LARGEST_RATIO)
        return cls(clusters, True, (1 + groups.sizes * ratio) ** -0.5)

    @classmethod
    def of_means(cls, clusters: Clusters) -> "Exchangeable":
        return cls(clusters, False, clusters.groups.sizes**-0.5)

    @property
    def dimensions(self) -> Indices:
        """Of the deviations, and of the means."""
        groups, strata = self.clusters.groups, self.clusters.strata
        within = groups.codes.shape[0] - (strata or groups).count
        return np.array([within * self.within, 0 if strata else groups.count])

    def __call__(self, rows: FloatArray) -> FloatArray:
        if self.clusters.strata:
            return self.clusters.centred(rows)
        groups = self.clusters.groups
        means = groups.sums(rows) / groups.sizes
        if self.within:
            return rows + groups.at_rows(means * (self.between - 1))
        return groups.at_rows(means * self.between)

    def model(self, terms: FloatArray) -> Model:
        return Model.of(terms, self, int(self.dimensions.sum()))


@dataclass(frozen=True)
class Fit:
    """A variable's features, and the weights that it takes as the response."""

    features: Features
    weights: Exchangeable

    @classmethod
    def of(cls, lines: Lines, clusters: Clusters) -> "Fit":
        (linear, mains), values = clusters.terms, standardised(lines.main)
        weights = Exchangeable.of(clusters, values, values)
        if clusters.z:
            weights = Exchangeable.of(
                clusters, values, values - weights.model(linear).fitted(values)
            )
        features = Features.of(lines, weights.model(linear), mains, centre=clusters.centred)
        if features.places:
            trend = features.rows[features.places[Block.TREND], :]
            weights = Exchangeable.of(clusters, values, trend)
        return cls(features, weights)


def cluster_evidence(
    variables: Mapping[int, Lines],
    pairs: Sequence[tuple[int, int]],
    clusters: Clusters,
    execution: Execution,
) -> list[Evidence]:
    """For each pair of keys of `variables`. A constant is independent of everything."""
    fits = {j: Fit.of(lines, clusters) for j, lines in variables.items() if lines.rows.shape[0]}
    found = []
    for x, y in pairs:
        constant = x not in fits or y not in fits
        found.append(Evidence() if constant else Evidence.of(_tested(fits[x], fits[y], execution)))
        execution.advance(1 / len(pairs))
    return found


def _tested(x: Fit, y: Fit, execution: Execution) -> list[Tested]:
    """Each variable on the other, with its own weights; and the same for the clusters' means."""
    passes, clusters = [(pairings([_TREND]), y.weights, x.weights)], x.weights.clusters
    if x.weights.within and y.weights.within and not clusters.strata:
        means = Exchangeable.of_means(clusters)
        passes.append((list(_OF_MEANS), means, means))
    found = list[Tested]()
    for every, of_y, of_x in passes:
        ways = (
            _regressed(x.features, y.features, of_y, every, execution),
            _regressed(y.features, x.features, of_x, every, execution),
        )
        trends = [way.pop(every[0]) for way in ways if every[0] in way]
        found += [*_either(trends), *ways[0].values(), *ways[1].values()]
    return found


def _either(trends: Sequence[Tested]) -> Sequence[Tested]:
    """The trends of y on x and of x on y as one. They differ only in their weights on the rows.

    So they mostly agree, and their p-values' geometric mean loses less than Bonferroni's rule does.
    """
    if len(trends) < 2:
        return trends
    a, b = sorted(trends, key=lambda each: each.pvalue)
    pvalue = min(a.pvalue**0.5 * b.pvalue**0.5, 2 * a.pvalue)
    return [Tested(0, a.weight + b.weight, pvalue, max(a.correlation, b.correlation))]


def _regressed(
    x: Features, y: Features, weights: Exchangeable, every: Sequence[Pairing], execution: Execution
) -> dict[Pairing, Tested]:
    """y on x and the terms of both: post-double-selection (Belloni, Chernozhukov, Hansen 2014)."""
    if not (every := [e for e in every if e.predictor in x.places and e.response in y.places]):
        return {}
    xp, groups = namespace(x.rows), weights.clusters.groups
    shared = weights.clusters.terms[0].shape[0]
    model = weights.model(
        xp.concat([x.terms, y.terms[shared:, :]]) if y.terms.shape[0] > shared else x.terms
    )
    of_means = to_host(xp.sum(groups.sums(model.basis) ** 2, axis=0) / groups.sizes)
    taken = np.array([model.dimensions - model.freedom - of_means.sum(), of_means.sum()])
    freedom = np.maximum(weights.dimensions - taken, 0)
    leverages = np.stack(
        [np.full_like(of_means, taken[0] / max(weights.dimensions[0], 1)), of_means]
    )

    def blocks(features: Features, wanted: set[Block]) -> dict[Block, _Whitened]:
        rows = model.rest(weights(features.rows))
        return {b: _Whitened.of(rows[features.places[b], :], groups) for b in wanted}

    us, vs = (
        blocks(x, {each.predictor for each in every}),
        blocks(y, {each.response for each in every}),
    )
    found = {}
    for pairing in every:
        sums = _sums(
            us[pairing.predictor], vs[pairing.response], groups, freedom, leverages, execution
        )
        for one in tested(sums, [0], np.array([pairing.weight])):
            found[pairing] = one
    return found


@dataclass(frozen=True)
class _Whitened:
    """A block, with each cluster's sum of `squares` of each feature.

    The first axis of the others runs over the deviations and the means. `parts` has each cluster's
    sum of squares of all features, and `skewness` has each feature's Σ u³ / Σ u².
    """

    rows: FloatArray
    squares: Floats
    parts: Floats
    skewness: Floats

    @classmethod
    def of(cls, block: FloatArray, groups: Groups) -> "_Whitened":
        rows, sizes = to_device(whitening(block), block) @ block, to_host(groups.sizes)
        powers = namespace(rows).stack([rows, rows * rows, rows * rows * rows])
        sums, squares, cubes = to_host(groups.sums(powers))
        means = sums / sizes
        second = np.stack([np.maximum(squares - sums * means, 0), sums * means])
        third = np.stack([cubes - 3 * means * squares + 2 * sums * means**2, sums**3 / sizes**1.5])
        skewness = third.sum(axis=2) / (second.sum(axis=2) + LEAST_VARIANCE)
        return cls(rows, squares, second.sum(axis=1), skewness)


def _sums(
    u: _Whitened,
    v: _Whitened,
    groups: Groups,
    freedom: Floats,
    leverages: Floats,
    execution: Execution,
) -> Sums:
    """`freedom` and `leverages` are those of the deviations, and then of the means."""
    pieces = spans(u.rows.shape[0], execution.chunk // v.rows.size)
    products = np.concatenate(
        [to_host(groups.sums(u.rows[a:b, None, :] * v.rows)) for a, b in pieces]
    )
    variances = u.parts.sum(axis=1) * v.parts.sum(axis=1) / np.where(freedom > 0.5, freedom, np.inf)
    shares = (variances + LEAST_VARIANCE**2) / (variances + LEAST_VARIANCE**2).sum()
    # Each cluster's share of the information (Carter, Schnepel and Steigerwald 2017). The weights
    # have made the means alike.
    within = np.sqrt(u.parts[0] * v.parts[0]) + LEAST_VARIANCE**2
    information = shares[0] * within / within.sum() + shares[1] / groups.count
    return Sums(
        products=products.transpose(2, 0, 1)[None],
        squares=u.squares.T[None],
        response_squares=v.parts.sum()[None],
        ranks=np.round([[u.parts.sum()], [v.parts.sum()]]),
        variance=variances.sum()[None],
        freedom=1 / (shares**2 / np.maximum(freedom, 0.5)).sum()[None],
        skewness=(u.skewness.T * shares @ v.skewness)[None],
        leverages=shares @ leverages,
        units=1 / (information @ information)[None],
    )
