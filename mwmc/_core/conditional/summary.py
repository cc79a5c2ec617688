"""What the sums of products need of some variables of one layout, in one box."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import FloatArray, Floats, Indices, dots, namespace, to_device, to_host
from ..linalg import LEAST_VARIANCE, mean_squares
from ..regression.adaptive import Regression
from ..regression.candidates import penalty
from .features import Features
from .mixed_model import Spectrum


@dataclass(frozen=True)
class Summary:
    """Most arrays have an axis of features, and then one of variables. Missing rows hold 0.

    Attributes
    ----------
    scores, weights, roughness, variances, skewness
        As in `Features`.
    gram
        For each variable, the sums of products of its own scores.
    squares
        Those of the residuals.
    targets, regressed
        What each regression fitted, over its residual deviation; and the feature that it is of.
    directions, strengths, searches, owners
        For each term that they chose: the direction that it adds, its t-statistic, 2 log of the
        number of candidates that it was the best of, and (as two rows) its variable and regression.
    smoothness, band_smoothness
        λ / (1 + λ) for each coordinate outside the ties in z, and for each band.
    present, present_scores
        If a variable has gaps: 1 in the rows that it has, and that function's coordinates.
    """

    scores: FloatArray
    weights: Floats
    roughness: Floats
    variances: FloatArray
    gram: Floats
    skewness: Floats
    squares: FloatArray
    targets: FloatArray
    regressed: Indices
    directions: FloatArray
    strengths: Floats
    searches: Floats
    owners: Indices
    smoothness: FloatArray
    band_smoothness: Floats
    present: FloatArray | None
    present_scores: FloatArray | None

    @classmethod
    def of(cls, features: Features, spectrum: Spectrum, single: bool = False) -> "Summary":
        """Of one variable. With `single`, what grows with the rows is kept in float32."""
        xp, each, rows = namespace(features.residuals), features.regressions, features.residuals
        squares, targets = rows * rows, xp.stack([_in_standard_errors(one) for one in each])
        directions, gaps = xp.concat([one.directions for one in each]), spectrum.gaps
        owners = np.repeat(np.arange(len(each)), [len(one.penalties) for one in each])
        smoothness = spectrum.eigenvalues / (1 + spectrum.eigenvalues)

        def kept(values: FloatArray) -> FloatArray:
            return xp.astype(values, xp.float32) if single else values

        def of_rows(values: FloatArray) -> FloatArray:
            return kept(gaps.filled(values) if gaps else values)

        present = None if gaps is None else gaps.present[None, :]
        return cls(
            scores=kept(features.scores)[:, None, :],
            weights=features.weights[:, None, :],
            roughness=features.roughness[:, None],
            variances=of_rows(features.variances)[:, None, :],
            gram=to_host(dots(features.scores, features.scores))[None],
            skewness=features.skewness[:, None],
            squares=of_rows(squares)[:, None, :],
            targets=of_rows(targets)[:, None, :],
            regressed=features.regressed,
            directions=of_rows(directions),
            strengths=to_host(directions @ targets.T)[np.arange(len(owners)), owners],
            searches=np.concatenate([one.penalties for one in each]) - penalty(1),
            owners=np.array([np.zeros_like(owners), owners]),
            smoothness=kept(
                to_device(smoothness, rows) @ spectrum.bands[:, : spectrum.leaves.size]
            ),
            band_smoothness=smoothness,
            present=None if present is None else kept(present)[None, ...],
            present_scores=None
            if present is None
            else kept(spectrum.coordinates(present))[None, ...],
        )

    @classmethod
    def joined(cls, each: Sequence["Summary"]) -> "Summary":
        """Side by side. Either all have gaps, or none."""
        first, xp = each[0], namespace(each[0].scores)
        if len(each) == 1:
            return first

        def beside(parts: Sequence[FloatArray | None]) -> FloatArray:
            return xp.concat([part for part in parts if part is not None], axis=1)

        gaps = first.present is not None
        return cls(
            scores=beside([one.scores for one in each]),
            weights=np.concatenate([one.weights for one in each], axis=1),
            roughness=np.concatenate([one.roughness for one in each], axis=1),
            variances=beside([one.variances for one in each]),
            gram=np.concatenate([one.gram for one in each]),
            skewness=np.concatenate([one.skewness for one in each], axis=1),
            squares=beside([one.squares for one in each]),
            targets=beside([one.targets for one in each]),
            regressed=first.regressed,
            directions=xp.concat([one.directions for one in each]),
            strengths=np.concatenate([one.strengths for one in each]),
            searches=np.concatenate([one.searches for one in each]),
            owners=np.hstack([one.owners + np.array([[k], [0]]) for k, one in enumerate(each)]),
            smoothness=first.smoothness,
            band_smoothness=first.band_smoothness,
            present=beside([one.present for one in each]) if gaps else None,
            present_scores=beside([one.present_scores for one in each]) if gaps else None,
        )


def _in_standard_errors(regression: Regression) -> FloatArray:
    """The target, scaled so that its product with a unit vector is a t-statistic."""
    span, n = regression.span, regression.target.shape[0]
    variance = float(mean_squares(span.residuals(regression.target))) * n / max(n - span.rank, 1)
    return regression.target / float((variance + LEAST_VARIANCE**2) ** 0.5)
