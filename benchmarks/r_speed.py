"""What R adds to a call, and `mwmc_test` beside energy and XICOR, through both transports.

    source .renv/activate; python -m benchmarks.r_speed [reticulate|rpy2] [overhead|large|peers]

The timing is done from R, in r_speed.R. The Python call is timed in the same process, in turns.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import mwmc

ROOT = Path(__file__).parents[1]
SCRIPT = str(Path(__file__).with_suffix(".R"))


@cache
def sample(path):
    return np.fromfile(path).reshape(2, -1)


def python_seconds(name, path):
    x, y = sample(path)
    options = {} if name == "coefficient" else {"rng": 1}
    start = time.perf_counter()
    getattr(mwmc, name)(x, y, **options)
    return time.perf_counter() - start


def by_reticulate(parts):
    code = f"""library(mwmc); source("{SCRIPT}"); invisible(mwmc_coefficient(1:9, 1:9))
        timer <- reticulate::import_from_path("r_speed", dirname("{SCRIPT}"))$python_seconds
        report("reticulate", timer, commandArgs(TRUE))"""
    with tempfile.TemporaryDirectory() as library:
        env = os.environ | {"R_LIBS": library}
        install = ["R", "CMD", "INSTALL", "--no-docs", ROOT / "r-bridge"]
        subprocess.run(install, env=env, check=True, capture_output=True)
        subprocess.run(["Rscript", "-e", code, *parts], env=env, check=True)


def by_rpy2(parts):
    from rpy2 import rinterface

    mwmc.rbridge.attach()
    timer = rinterface.rternalize(lambda name, path: python_seconds(name[0], path[0]))
    rinterface.baseenv["source"](SCRIPT)
    rinterface.globalenv["report"]("rpy2", timer, rinterface.StrSexpVector(parts))


if __name__ == "__main__":
    transports = {"reticulate": by_reticulate, "rpy2": by_rpy2}
    parts = [word for word in sys.argv[1:] if word not in transports]
    for name in [word for word in sys.argv[1:] if word in transports] or transports:
        transports[name](parts or ["overhead", "large", "peers"])
