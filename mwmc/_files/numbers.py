"""Numbers as people write them: either decimal mark, thousands, currency, an accountant's minus."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from .._core.messages import Message, Option
from .._inputs.numbers import GROUP_SEPARATOR, MAYBE_THOUSANDS, WRITTEN, DecimalMark
from .body import Body

CURRENCY = r"\p{Sc}"
UNIT = r"( ?%| [\p{L}°/]+)$"


@dataclass(frozen=True)
class Numbers:
    """A column read under each decimal mark, with a null where a cell is no number under it."""

    text: pl.Series
    by_point: pl.Series
    by_comma: pl.Series

    @property
    def either(self) -> pl.Series:
        """Null only where a cell is a number under neither mark."""
        return self.read(".")

    def read(self, mark: DecimalMark) -> pl.Series:
        """A value that can be read in one way only is read that way, whatever the mark."""
        first, second = (self.by_point, self.by_comma)[:: 1 if mark == "." else -1]
        return first.fill_null(second)

    def proven_marks(self) -> set[DecimalMark]:
        """As `_inputs.numbers.proven_marks`, from the readings at hand."""
        point, comma = self.by_point.is_not_null(), self.by_comma.is_not_null()
        proofs: dict[DecimalMark, pl.Series] = {".": point & ~comma, ",": comma & ~point}
        return {mark for mark, proof in proofs.items() if proof.any()}


def read_numbers(text: pl.Series) -> Numbers:
    for dtype in (pl.Int64, pl.Int128):
        if text.drop_nulls().head(1).cast(dtype, strict=False).count():
            whole = text.cast(dtype, strict=False)
            if whole.count() == text.count():
                return Numbers(text, whole, whole)
    plain = text.cast(pl.Float64, strict=False)
    if plain.count() == text.count():
        return Numbers(text, plain, _by_comma_if_plain(text, plain))
    bare, unit = _bare(text)
    return Numbers(text, _parse(bare, ".") / unit, _parse(bare, ",") / unit)


def _by_comma_if_plain(text: pl.Series, plain: pl.Series) -> pl.Series:
    """`_parse` with a decimal comma, several times faster for text that has no comma."""
    cell = pl.lit(text)
    grouped = pl.when(cell.str.contains(f"^{MAYBE_THOUSANDS.pattern}$")).then(
        (plain * 1000).round()
    )
    values = grouped.when(~cell.str.contains(".", literal=True)).then(plain)
    return pl.select(values.alias(text.name)).to_series()


def _bare(text: pl.Series) -> tuple[pl.Series, int]:
    """The text without its unit and with a leading minus, and what to divide it by."""
    text = text.str.normalize("NFKC").str.replace_many(
        ["\u2212", "\u2013", "\u2019"], ["-", "-", "'"]
    )
    # Values in two currencies or units are not on one scale.
    if text.str.extract(f"({CURRENCY})").drop_nulls().n_unique() == 1:
        text = text.str.replace(f" ?{CURRENCY} ?", "")
    units = text.filter(text.str.contains(r"\d")).str.extract(UNIT).str.strip_chars().unique()
    if one_unit := len(units) == units.count() == 1:
        text = text.str.replace(UNIT, "")
    percent = one_unit and units[0] == "%"
    return text.str.replace(r"^\((.+)\)$|^([^-]+)-$", "-${1}${2}"), 100 if percent else 1


def _parse(text: pl.Series, mark: DecimalMark) -> pl.Series:
    digits = text.str.replace_all(GROUP_SEPARATOR[mark], "").str.replace(mark, ".", literal=True)
    valid = text.str.contains(WRITTEN[mark].pattern)
    values = pl.when(valid).then(digits.cast(pl.Float64, strict=False))
    return pl.select(values.alias(text.name)).to_series()


def settle_marks(
    columns: Sequence[Numbers], body: Body, decimal: DecimalMark | None
) -> list[pl.Series]:
    """Read values such as 1.234 by the mark that their column, or else the file, proves."""
    if decimal:
        return [numbers.read(decimal) for numbers in columns]
    proven = [numbers.proven_marks() for numbers in columns]
    in_file = set(body.marks).union(*proven)
    settled = []
    for numbers, marks in zip(columns, proven, strict=True):
        doubtful = numbers.text.filter(numbers.by_point != numbers.by_comma)
        if doubtful.is_empty():
            settled.append(numbers.either)
            continue
        marks = marks or in_file | _customary_marks(numbers, doubtful, body.separator, in_file)
        if len(marks) != 1:
            raise ValueError(
                Message(
                    f"{numbers.text.name!r} holds {doubtful[0]!r}, whose mark may be a decimal "
                    "one or group thousands; name the decimal mark with ",
                    Option("decimal", "."),
                    " or ",
                    Option("decimal", ","),
                )
            )
        settled.append(numbers.read(*marks))
    return settled


def _customary_marks(
    numbers: Numbers, doubtful: pl.Series, separator: str | None, in_file: set[DecimalMark]
) -> set[DecimalMark]:
    """Semicolons go with decimal commas, and other separators with decimal points."""
    has_points = doubtful.str.contains(".", literal=True).any()
    if separator != ";":
        return {"."} if has_points else set()
    three_decimals_throughout = len(doubtful) == numbers.either.count()
    return {","} if three_decimals_throughout and not has_points and not in_file else set()
