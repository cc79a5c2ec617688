"""Every public function that takes data, on a GPU and under array-api-strict, against the CPU."""

import inspect
import sys
from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mwmc
from mwmc._core.arrays import namespace, to_host
from mwmc._core.execution import GPU_CHUNK
from mwmc._core.screening.columns import screened, screened_together
from mwmc._inputs import devices
from tests.samples import gpu_or_skip, on_strict_device

N = 120


def described(result):
    """With the parts that are computed when they are first read."""
    numbers = [result.pvalue, result.tail_pvalue, result.strength.estimate]
    return [numbers, repr(result), result.regions, result.components]


def calls(move):
    rng = np.random.default_rng(0)
    z, e, f, w = rng.normal(size=(4, N))
    x, y = z + e, z + e + f
    wide, groups = rng.normal(size=(2, N, 12)), np.arange(N) // 6
    wide[1, :, 0] += 2 * wide[0, :, 0]
    gappy, rounded = np.where(np.arange(N) % 9, w, np.nan), y.round()
    x, y, z, w, gappy, rounded, groups = map(move, (x, y, z, w, gappy, rounded, groups))
    table = {"x": x, "y": y, "z": z}

    def test(*variables, **options):
        return lambda: described(mwmc.independence_test(*variables, rng=0, **options))

    def fields(result, *names):
        return [[getattr(result, name) for name in names]]

    def graph():
        found = mwmc.discover(table, rng=0)
        return [found.edges, found.separating_sets, repr(found)]

    return {
        "independence_test": test(x, y),
        "independence_test wide": test(*map(move, wide), n_resamples=99),
        "independence_test strata": test(x, y, strata=groups, n_resamples=99),
        "independence_test given": test(x, y, given=z),
        "independence_test cluster": test(x, y, cluster=groups),
        "independence_test serial": test(x, y, serial=True, max_lag=1),
        "wit": lambda: [repr(mwmc.wit(x, y, rng=0))],
        "coefficient": lambda: [mwmc.coefficient(x, y)],
        "screen": lambda: [mwmc.screen({**table, "a": gappy, "b": rounded}, effects=1, rng=0)],
        "screen given": lambda: [mwmc.screen(table, given="z", rng=0)],
        "discover": graph,
        "select": lambda: [mwmc.select(table, target="y", rng=0)],
        "check_graph": lambda: [mwmc.check_graph(table, [("z", "x"), ("z", "y")], rng=0)],
        "u_covariance": lambda: [mwmc.u_covariance(x, y, given=z)],
        "conditional_rv": lambda: [mwmc.conditional_rv(x, y, given=z)],
        "conditional_rv_test": lambda: fields(
            mwmc.conditional_rv_test(x, y, given=z, n_resamples=99, rng=0), "statistic", "pvalue"
        ),
    }


@cache
def on_the_cpu(name):
    return calls(np.asarray)[name]()


def test_every_function_with_a_backend_is_covered():
    public = (getattr(mwmc, name) for name in mwmc.__all__)
    functions = [f for f in public if inspect.isfunction(f)]
    expected = {f.__name__ for f in functions if "backend" in inspect.signature(f).parameters}
    assert {name.split()[0] for name in calls(np.asarray)} == expected


@pytest.mark.parametrize("move", [on_strict_device, gpu_or_skip], ids=["strict", "gpu"])
@pytest.mark.parametrize("name", calls(np.asarray))
def test_a_device_gives_the_cpus_result(name, move):
    for found, expected in zip(calls(move)[name](), on_the_cpu(name), strict=True):
        if isinstance(expected, pl.DataFrame):
            assert_frame_equal(found, expected)
        elif isinstance(expected, str | dict):
            assert found == expected
        else:
            np.testing.assert_allclose(found, expected, rtol=1e-5)


@pytest.mark.parametrize("move", [on_strict_device, gpu_or_skip], ids=["strict", "gpu"])
def test_clip_and_vecdot_are_numpys(move):
    a = np.random.default_rng(0).normal(size=(3, 5))
    xp = namespace(moved := move(a))
    with devices.current([moved]):
        np.testing.assert_array_equal(to_host(xp.clip(moved, -0.5, 0.5)), a.clip(-0.5, 0.5))
        np.testing.assert_allclose(to_host(xp.vecdot(moved, moved[0, :])), a @ a[0])


def test_columns_that_are_screened_together_come_out_as_each_alone():
    rng = np.random.default_rng(0)
    columns = [rng.normal(size=50), rng.poisson(1, 50) * 1.0, np.zeros(50), np.zeros(50)]
    for column, found in zip(columns, screened_together(columns), strict=True):
        np.testing.assert_equal(vars(found), vars(screened(column, np.zeros(50, bool), False)))


def test_strata_of_any_sizes_take_few_fft_lengths(monkeypatch):
    """Each shape takes a plan, of which CuPy keeps 16."""
    shapes = set()

    def recorded(transform, values, **options):
        shapes.add((transform, values.shape))
        return transform(values, **options)

    for name in ("rfft", "irfft"):
        monkeypatch.setattr(np.fft, name, partial(recorded, getattr(np.fft, name)))
    strata = np.repeat(np.arange(40), np.r_[2:40, 100, 300])
    x, y = np.random.default_rng(0).normal(size=(2, len(strata)))
    mwmc.independence_test(x, y, strata=strata, rng=0)  # builds the matrices of short cycles
    shapes.clear()
    mwmc.independence_test(x, y, strata=strata, rng=0)
    assert 0 < len(shapes) <= 16


class Device:
    """Stands in for CuPy's."""

    current = None

    def __init__(self, name):
        self.name = name

    def __str__(self):
        return self.name

    def __enter__(self):
        Device.current = self.name

    def __exit__(self, *_):
        Device.current = None


@pytest.fixture
def cupy(monkeypatch):
    module = SimpleNamespace(__version__="14.0.0", ndarray=SimpleNamespace)
    monkeypatch.setitem(sys.modules, "cupy", module)
    return module


def test_the_arguments_device_is_current_for_the_call(cupy):
    first, second = (SimpleNamespace(device=Device(name)) for name in ("0", "1"))
    call = devices.on_their_device(lambda *_, **__: Device.current)
    assert (call("x", data={"x": second}), call([second]), call(np.zeros(1))) == ("1", "1", None)
    assert Device.current is None
    with pytest.raises(ValueError, match=r"several GPUs \(0, 1\)"):
        call(first, second)
    cupy.__version__ = "13.6.0"
    with pytest.raises(ImportError, match="needs CuPy 14"):
        call(first)


@pytest.mark.parametrize(("free", "chunk"), [(2**36, GPU_CHUNK), (2**29, 2**23)])
def test_chunks_follow_the_free_memory(cupy, free, chunk):
    cupy.cuda = SimpleNamespace(Device=lambda: SimpleNamespace(mem_info=(free, 2**37)))
    cupy.get_default_memory_pool = lambda: SimpleNamespace(free_bytes=lambda: 2**29)
    assert devices.gpu_chunk(SimpleNamespace()) == chunk


def test_a_warning_points_at_the_caller():
    x, y = np.random.default_rng(0).normal(size=(2, 60)).repeat(2, axis=1)
    with pytest.warns(UserWarning, match="exact repeats") as caught:
        mwmc.independence_test(x, y)
    assert caught[0].filename == __file__
