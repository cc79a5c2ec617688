"""`mypy --strict` rejects misuses of the core's arrays and names, and nothing else."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

HEADER = """\
import numpy as np
from mwmc._core.arrays import *
from mwmc._core.components import Component, Transform, weighted_components
def use(host: Floats, places: Indices, floats: FloatArray, rows: IntArray) -> None:
    xp = namespace(floats)
"""
USES = [
    "_a: FloatArray = xp.sum(floats[rows, None] * host, axis=0) / 2",
    "_b: IntArray = xp.argsort(host) + places",
    "_c: Floats = to_host(floats[floats > 0] * as_floats(rows))",
    "_d: Indices = to_host(gather(rows, to_device(places, floats)))",
    'Component("new", lambda u: [u**3], Transform.LINE, omnibus=1)',
]
MISUSES = [
    "xp.no_such_function(floats)",
    "xp.linalg.no_such_function(floats)",
    "xp.sum(floats, axiss=3)",
    # Floats where indices are wanted
    "_e: Indices = host",
    "_f: Indices = to_host(floats)",
    "_g: IntArray = floats",
    "_h: IntArray = to_device(host, floats)",
    "_i: IntArray = xp.concat([floats, floats])",
    "gather(floats, floats)",
    "xp.take(floats, host)",
    "floats[floats]",
    "rows * 0.5",
    # A device array where a host one is wanted
    "_j: Floats = floats",
    "_k: Indices = rows",
    "_l: Floats = to_device(host, floats)",
    "np.sum(floats)",
    "floats.tolist()",
    # Misspelt names
    "Transform.LIME",
    'Component("new", "line", Transform.LINE)',
    'Component("new", Transform.LINE, Transform.LINE, omnibuss=1)',
    'weighted_components("sceen")',
]


def test_each_misuse_is_a_type_error(tmp_path):
    pytest.importorskip("mypy")
    source = HEADER + "".join(f"    {line}\n" for line in USES + MISUSES)
    (tmp_path / "user.py").write_text(source)
    # From the root, mypy takes the project's settings and the cache of its last run.
    command = [sys.executable, "-m", "mypy", tmp_path / "user.py"]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    numbers = map(int, re.findall(r"user\.py:(\d+): error", report, re.MULTILINE))
    assert {source.splitlines()[number - 1].strip() for number in numbers} == set(MISUSES), report
