"""Power at each sample size, by simulation."""

from collections.abc import Iterable

import numpy as np

from ..._core.nulls.pvalues import pvalue_interval
from ..._inputs.options import DEFAULT_RESAMPLES, Seed, seed_from
from ..._inputs.running import running
from ..._inputs.sample import NanPolicy, read_sample
from ..._inputs.variables import Table, Variable
from ..independence.call import examine
from .options import checked_study
from .result import PowerCurve
from .samplers import Simulator, from_pilot, from_simulator


def power(
    x: Variable | None = None,
    y: Variable | None = None,
    *,
    n: int | Iterable[int],
    simulate: Simulator | None = None,
    alpha: float = 0.05,
    n_simulations: int = 200,
    data: Table | None = None,
    nan_policy: NanPolicy = "omit",
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> PowerCurve:
    """The power of `independence_test` at each sample size, from a pilot sample or a simulator.

    Parameters
    ----------
    x, y
        A pilot sample. Two single columns are smoothed into a model, so `n` may exceed their
        length. Vectors are subsampled, so it may not.
    n
        The sample sizes to try.
    simulate
        Instead of a pilot: a function of a size and a NumPy generator that returns `(x, y)`, or
        `(x, y, given)`.
    alpha
        The significance level at which a simulation counts as rejected, from 0.001.
    n_simulations
        Samples drawn at each size.
    data, nan_policy, rng, workers, progress
        As in `wit`.

    References
    ----------
    Morris, White and Crowther (2019). Using simulation studies to evaluate statistical methods.
    Statistics in Medicine 38.

    Clopper and Pearson (1934). The use of confidence or fiducial limits illustrated in the case
    of the binomial. Biometrika 26.

    Examples
    --------
    >>> import mwmc
    >>> def parabola(n, rng):
    ...     x = rng.normal(size=n)
    ...     return x, x**2 + rng.normal(size=n)
    >>> mwmc.power(simulate=parabola, n=[10, 200], n_simulations=20, rng=0).power[-1].item()
    1.0
    """
    study = checked_study(n, alpha, n_simulations)
    sizes, alpha, n_simulations = study.sizes, study.alpha, study.n_simulations
    seed = seed_from(rng)
    if simulate is None and x is not None and y is not None:
        draw = from_pilot(read_sample({"x": x, "y": y}, data, nan_policy, "numpy"), sizes[-1])
    elif callable(simulate) and x is None and y is None and data is None:
        draw = from_simulator(simulate, nan_policy)
    else:
        raise TypeError("give either a pilot sample, as x and y, or a function as simulate")

    generator, counts = np.random.default_rng(seed), [0] * len(sizes)
    with running(np.empty(0), sizes[-1], workers, progress) as execution:
        for i, size in enumerate(sizes):
            for _ in range(n_simulations):
                step = execution.portion(1 / (len(sizes) * n_simulations))
                sample = draw(size, generator)
                result = examine(sample, None, DEFAULT_RESAMPLES, seed_from(generator), step)
                counts[i] += result.pvalue <= alpha
    low, high = np.array([pvalue_interval(count, n_simulations) for count in counts]).T
    rates = np.array(counts) / n_simulations
    return PowerCurve(np.array(sizes), rates, low, high, alpha, n_simulations, seed)
