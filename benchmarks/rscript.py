"""Peers that are written in R. The environment variable RSCRIPT may name another Rscript."""

import os
import subprocess
import tempfile
from pathlib import Path

import polars as pl


def on_tables(body, tables, notes=None):
    """For each table `d` and its text `note`, the line that the R code `body` prints."""
    with tempfile.TemporaryDirectory() as folder:
        for k, table in enumerate(tables):
            pl.DataFrame(table).write_csv(Path(folder, f"{k}.csv"))
            Path(folder, f"{k}.txt").write_text((notes[k] if notes else "") + "\n")
        code = f"""set.seed(1)
            for (k in 0:{len(tables) - 1}) {{
              d <- read.csv(paste0(k, ".csv"))
              note <- readLines(paste0(k, ".txt"))
              {body}
              cat("\\n")
            }}"""
        Path(folder, "peer.R").write_text(code)
        command = [os.environ.get("RSCRIPT", "Rscript"), "peer.R"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.splitlines()
