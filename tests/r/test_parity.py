"""Everything public in Python is in R, with the same options and defaults."""

import inspect
import tomllib
from operator import attrgetter

import pytest

import mwmc
from mwmc.rbridge._embedded import _code

from .conftest import ROOT, run, succeeded

IN_R = {
    "check_graph": "mwmc_check_graph",
    "coefficient": "mwmc_coefficient.default",
    "conditional_rv": "conditional_rv.default",
    "conditional_rv_test": "conditional_rv_test.default",
    "discover": "mwmc_discover",
    "independence_test": "mwmc_test.default",
    "power": "mwmc_power.default",
    "read_table": "mwmc_read_table",
    "screen": "mwmc_screen",
    "select": "mwmc_select",
    "u_covariance": "u_covariance.default",
    "wit": "wit_test.default",
    **{f"bounds.{name}": f"mwmc_{name}" for name in mwmc.bounds.__all__},
    **{f"datasets.{name}": f"mwmc_{name}" for name in mwmc.datasets.__all__},
    "IndependenceResult.regions_at": "mwmc_regions",
    "PowerCurve.sample_size": "mwmc_sample_size",
    "plot.graph": "plot.mwmc_graph",
    "plot.heatmap": "plot.mwmc_screen",
    "plot.scatter": "plot.mwmc_htest",
}
# The other panels of plot.mwmc_htest, whose options are among the scatter's.
PANELS = {"plot.lags", "plot.levels", "plot.null", "plot.summary"}

MEANINGLESS_IN_R = {
    "integrations": "plug-ins for Python's libraries; R has those for bnlearn and pcalg",
    "rbridge": "the bridge itself",
    "executor": "a Dask client is a Python object",
    "ax": "base graphics draw on the current device",
    "to_polars": "R has broom::tidy() and as.data.frame()",
    "to_bnlearn": "R has bnlearn::as.bn()",
    "to_networkx": "a Python library; igraph and bnlearn take as.matrix()",
}
# By R function: Python's options that R has not under that name, and R's that Python has not.
RESHAPED = {
    "mwmc_test.default": (set(), {"weights", "describe"}),
    "mwmc_regions": ({"self"}, {"result"}),
    "mwmc_sample_size": ({"self"}, {"curve"}),
    "plot.mwmc_graph": ({"result"}, {"x"}),
    "plot.mwmc_screen": ({"pairs"}, {"x"}),
    # The generic takes the name x for the result, so all rows come as data = list(x = , y = ).
    "plot.mwmc_htest": ({"result", "x", "y"}, {"x", "which"}),
}
# A result's attributes that have another name in an htest or a list, or are functions in R.
RENAMED = {
    "pvalue": "p.value",
    "method": "procedure",
    "to_dot": "dot",
    "to_dagitty": "dagitty",
}
AS_FUNCTIONS = {"regions", "regions_at"}


def public_functions():
    for name in set(mwmc.__all__) - set(MEANINGLESS_IN_R):
        value = getattr(mwmc, name)
        if inspect.ismodule(value):
            yield from (f"{name}.{member}" for member in value.__all__)
        elif not inspect.isclass(value):
            yield name


def test_every_function_is_in_r():
    assert set(public_functions()) == {name for name in IN_R if name[0].islower()} | PANELS
    scatter = set(inspect.signature(mwmc.plot.scatter).parameters)
    for panel in PANELS:
        assert set(inspect.signature(attrgetter(panel)(mwmc)).parameters) <= scatter


def test_every_export_of_r_is_in_python(r):
    mirrored = {name.removesuffix(".default") for name in IN_R.values() if "plot." not in name}
    own = {"mwmc_bnlearn_test", "mwmc_pcalg_test", "mwmc_install"}
    assert set(r('ls("mwmc")')) == mirrored | own


@pytest.mark.parametrize(("python", "name"), IN_R.items())
def test_options_and_defaults_agree(r, python, name):
    function = _code()[name]
    only_python, only_r = RESHAPED.get(name, (set(), set()))
    parameters = inspect.signature(attrgetter(python)(mwmc)).parameters
    options = [o for o in parameters if o not in only_python and o not in MEANINGLESS_IN_R]
    formals = r("as.character(names(formals(f)))", f=function)
    assert [formal for formal in formals if formal not in only_r | {"..."}] == options
    for option in options:
        written = r("deparse(formals(f)[[name]])", f=function, name=option)[0]
        default = parameters[option].default
        if (python, option) != ("IndependenceResult.regions_at", "alpha"):  # `regions` has it
            assert written == as_r(default), option


def as_r(default):
    if default is inspect.Parameter.empty:
        return ""
    if default is None or isinstance(default, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[default]
    if isinstance(default, str):
        return f'"{default}"'
    return "character()" if default == () else f"{default:g}"


def test_results_hold_every_attribute(r):
    cars = mwmc.datasets.auto_mpg().select("mpg", "weight", "modelyear")
    results = [
        mwmc.independence_test("mpg", "weight", data=cars),
        mwmc.wit("mpg", "weight", data=cars),
        mwmc.conditional_rv_test("mpg", "weight", given="modelyear", data=cars),
        mwmc.power("mpg", "weight", data=cars, n=50, n_simulations=2),
        mwmc.discover(cars, max_depth=0),
    ]
    classes = [value for value in map(mwmc.__dict__.get, mwmc.__all__) if inspect.isclass(value)]
    parts = {mwmc.WaveletPair, mwmc.WaveletSpan, mwmc.Estimate}  # of other results
    records = {found for found in classes if not issubclass(found, Warning)} - parts
    assert set(map(type, results)) == records
    for result in results:
        public = {name for name in dir(result) if not name.startswith("_")}
        wanted = {RENAMED.get(name, name) for name in public - AS_FUNCTIONS - set(MEANINGLESS_IN_R)}
        if isinstance(result, mwmc.CausalGraph):  # only an htest needs `method` for its title
            wanted = wanted - {"procedure"} | {"method"}
        assert wanted <= set(r("names(x)", x=mwmc.rbridge.to_r(result)))


def test_r_installs_what_python_depends_on(r, library):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = run("Rscript", "-e", "writeLines(mwmc:::python_packages())", R_LIBS=library)
    assert succeeded(listed).splitlines() == project["dependencies"]
    assert _code()["python_version"][0] == project["requires-python"]
    description = (ROOT / "r-bridge" / "DESCRIPTION").read_text()
    assert f"\nVersion: {project['version']}\n" in description
