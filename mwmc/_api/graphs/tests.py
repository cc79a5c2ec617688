"""The tests that `discover` runs, each in the form that its search asks for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Real
from typing import Any, Protocol, TypeVar, cast

from ..._core.arrays import Indices
from ..._core.execution import Execution
from ..._core.graphs import Answers, Pair, Test
from ..._core.messages import Message, Option
from ..._inputs.columns import Column, as_arrays
from ..._inputs.sample import Sample
from ..._inputs.variables import Variable
from ..independence.call import exact_strata, examine, rescuing_ties
from ..wit.call import wit
from ..wit.residuals import residuals

Fitted = TypeVar("Fitted")
Found = TypeVar("Found")

# The fits on one conditioning set that are held at a time take at most about this much.
HELD_BYTES = 10**9
# A fit has up to 16 features, each with its values and variances.
FIT_BYTES_A_ROW = 200
# An allowance for bias past the usual critical value leaves the regression test so little power
# that its failure to reject separates nothing.
POWERLESS_ALLOWANCE = 2.0


class HasPvalue(Protocol):
    @property
    def pvalue(self) -> float: ...


def default_test(
    columns: Sequence[Column], n_resamples: int, seed: int, execution: Execution
) -> Test:
    """`independence_test`, with each variable fitted once on each conditioning set."""
    from ..._core import conditional

    n = columns[0].values.shape[0]

    def test(given: Sequence[int], pairs: Sequence[Pair]) -> Answers:
        z = tuple(columns[node] for node in given)

        def permuted(x: int, y: int, cells: Indices | None) -> float:
            sample = Sample({"x": (columns[x],), "y": (columns[y],), "given": z}, n, 0)
            return examine(sample, None, n_resamples, seed, execution, cells).pvalue

        if (cells := exact_strata(z, ())) is not None or not z:
            yield from (((x, y), permuted(x, y, cells)) for x, y in pairs)
            return
        with _naming(z):
            confounders = conditional.prepare(*as_arrays(z))
        compared = _sharing_fits(
            lambda node: conditional.fit(*as_arrays([columns[node]]), confounders),
            lambda x, y: conditional.compare(x, y, confounders),
            pairs,
            n,
            execution,
        )
        for pair, evidence in compared:
            if (ties := rescuing_ties(evidence.allowance, z)) is not None:
                yield pair, permuted(*pair, ties)
            elif evidence.allowance <= POWERLESS_ALLOWANCE:
                yield pair, evidence.pvalue

    return test


def wavelet_test(
    columns: Sequence[Column],
    n_resamples: int,
    seed: int,
    execution: Execution,
    options: Mapping[str, Any],
) -> Test:
    """`wit`, with each variable regressed once on each conditioning set."""
    mapping = {name: value for name, value in options.items() if name != "regression"}

    def compare(x: Column, y: Column) -> float:
        return wit(
            cast("Variable", x.values),
            cast("Variable", y.values),
            n_resamples=n_resamples,
            rng=seed,
            workers=1,
            **mapping,
        ).pvalue

    def test(given: Sequence[int], pairs: Sequence[Pair]) -> Answers:
        z = [columns[node] for node in given]

        def fit(node: int) -> Column:
            with _naming(z):
                return residuals(columns[node], z, options["regression"], seed)

        n = columns[0].values.shape[0]
        return _sharing_fits(fit if z else columns.__getitem__, compare, pairs, n, execution)

    return test


def users_test(
    function: Callable[..., float | HasPvalue], names: Sequence[str], data: object
) -> Test:
    def test(given: Sequence[int], pairs: Sequence[Pair]) -> Answers:
        for x, y in pairs:
            z = [names[node] for node in given] or None
            result = function(names[x], names[y], given=z, data=data)
            pvalue = getattr(result, "pvalue", result)
            if (
                isinstance(pvalue, bool)
                or not isinstance(pvalue, Real)
                or not 0 <= float(pvalue) <= 1
            ):
                raise ValueError(
                    f"test returned {pvalue!r} for {names[x]!r} and {names[y]!r} given {z}; it "
                    "must return a p-value from 0 to 1, or a result that has one as pvalue"
                )
            if getattr(result, "allowance", 0) <= POWERLESS_ALLOWANCE:
                yield (x, y), float(pvalue)

    return test


@contextmanager
def _naming(given: Sequence[Column]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        names = ", ".join(column.name for column in given)
        raise ValueError(
            Message(
                f"discover cannot condition on {names}, and with ",
                Option("max_depth", 0),
                f" conditions on nothing: {error}",
            )
        ) from error


def _sharing_fits(
    fit: Callable[[int], Fitted],
    compare: Callable[[Fitted, Fitted], Found],
    pairs: Sequence[Pair],
    n: int,
    execution: Execution,
) -> Iterator[tuple[Pair, Found]]:
    """If all the fits would take too much memory, go tile by tile."""
    side = max(1, HELD_BYTES // (2 * FIT_BYTES_A_ROW * n))
    nodes = sorted({node for pair in pairs for node in pair})
    block = {node: place // side for place, node in enumerate(nodes)}
    tiles: dict[Pair, list[Pair]] = defaultdict(list)
    for x, y in pairs:
        tiles[block[x], block[y]].append((x, y))
    fits: dict[int, Fitted] = {}
    for _, tile in sorted(tiles.items()):
        needed = {node for pair in tile for node in pair}
        for node in fits.keys() - needed:
            del fits[node]
        new = sorted(needed - fits.keys())
        fits.update(zip(new, execution.map(fit, new), strict=True))
        answers = execution.map(lambda pair: compare(fits[pair[0]], fits[pair[1]]), tile)
        yield from zip(tile, answers, strict=True)
