"""Which lenses meet, and how much each meeting counts."""

from dataclasses import dataclass

# Small samples can show little but a trend, so its weight doubles at this size and grows below it.
SMALL_SAMPLE = 100


@dataclass(frozen=True)
class Term:
    """A lens of x and a lens of y, by name, and the weight of their statistic."""

    x: str
    y: str
    weight: float


def _both_ways(one: str, other: str, weight: float) -> tuple[Term, Term]:
    return Term(one, other, weight / 2), Term(other, one, weight / 2)


def recipe(n: int) -> tuple[Term, ...]:
    """Every term. Those whose lenses a variable lacks are passed over."""
    return (
        Term("trend", "trend", 1 + (SMALL_SAMPLE / n) ** 2),
        Term("tails", "tails", 1.5),
        Term("edges", "edges", 1.5),
        Term("parabola", "parabola", 0.6),
        Term("texture", "texture", 1.0),
        Term("patches", "patches", 0.6),
        *_both_ways("waves", "line", 1.0),
        # Variables with several columns have these lenses, and lend them to the other variable.
        Term("score", "score", 0.5),
        Term("contrasts", "contrasts", 0.5),
        Term("size", "size", 1.0),
        Term("squares", "squares", 0.5),
        *_both_ways("size", "line", 1.0),
        *_both_ways("products", "line", 1.0),
        *_both_ways("product", "score", 0.5),
        Term("quadratic", "quadratic", 1.0),
        Term("kernel", "kernel", 1.0),
        # Strata add these.
        Term("line by stratum", "line", 1.5),
    )
