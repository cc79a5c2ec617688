"""`mwmc check`, `mwmc select`, and the exports of `mwmc discover`."""

import json

import numpy as np
import polars as pl
import pytest

from mwmc._cli import main


@pytest.fixture
def run(tmp_path, capsys):
    a, e, f = np.random.default_rng(0).normal(size=(3, 150))
    pl.DataFrame({"a": a, "b": a + e, "c": a + e + f}).write_csv(path := tmp_path / "chain.csv")

    def output(command, *options):
        assert main([command, str(path), *map(str, options), "--seed", "0"]) == 0
        return " ".join(capsys.readouterr().out.split())

    return output


@pytest.mark.parametrize(("form", "name"), [("dagitty", "graph.txt"), ("bnlearn", "graph.csv")])
def test_a_discovered_graph_passes_its_check(run, tmp_path, form, name):
    run("discover", "--format", form, "--output", tmp_path / name)
    assert "None of its 1 tested independence failed" in run("check", tmp_path / name)


def test_a_wrong_graph_is_contradicted(run):
    said = run("check", "a -> b <- c <- skill")
    assert "contradict the graph: 1 of" in said
    assert said.endswith("Taken as unmeasured: skill.")
    assert " b,c,a," in run("check", "b -> a -> c", "--format", "csv")


def test_select(run):
    assert "b " in run("select", "--target", "c")
    (chosen,) = json.loads(run("select", "--target", "c", "--format", "json"))
    assert (chosen["column"], chosen["n"]) == ("b", 150)
