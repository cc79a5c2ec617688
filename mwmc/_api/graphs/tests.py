"""The tests that the PC algorithm can run, each in the form that its search asks for.

A query that cannot be tested gets no answer, and so removes no edge.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from numbers import Real
from typing import Protocol, cast

from ..._core.execution import Execution
from ..._core.graphs import Answers, Given, Pair, Test
from ..._core.messages import Message, Option
from ..._inputs.columns import Column
from ..choice import varies
from ..tables import TableTest
from ..wit.call import wit
from ..wit.options import Regression
from ..wit.residuals import residuals


class HasPvalue(Protocol):
    @property
    def pvalue(self) -> float: ...


def default_test(table: TableTest) -> Test:
    def test(given: Given, pairs: Sequence[Pair]) -> Answers:
        with _naming([table.columns[node] for node in given]):
            yield from table(given, pairs)

    return test


def wavelet_test(
    columns: Sequence[Column],
    n_resamples: int,
    seed: int,
    execution: Execution,
    options: Mapping[str, object],
) -> Test:
    """`wit`, with each variable regressed once on each conditioning set."""
    mapping = {name: value for name, value in options.items() if name != "regression"}
    # `wit` checks the options, and takes columns that have been read.
    run = partial(
        cast("Callable[..., HasPvalue]", wit),
        n_resamples=n_resamples,
        rng=seed,
        workers=1,
        **mapping,
    )

    def test(given: Sequence[int], pairs: Sequence[Pair]) -> Answers:
        z = [columns[node] for node in given]

        def fit(node: int) -> Column:
            with _naming(z):
                return residuals(columns[node], z, cast("Regression", options["regression"]), seed)

        nodes = sorted({node for pair in pairs for node in pair})
        fits = dict(
            zip(nodes, execution.map(fit if z else columns.__getitem__, nodes), strict=True)
        )
        # If z determines a column, its residuals are 0.
        tested = [pair for pair in pairs if not z or all(varies(fits[node]) for node in pair)]
        pvalues = execution.map(lambda pair: run(fits[pair[0]], fits[pair[1]]).pvalue, tested)
        return zip(tested, pvalues, strict=True)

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
            if getattr(result, "testable", True):
                yield (x, y), float(pvalue)

    return test


@contextmanager
def _naming(given: Sequence[Column]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if not given:
            raise
        names = ", ".join(column.name for column in given)
        raise ValueError(
            Message(
                f"discover cannot condition on {names}, and with ",
                Option("max_depth", 0),
                f" conditions on nothing: {error}",
            )
        ) from error
