"""Imports point one way: edges, public functions, input, core."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import mwmc

ROOT = Path(mwmc.__file__).parent
CORE, INPUT, PUBLIC, EDGE = range(4)
EDGES = {
    "",
    "__init__",
    "__main__",
    "_cli",
    "_files",
    "datasets",
    "integrations",
    "plot",
    "rbridge",
}
CORE_LIBRARIES = {"array_api_compat", "numpy", "scipy", "threadpoolctl"}


def layer(module):
    part = [*module.split("."), ""][1]
    return {"_core": CORE, "_inputs": INPUT}.get(part, EDGE if part in EDGES else PUBLIC)


def imported(path, package):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", sorted({p.relative_to(ROOT).parts[0] for p in ROOT.rglob("*.py")}))
def test_nothing_imports_from_a_layer_above(part):
    for path in [ROOT / part] if part.endswith(".py") else (ROOT / part).rglob("*.py"):
        names = path.relative_to(ROOT.parent).with_suffix("").parts
        own = layer(".".join(names))
        for module in imported(path, ".".join(names[:-1])):
            library = module.split(".")[0]
            if library == "mwmc":
                assert layer(module) <= own, f"{path} imports {module}"
            elif own == CORE:
                assert library in CORE_LIBRARIES | sys.stdlib_module_names, f"{path}: {module}"


def test_no_imports_form_a_cycle():
    """Imports inside functions count too."""
    paths = {
        path: path.relative_to(ROOT.parent).with_suffix("").parts for path in ROOT.rglob("*.py")
    }
    modules = {".".join(names).removesuffix(".__init__"): path for path, names in paths.items()}

    def module_of(name):
        return name if name in modules else name.rpartition(".")[0]

    graph = {
        module: set(map(module_of, imported(path, ".".join(paths[path][:-1]))))
        for module, path in modules.items()
    }
    assert "mwmc._inputs.frames" in graph["mwmc._inputs.variables"]
    TopologicalSorter(graph).prepare()  # raises a CycleError that lists the modules
