"""The command's start-up time, and `read_table` beside Polars: python -m benchmarks.cli_speed."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import mwmc

from .timing import header, row, seconds

# Prints the megabytes that a read adds to the peak of a process of its own.
PEAK = """
import re, sys, mwmc, polars
peak = lambda: int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
read, before = {reader}, peak()
read(sys.argv[1], **{options})
print(peak() - before)
"""


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout


def start_up(folder):
    path = folder / "cars.csv"
    mwmc.datasets.auto_mpg().write_csv(path)
    test = "test FILE acceleration mpg"
    header("command", "seconds")
    for command in ("--help", test, f"{test} --given weight", "screen FILE"):
        arguments = [path if word == "FILE" else word for word in command.split()]
        row(f"`mwmc {command}`", f"{seconds(partial(python, '-m', 'mwmc', *arguments), 3):.2f}")
    imports = partial(python, "-c", "import numpy, polars, scipy.special")
    row("only importing NumPy, Polars and `scipy.special`", f"{seconds(imports, 3):.2f}")


def files(rows, folder):
    """Each file's description, its path, and the options of Polars' read_csv, if it is text."""
    rng = np.random.default_rng(0)
    numbers = pl.DataFrame(rng.normal(size=(rows, 8)).round(5)).with_columns(
        count=rng.poisson(20, rows), code=rng.integers(10**6, size=rows)
    )
    mixed = numbers.with_columns(
        site=pl.Series(["Köln", "Bern", "Wien"]).gather(rng.integers(3, size=rows)),
        day=pl.Series(rng.integers(20_000, size=rows)).cast(pl.Date),
    )
    path = folder / "table"
    numbers.write_csv(path)
    yield "CSV of numbers", path, {}
    mixed.write_csv(path)
    yield "CSV with labels and dates", path, {"try_parse_dates": True}
    path.write_text(numbers.write_csv(separator=";").replace(".", ","))
    yield "decimal commas", path, {"separator": ";", "decimal_comma": True}
    mixed.write_parquet(path)
    yield "Parquet", path, None


def wide_files(folder):
    rng, path = np.random.default_rng(0), folder / "table"
    answers = np.array(["yes", "no", "maybe", "often"])[rng.integers(4, size=(100, 1000))]
    for name, cells in (("labels", answers), ("numbers", rng.normal(size=(100, 1000)).round(4))):
        pl.DataFrame(cells).write_csv(path)
        yield f"1,000 columns of {name}", path, {}


def reading(sizes, folder):
    header("file", "rows", "MB", "`read_table`, s", "Polars, s", "ratio", "peak MB", "Polars' peak")
    for rows, made in [*((rows, files(rows, folder)) for rows in sizes), (100, wide_files(folder))]:
        for name, path, options in made:
            peer = "read_parquet" if options is None else "read_csv"
            calls = (mwmc, "read_table", {}), (pl, peer, options or {})
            ours, theirs = (seconds(partial(getattr(m, f), path, **o), 1.5) for m, f, o in calls)
            scripts = (PEAK.format(reader=f"{m.__name__}.{f}", options=o) for m, f, o in calls)
            peaks = [f"{float(python('-c', script, path)):.0f}" for script in scripts]
            times = f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.1f}"
            row(name, f"{rows:,}", f"{path.stat().st_size / 1e6:.0f}", *times, *peaks)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[10**5, 10**6])
    sizes = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        start_up(Path(folder))
        reading(sizes, Path(folder))


if __name__ == "__main__":
    main()
