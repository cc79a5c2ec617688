"""A check for lack of fit: residuals should not resemble those of their neighbours in z."""

from ..arrays import FloatArray, as_floats, namespace
from ..groups import Groups
from ..regression.confounders import Confounders
from ..regression.replicates import intraclass_terms


def grid(z: Confounders) -> Groups:
    """About two cells a row, so that rows which share one are among the closest pairs."""
    xp, (d, n) = namespace(z.numeric), z.numeric.shape
    steps = max((2 * n) ** (1 / max(d, 1)) - 1, 1.5)
    labels = [*xp.unstack(xp.round(xp.tanh(z.numeric) * (steps / 2))), *z.codes]
    return Groups.of(labels) if labels else z.ties


def resemblance(residuals: FloatArray, cells: Groups) -> tuple[float, float]:
    """The intraclass correlation of the residuals, and that in standard errors; 0 if negative."""
    xp, squares = namespace(residuals), cells.sums(residuals * residuals)
    terms = intraclass_terms(cells.sums(residuals), squares, cells.sizes)
    shared, variance = (float(xp.sum(each)) for each in terms)
    if shared <= 0 or variance < 1e-12:
        return 0.0, 0.0
    return shared / float(squares @ as_floats(cells.sizes > 1)), shared / variance**0.5
