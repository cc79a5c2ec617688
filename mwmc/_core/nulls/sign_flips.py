"""The null law of |Σ wᵢ|², for independent vectors wᵢ of mean zero."""

from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, namespace, to_host


@dataclass(frozen=True)
class Sums:
    """Sums over observations of w, wwᵀ, |w|²wwᵀ, |w|⁴ and |w|⁶."""

    total: Floats
    gram: Floats
    weighted_gram: Floats
    fourth: float
    sixth: float

    @classmethod
    def of(cls, w: FloatArray) -> "Sums":
        """For vectors that are the columns of `w`."""
        xp = namespace(w)
        squares = xp.sum(w * w, axis=0)
        weighted = w * xp.sqrt(squares)
        fourths = squares * squares
        return cls(
            to_host(xp.sum(w, axis=1)),
            to_host(w @ w.mT),
            to_host(weighted @ weighted.mT),
            float(xp.sum(fourths)),
            float(fourths @ squares),
        )

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            self.total + other.total,
            self.gram + other.gram,
            self.weighted_gram + other.weighted_gram,
            self.fourth + other.fourth,
            self.sixth + other.sixth,
        )

    def cumulants(self) -> tuple[float, float, float]:
        """The first three cumulants of |Σ ±wᵢ|² under independent random signs."""
        gram = self.gram
        second: float = 2 * (np.sum(gram * gram) - self.fourth)
        third: float = 8 * (np.sum((gram @ gram - 3 * self.weighted_gram) * gram) + 2 * self.sixth)
        # When one observation outweighs the rest, as when two rare events coincide, signs hardly
        # move the sum, and any excess would seem huge. It then counts as a normal term would.
        if second < 2 * self.fourth:
            second, third = 2 * self.fourth, max(third, 8 * self.sixth)
        return float(np.trace(gram)), float(second), float(third)


def upper_tail(value: float, cumulants: tuple[float, float, float]) -> float:
    """The tail of the shifted chi-squared law with these cumulants (Pearson's type III)."""
    from scipy.special import chdtrc

    mean, variance, third = cumulants
    # One or two observations carry everything, so no choice of signs is surprising.
    if variance <= 1e-9 * mean**2 or third <= 1e-9 * variance**1.5:
        return 1.0
    degrees = 8 * variance**3 / third**2
    return float(
        chdtrc(degrees, max(0, degrees + (value - mean) * (2 * degrees / variance) ** 0.5))
    )
