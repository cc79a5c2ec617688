"""The test for time series: a nonlinear form of Granger's (1969), at each lag and each way.

A series less its fit on its own past is uncorrelated over time, so blocks of time can be the units.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import FloatArray, Indices, namespace, to_device, to_host
from ..execution import Execution, spans
from ..groups import indicators
from ..linalg import standardised
from ..regression.confounders import BOX_ROWS, Confounders
from .features import Block, Features, Lines, Pairing, pairings
from .jackknife import Evidence, Sums, Tested, tested
from .lagged import Whitened, at, joined, lagged, lagged_sums
from .seasons import periods
from .selection import Candidates, Model, smooth_bases, terms_of

# The level of x shows a weak effect best, and its innovation an effect among shared drivers.
_PAIRINGS = pairings(
    [
        Pairing(Block.TREND, Block.TREND, 0.25),
        Pairing(Block.INNOVATION, Block.TREND, 0.25),
        Pairing(Block.INNOVATION, Block.SPREAD, 0.04),
    ]
)
# An effect that is spread over many lags shows in none alone. This weight is on top of the others.
_DISTRIBUTED = Pairing(Block.RECENT, Block.TREND, 0.2)
# A series' own past goes this far back, with one lag for so many rows. The first lags may curve.
_MOST_ORDER, _ROWS_A_LAG, _CURVED_LAGS = 10, 20, 3
_BLOCKS = 100


@dataclass(frozen=True)
class Series:
    """Rows at ascending whole `times`, the largest lag to test, and the confounders."""

    times: Indices
    reach: int
    z: Confounders | None = None

    @property
    def order(self) -> int:
        return max(min(_MOST_ORDER, len(self.times) // _ROWS_A_LAG), 1)

    @property
    def fitted_rows(self) -> Indices:
        """Those that have a past, and follow no gap."""
        follows = np.diff(self.times, prepend=self.times[0]) == 1
        return np.flatnonzero(follows & (self.times >= self.times[0] + self.order))

    def before(self, rows: Indices, lags: Indices | int) -> Indices:
        """The last rows that are at least so many steps earlier, or else the first."""
        wanted = self.times[rows] - self.times[0] - np.asarray(lags)[..., None]
        places: Indices = self._latest[np.maximum(wanted, 0)]
        return places

    @cached_property
    def _latest(self) -> Indices:
        """The last row up to each time since the first."""
        return np.arange(len(self.times)).repeat(np.diff(self.times, append=self.times[-1] + 1))


@dataclass(frozen=True)
class Alignment:
    """The rows of x and of y that a `lag` pairs, their blocks, and `fits` of them from the past.

    The fits took `spent` degrees of freedom beyond their own number and the constant.
    """

    lag: int
    x: Indices
    y: Indices
    units: Indices
    fits: FloatArray
    spent: int


def series_evidence(
    x: Lines, y: Lines, series: Series, execution: Execution
) -> tuple[Evidence, Alignment | None]:
    """Long series are fitted stretch by stretch, which bounds the memory. The first is aligned."""
    if not (x.rows.shape[0] and y.rows.shape[0]):
        return replace(Evidence.of([], series.reach), testable=True), None
    fitted = series.fitted_rows
    pieces = spans(len(fitted), BOX_ROWS)
    blocks, first = -(-_BLOCKS // len(pieces)), list[tuple[_Stretch, _Fit, _Fit]]()

    def of_stretch(piece: tuple[int, int]) -> dict[tuple[int, Pairing], Sums]:
        stretch = _Stretch.of(series, fitted[slice(*piece)], x, y)
        of_x, of_y = stretch.fit(x), stretch.fit(y)
        if piece == pieces[0]:
            first.append((stretch, of_x, of_y))
        found = {
            (sign, pairing): sums
            for sign, way in ((1, (of_x, of_y)), (-1, (of_y, of_x)))
            for pairing, sums in stretch.regressed(*way, blocks, execution).items()
        }
        execution.advance(1 / len(pieces))
        return found

    parts = list((execution if len(pieces) > 1 else execution.inline()).map(of_stretch, pieces))
    lags, found, pooled = np.arange(series.reach + 1), list[Tested](), list[Tested]()
    # Near lags count most. Lag 0 is tested both ways.
    weights = np.where(lags, 1 / (1 + lags), 1 / 2)
    for key in dict.fromkeys(key for part in parts for key in part):
        sums = joined([part[key] for part in parts if key in part])
        sign, pairing = key
        if pairing is _DISTRIBUTED:
            pooled += tested(sums, [sign], pairing.weight * weights.sum(keepdims=True))
        else:
            found += tested(sums, (sign * lags).tolist(), pairing.weight * weights)
    evidence, (stretch, of_x, of_y) = Evidence.of(found, series.reach, pooled), first[0]
    return evidence, stretch.aligned(x, y, evidence.lag, of_x, of_y)


@dataclass(frozen=True)
class _Fit:
    """A series given the exogenous terms, as a predictor; and given its past too, as a response."""

    level: Features
    innovation: Features


@dataclass(frozen=True)
class _Stretch:
    """Some fitted rows, and the terms that both series share there.

    Attributes
    ----------
    fixed
        The constant, time, the seasons and the present confounders.
    drivers, clock
        The smooth bases of the confounders, at every lag; and that of time.
    """

    series: Series
    rows: Indices
    fixed: FloatArray
    drivers: list[FloatArray]
    clock: FloatArray

    @classmethod
    def of(cls, series: Series, rows: Indices, x: Lines, y: Lines) -> "_Stretch":
        xp, times = namespace(x.rows), series.times[rows]
        (clock,) = smooth_bases(to_device((times - times.mean())[None] / np.ptp(times), x.rows), 1)
        fixed = [xp.ones_like(clock[:1, :]), clock[:1, :]]
        drivers: list[FloatArray] = []
        if z := series.z:
            places = series.before(rows, np.arange(max(series.reach, series.order) + 1))
            start, stop = int(places.min()), int(places.max()) + 1
            linear, bases = terms_of(z, slice(start, stop), len(places))
            fixed.append(at(linear, rows - start))
            drivers = [at(basis, earlier - start) for earlier in places for basis in bases]
        # A season shows best against the white noise that a short past leaves.
        rests = []
        for main in (x.main, y.main):
            model = _model(xp.concat([*fixed, at(main, series.before(rows, 1))]))
            rests.append(to_host(model.rest(at(main, rows))))
        for period in sorted({p for rest in rests for p in periods(rest, times)}):
            fixed.append(standardised(indicators(to_device(times % period, clock))))
        return cls(series, rows, xp.concat(fixed), drivers, clock)

    def fit(self, whole: Lines) -> _Fit:
        xp, main = namespace(self.fixed), whole.main
        lines = Lines(at(whole.rows, self.rows), whole.numeric)
        lags = 1 + np.arange(max(self.series.order // main.shape[0], 1))
        past = [at(main, rows) for rows in self.series.before(self.rows, lags)]
        recent = xp.concat(past[:_CURVED_LAGS])
        own = smooth_bases(recent, len(self.drivers) + recent.shape[0])
        return _Fit(
            Features.of(
                lines,
                _model(self.fixed),
                Candidates.of(self.drivers) if self.drivers else None,
                (Block.BEND, Block.WAVES, Block.SHAPES),
            ),
            Features.of(
                lines,
                _model(xp.concat([self.fixed, *past])),
                Candidates.of([self.clock, *own, *self.drivers]),
                (Block.SPREAD, Block.SHAPES),
            ),
        )

    def aligned(self, x: Lines, y: Lines, lag: int, x_fit: _Fit, y_fit: _Fit) -> Alignment:
        """Both are fitted on what either's innovation needed, at its own time.

        With the response's terms alone, a persistent predictor would keep its past, and the slope
        on it would shrink towards 0.
        """
        xp, (earlier,) = namespace(self.fixed), self._earlier(np.array([abs(lag)]))
        paired = np.flatnonzero(earlier < len(self.rows))
        at_x, at_y = (paired, earlier[paired]) if lag < 0 else (earlier[paired], paired)
        of_x, of_y = self.rows[at_x], self.rows[at_y]
        terms = xp.concat([at(x_fit.innovation.terms, at_x), at(y_fit.innovation.terms, at_y)])
        both = xp.concat([at(x.main, of_x), at(y.main, of_y)])
        model, blocks = _model(terms), np.arange(len(paired)) // -(-len(paired) // _BLOCKS)
        spent = max(len(paired) - model.freedom - both.shape[0] - 1, 0)
        return Alignment(lag, of_x, of_y, blocks, both - model.rest(both), spent)

    def _earlier(self, lags: Indices) -> Indices:
        """For each lag and row, the place of the row that much earlier, or one past the last."""
        times = self.series.times[self.rows] - self.series.times[self.rows[0]]
        places = np.full(times[-1] + 1 + lags[-1], len(times))
        places[times] = np.arange(len(times))
        earlier: Indices = places[times - lags[:, None]]
        return earlier

    def regressed(
        self, predictor: _Fit, response: _Fit, blocks: int, execution: Execution
    ) -> dict[Pairing, Sums]:
        """The response's innovation on the predictor, at lags from 0."""
        xp, y = namespace(self.fixed), response.innovation
        x = {block: predictor.level.rows[own, :] for block, own in predictor.level.places.items()}
        if x and (own := predictor.innovation.places.get(Block.TREND)):
            x[Block.INNOVATION] = predictor.innovation.rows[own, :]
        model = _model(y.terms)
        earlier = self._earlier(np.arange(self.series.reach + 1))
        every = [e for e in _PAIRINGS if e.predictor in x and e.response in y.places]
        if Block.INNOVATION in x and y.places and len(earlier) > 2:
            # Linearly declining weights, over the lags from 1.
            recent = lagged(x[Block.INNOVATION], earlier[1 : 1 + _MOST_ORDER])
            declining = to_device(np.linspace(1, 0, recent.shape[1], endpoint=False), recent)
            x[Block.RECENT], every = declining @ recent, [*every, _DISTRIBUTED]
        # Calm and wild spells last, so spreads and shapes are also freed of the past spread.
        of_spread = model
        if own := y.places.get(Block.SPREAD):
            past = lagged(
                xp.sum(y.rows[own, :], axis=0)[None, :],
                self._earlier(1 + np.arange(self.series.order)),
            )
            of_spread = model.extended(past[0, ...])
        vs = {
            block: Whitened.of(
                (model if block is Block.TREND else of_spread).rest(y.rows[y.places[block], :]),
                blocks,
            )
            for block in {each.response for each in every}
        }
        found: dict[Pairing, Sums] = {}
        for block, rows in x.items():
            places = earlier[:1] if block is Block.RECENT else earlier
            responses = {each: vs[each.response] for each in every if each.predictor is block}
            found |= lagged_sums(rows, places, responses, model, execution)
        return found


def _model(terms: FloatArray) -> Model:
    return Model.of(terms, lambda rows: rows, terms.shape[1])
