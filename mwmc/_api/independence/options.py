"""The options of `independence_test`, and its limits."""

from ..._core.messages import Message, Option
from ..._inputs.options import flag, whole_number
from ..._inputs.roles import XY
from ..._inputs.sample import Sample

# Every statistic of every permutation is held until they are ranked: about 4 GB at this many.
MOST_RESAMPLES = 10**7
# A numeric column counts once, and a categorical one once for each category.
MOST_COMPONENTS = 1000
MOST_COMPONENT_PAIRS = 250_000
MOST_LAGS = 500
# By default, lags reach this far, or a twentieth of the series if that is less.
DEFAULT_LAGS = 10


def checked_resamples(n_resamples: object) -> int:
    return whole_number("n_resamples", n_resamples, 1, MOST_RESAMPLES)


def check_serial(serial: bool, max_lag: int | None, grouped: bool) -> None:
    if flag("serial", serial) and grouped:
        raise ValueError(
            Message(
                Option("serial", True),
                " does not combine with strata or cluster: it takes one series of each variable. "
                "For many subjects' series, use ",
                Option("cluster", ...),
                " alone, which allows for any autocorrelation",
            )
        )
    if max_lag is not None and not serial:
        raise ValueError(Message(Option("max_lag"), " needs ", Option("serial", True)))


def lag_reach(max_lag: int | None, n: int) -> int:
    if max_lag is None:
        return min(DEFAULT_LAGS, n // 20)
    return whole_number("max_lag", max_lag, 0, min(MOST_LAGS, n // 4))


def require_few_components(sample: Sample) -> None:
    counts = {}
    for role in XY:
        columns = sample.variables[role]
        counts[role] = sum(len(c.labels) if c.kind == "nominal" else 1 for c in columns)
        if counts[role] > MOST_COMPONENTS:
            name = columns[0].name if len(columns) == 1 else role
            raise ValueError(
                f"{name} has {counts[role]:,} columns and categories, and the limit is "
                f"{MOST_COMPONENTS:,}; merge rare categories, or take principal components"
            )
    if counts["x"] * counts["y"] > MOST_COMPONENT_PAIRS:
        raise ValueError(
            f"x has {counts['x']} columns and categories and y has {counts['y']}, and their "
            f"product is limited to {MOST_COMPONENT_PAIRS:,}; merge rare categories, or take "
            "principal components"
        )
