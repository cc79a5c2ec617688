"""The rows that a result rests on, from which it describes the dependence when asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar

import numpy as np

from .._core.arrays import Floats, Indices, as_floats, gather, namespace, to_host
from .._core.bases.scaling import robustly_standardised
from .._core.effects.regions import Wavelets, adjusted_scores
from .._core.groups import Groups, indicators
from .._core.omnibus.maximum import WaveletPairs
from .._core.omnibus.variables import Binned
from .._core.regression.additive import in_units
from .._inputs.columns import Column
from .._inputs.devices import current
from .adjuster import Adjuster
from .choice import varies
from .display import category_order, in_order, is_measured
from .effects import Effects
from .regions import Regions, Scores, find_regions

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_MOST_INDICATOR_VALUES = 2**25


def _on_its_device(
    method: Callable[Concatenate["Study", Arguments], Value],
) -> Callable[Concatenate["Study", Arguments], Value]:
    @wraps(method)
    def wrapped(
        study: "Study", /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> Value:
        with current([study.x[0].values]):
            return method(study, *arguments, **options)

    return wrapped


@dataclass(frozen=True)
class Study:
    """Complete columns. `units` numbers each row's cluster, if rows are not independent.

    If `given` holds fits, `spent` counts the further degrees of freedom that they took.
    """

    x: tuple[Column, ...]
    y: tuple[Column, ...]
    given: tuple[Column, ...]
    strata: tuple[Column, ...]
    units: Indices | None
    spent: int = 0

    @classmethod
    def of(
        cls,
        x: Sequence[Column],
        y: Sequence[Column],
        given: Sequence[Column] = (),
        strata: Sequence[Column] = (),
        units: Indices | None = None,
    ) -> "Study":
        """With copies of the values, since the caller's arrays may change."""

        def copied(columns: Sequence[Column]) -> tuple[Column, ...]:
            return tuple(replace(c, values=namespace(c.values).concat([c.values])) for c in columns)

        return cls(copied(x), copied(y), copied(given), copied(strata), units)

    @cached_property
    @_on_its_device
    def effects(self) -> Effects:
        return Effects.of(self._adjuster, 0, 1)

    @cached_property
    @_on_its_device
    def components(self) -> dict[str, float]:
        """Each kind's share of the evidence, the greatest first."""
        evidence = self._adjuster.components(0, 1)
        total = sum(evidence.values()) or 1.0
        return {
            kind: evidence[kind] / total for kind in sorted(evidence, key=lambda k: -evidence[k])
        }

    @cached_property
    @_on_its_device
    def conditioned(self) -> bool:
        return any(map(varies, self.given + self.strata))

    @cached_property
    @_on_its_device
    def adjusted_columns(self) -> list[list[bool]]:
        """For x and for y, whether each column is shown less the confounders' effect."""
        return [[self.conditioned and is_measured(c) for c in side] for side in (self.x, self.y)]

    @_on_its_device
    def adjusted(self, column: Column) -> Column:
        """The column's mean plus its residuals. Categories count by their place in order."""
        column = in_order(column)
        if not self.conditioned:
            return column
        values = as_floats(column.values)
        scores, scale = robustly_standardised(values)
        residuals = self._adjuster.adjustments(0, 1)[0].residuals(scores)
        mean = namespace(values).sum(values / values.shape[0])
        return replace(column, values=mean + in_units(residuals, scale))

    @cached_property
    @_on_its_device
    def shown(self) -> list[list[Column]]:
        """x and y as regions and plots have them."""
        return [
            [(self.adjusted if flag else in_order)(c) for c, flag in zip(*side, strict=True)]
            for side in zip((self.x, self.y), self.adjusted_columns, strict=True)
        ]

    @_on_its_device
    def group_means(self, response: Column, by: Column) -> tuple[Floats, Floats]:
        """The values of `by`, and the response's least-squares mean at each, given z."""
        groups, y = Groups.of([by.values]), as_floats(self.adjusted(response).values)
        sizes, n = to_host(groups.sizes), y.shape[0]
        means = to_host(groups.sums(y / groups.at_rows(groups.sizes)))
        if self.conditioned and groups.count * n <= _MOST_INDICATOR_VALUES:
            # The residuals have lost the part of the groups' effect that z could mimic.
            freed = self._adjuster.adjustments(0, 1)[0].residuals(indicators(groups.codes))
            centre, gram = sizes @ means / n, to_host(freed @ freed.T)
            effects = np.linalg.lstsq(gram, sizes * (means - centre), rcond=1e-8)[0]
            means = centre + effects - sizes @ effects / n
        return to_host(as_floats(gather(by.values, groups.representatives))), means

    @_on_its_device
    def regions(
        self, exact: WaveletPairs | None, pvalue: float, alpha: float, most: int | None = None
    ) -> Regions:
        """Those with a p-value of at most `alpha`, by the `exact` test or else by formula.

        The formula's p-values are not taken to be below `pvalue`, which is that of the whole test.
        """
        if exact and exact.pvalues is not None:
            x, y = (_places(s.columns, c) for s, c in ((exact.x, self.x), (exact.y, self.y)))
            tables = exact.correlations, exact.scores, exact.pvalues
            scores = Scores(*(table[np.ix_(x, y)] for table in tables))
        elif pvalue <= alpha:
            correlations, logs = self._adjusted_scores
            scores = Scores(correlations, -logs, np.exp(logs.clip(max=0)).clip(min=pvalue))
        else:
            return Regions.none()
        i, j = scores.strongest(alpha, most)
        if not len(i):
            return Regions.none()
        return find_regions(*self._wavelets, scores, i, j, self._adjuster.adjustments(0, 1)[1])

    @cached_property
    def _adjuster(self) -> Adjuster:
        return Adjuster([self.x, self.y], self.given, self.strata, self.units, self.spent)

    @cached_property
    def _wavelets(self) -> tuple[Wavelets, Wavelets]:
        x, y = (
            Wavelets.of(
                [Binned.of(c.values, c.kind == "nominal", k) for k, c in enumerate(columns)]
            )
            for columns in self.shown
        )
        return x, y

    @cached_property
    def _adjusted_scores(self) -> tuple[Floats, Floats]:
        return adjusted_scores(*self._wavelets, self._adjuster.adjustments(0, 1)[1])

    def __getstate__(self) -> dict[str, object]:
        """Without the working arrays."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _places(owners: Indices, columns: Sequence[Column]) -> Indices:
    """Where the test has each wavelet of the columns as they are `shown`."""
    each = [np.flatnonzero(owners == k) for k in range(len(columns))]
    pairs = zip(each, columns, strict=True)
    return np.concatenate([at[category_order(c)] if c.kind == "nominal" else at for at, c in pairs])
