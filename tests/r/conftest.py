"""These tests need the R of scripts/setup-r to be active, as scripts/test-r makes it."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

import mwmc

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "r-bridge"

Run = Callable[..., subprocess.CompletedProcess[str]]

EMBEDDING = """
import sys, mwmc
mwmc.rbridge.attach()
from rpy2 import rinterface
rinterface.evalr(sys.argv[1])
"""


def run(*command: object, cwd: Path | None = None, **variables: str | None):
    """A variable of None is unset."""
    env = {name: value for name, value in (os.environ | variables).items() if value is not None}
    arguments = list(map(str, command))
    return subprocess.run(arguments, env=env, cwd=cwd, capture_output=True, text=True, timeout=300)


def succeeded(done: subprocess.CompletedProcess[str]) -> str:
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def library(tmp_path_factory) -> str:
    """A library in which the R package is installed by the manual's command."""
    folder = tmp_path_factory.mktemp("library")
    succeeded(run("R", "CMD", "INSTALL", "--no-docs", f"--library={folder}", PACKAGE))
    return str(folder)


@pytest.fixture(scope="session")
def transports(library) -> dict[str, Run]:
    """Each runs R code in a new process."""

    def by_reticulate(code: str):
        script = Path(library) / "script.R"
        script.write_text(f"library(mwmc)\n{code}")
        return run("Rscript", script, R_LIBS=library)

    def by_rpy2(code: str):
        return run(sys.executable, "-c", EMBEDDING, code, R_LIBS=None)

    return {"reticulate": by_reticulate, "rpy2": by_rpy2}


@pytest.fixture(params=["reticulate", "rpy2"])
def in_r(request, transports) -> Run:
    return transports[request.param]


@pytest.fixture(scope="session")
def r():
    """Evaluates code in this process's R, with the keyword arguments as variables."""
    mwmc.rbridge.attach()
    from rpy2 import rinterface

    def evaluate(code: str, **variables: object):
        function = rinterface.evalr(f"function({', '.join(variables)}) {{{code}}}")
        return function(**variables)

    return evaluate
