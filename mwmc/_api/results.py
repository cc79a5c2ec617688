"""What the results of all tests share."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypedDict

from .._core.messages import Message, Option
from .._inputs.backends import backend_of
from .._inputs.columns import DataValue
from .._inputs.sample import Sample

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The outcome of a test.

    Attributes
    ----------
    statistic, pvalue
        Large statistics and small p-values speak for dependence.
    x, y, given
        The names of the columns tested.
    n, n_dropped
        Rows used, and rows dropped for a missing value.
    seed, backend
        With the same data and options, `rng=seed` repeats the run on either backend.
    """

    statistic: float
    pvalue: float
    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...]
    n: int
    n_dropped: int
    seed: int
    backend: str

    def to_polars(self) -> "pl.DataFrame":
        """The numbers and names, as one row."""
        import polars as pl

        return pl.DataFrame([self._row()])

    def _row(self) -> dict[str, object]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        row: dict[str, object] = dict.fromkeys(("x", "y", "given"))
        for name, value in values.items():
            if name.endswith("_interval"):
                stem = name.removesuffix("_interval")
                row[f"{stem}_low"], row[f"{stem}_high"] = value
            elif name in ("x", "y", "given", "strata", "cluster"):
                row[name] = ", ".join(value)
            elif isinstance(value, str | int | float | None) and not name.startswith("_"):
                row[name] = value
        return row

    @property
    def _p(self) -> str:
        """As "p = 0.02", or as "p <= 0.001" if no resample reached the statistic."""
        return f"p {'<=' if self._at_floor else '='} {self.pvalue:.3g}"

    @property
    def _at_floor(self) -> bool:
        return bool(self._resamples) and self.pvalue == 1 / (1 + self._resamples)

    @property
    def _resamples(self) -> int:
        return int(getattr(self, "n_resamples", 0))

    def _resampled_p(self, interval: tuple[float, float], noun: str = "permutations") -> str:
        if self._at_floor:
            return f"{self._p}: none of {self._resamples:,} {noun} looked as dependent"
        return (
            f"{self._p} from {self._resamples:,} {noun} "
            f"(95% Monte Carlo interval {interval[0]:.2g} to {interval[1]:.2g})"
        )

    def _report(self, title: str, lines: dict[str, str]) -> str:
        """The printed form: what was tested, on how many rows, and then `lines`."""
        condition = f" given {listed(self.given)}" if self.given else ""
        entries = {"rows": f"{self.n:,} used, {self.n_dropped:,} dropped as incomplete", **lines}
        if self._resamples:
            entries["repeat with"] = Option("rng", self.seed)
        width = max(map(len, entries))
        body = [Message(f"\n  {label:{width}}  ", text) for label, text in entries.items()]
        return Message(f"{title} of {listed(self.x)} and {listed(self.y)}{condition}", *body)


class Provenance(TypedDict):
    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...]
    n: int
    n_dropped: int
    seed: int
    backend: str


def provenance(sample: Sample, seed: int) -> Provenance:
    """The fields of a `Result` that say what was tested."""
    return Provenance(
        x=sample.names("x"),
        y=sample.names("y"),
        given=sample.names("given"),
        n=sample.n,
        n_dropped=sample.n_dropped,
        seed=seed,
        backend=backend_of(sample.variables["x"][0].values),
    )


def listed(names: tuple[str, ...]) -> str:
    if len(names) == 1:
        return names[0]
    shown = names if len(names) <= 5 else (*names[:3], f"and {len(names) - 3} more")
    return f"({', '.join(shown)})"


def stretch(name: str, low: DataValue | str, high: DataValue | str) -> str:
    """A part of a variable's range, with as many digits as tell its ends apart."""
    if isinstance(low, datetime | timedelta | str) or isinstance(high, datetime | timedelta | str):
        ends = [str(end).removesuffix(" 00:00:00") for end in (low, high)]
    else:
        digits = next((d for d in range(4, 17) if f"{low:.{d - 2}g}" != f"{high:.{d - 2}g}"), 4)
        ends = [f"{end:.{digits}g}" for end in (low, high)]
    return f"{name} = {ends[0]}" if low == high else f"{name} from {ends[0]} to {ends[1]}"
