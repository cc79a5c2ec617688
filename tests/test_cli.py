import csv
import io
import json
import os
import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import mwmc
from mwmc._cli import main
from mwmc._cli.wording import for_command_line
from mwmc._core.messages import message_of

CARS = "example:auto_mpg"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")

    def command(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 200))
    columns = {"a": a, "b": b, "c": a + b + 0.5 * noise, "site": rng.integers(1, 4, 200)}
    frame = pl.DataFrame({"id": [f"P{i}" for i in range(200)], **columns})
    frame.write_csv(tmp_path / "data.csv")
    return frame


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ([], {}),
        (["--given", "c"], {"given": "c"}),
        (["--given", "c,site"], {"given": ["c", "site"]}),
        (["--given", "C", "site"], {"given": ["c", "site"]}),
        (["--strata", "site", "--n-resamples", 99], {"strata": "site", "n_resamples": 99}),
        (["--cluster", "id"], {"cluster": "id"}),
        (["--serial", "--max-lag", 2], {"serial": True, "max_lag": 2}),
    ],
)
def test_a_test_equals_the_library(run, table, arguments, options):
    status, out, err = run(
        "test", "data.csv", "a", "b", "--seed", 3, "--format", "json", *arguments
    )
    expected = mwmc.independence_test("a", "b", data=table, rng=3, **options)
    found = json.loads(out)
    assert (status, err) == (0, "")
    assert len(found.pop("regions")) == expected.regions.height
    assert found == expected.to_polars().row(0, named=True)


def test_a_coded_column_may_be_declared(run):
    cars = mwmc.datasets.auto_mpg().cast({"origin": pl.String}).cast({"origin": pl.Categorical})
    _, out, _ = run("test", CARS, "origin", "mpg", "--categorical", "origin", "--format", "json")
    expected = mwmc.independence_test("origin", "mpg", data=cars)
    assert json.loads(out)["coefficient"] == pytest.approx(expected.coefficient)


def test_the_conclusion_follows_the_pvalue(run, table):
    def conclusion(*arguments):
        return run("test", "data.csv", "--seed", 0, *arguments)[1].split("\n\n")[-1]

    assert conclusion("a", "c").startswith("There is evidence that a and c are dependent (p <=")
    assert conclusion("a", "b").startswith("There is no evidence")
    assert conclusion("a", "c", "--alpha", 1e-4).startswith("No conclusion: 999 permutations")
    assert "--seed 0" in run("test", "data.csv", "a", "b", "--seed", 0)[1]


def test_a_screen_equals_the_library_and_names_what_it_left_out(run, table):
    status, out, err = run("screen", "data.csv", "--target", "c", "--format", "csv")
    assert status == 0
    assert_frame_equal(pl.read_csv(out.encode()), mwmc.screen(table.drop("id"), target="c"))
    assert err.count("\n") == 1
    assert "left out: id is text" in err
    assert "in 2 of the 6 pairs tested" in run("screen", "data.csv", "--alpha", 0.001)[1]


def test_a_graph_equals_the_library(run, table):
    arguments = "discover", "data.csv", "--exclude", "id", "--seed", 0
    graph = mwmc.discover(table.drop("id"), rng=0)
    assert json.loads(run(*arguments, "--format", "json")[1])["edges"] == graph.edges.to_dicts()
    assert run(*arguments, "--format", "dot")[1] == graph.to_dot()
    assert "a -> c" in run(*arguments)[1]
    assert "c -> a" in run(*arguments, "--tier", "c", "--tier", "a", "b")[1]
    assert "site -> b" in run(*arguments, "--require", "SITE", "b")[1]
    assert "a -> c" not in run(*arguments, "--forbid", "a", "c")[1]


def test_a_stray_word_stops_a_test_of_its_column_only(run, table, tmp_path):
    dirty = table.with_columns(table["b"].cast(pl.String).scatter(4, "broken"))
    dirty.write_csv(tmp_path / "data.csv")
    assert run("test", "data.csv", "a", "c")[::2] == (0, "")
    status, _, err = run("test", "data.csv", "a", "b")
    assert status == 1
    assert "row 6 holds 'broken'; correct it, or pass --missing or --categorical" in err
    assert "199 used, 1 dropped" in run("test", "data.csv", "a", "b", "--missing", "broken")[1]
    assert "left out: 'b' is nearly all numbers" in run("screen", "data.csv")[2]


def test_names_stay_text(run, table, tmp_path):
    names = ["=SUM(A1)", '-"q", ü', "$\x1b[2J"]
    table["a", "b", "c"].rename(dict(zip("abc", names, strict=True))).write_csv(tmp_path / "n.csv")
    rows = list(csv.DictReader(io.StringIO(run("screen", "n.csv", "--format", "csv")[1])))
    assert {row[end] for row in rows for end in "xy"} == {f"'{names[0]}", f"'{names[1]}", names[2]}
    rows = json.loads(run("screen", "n.csv", "--format", "json")[1])
    assert {row[end] for row in rows for end in "xy"} == set(names)
    assert "\x1b" not in run("screen", "n.csv")[1]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["test", CARS, "wieght", "mpg"], 1, "did you mean 'weight'?"),
        (["test", "absent.csv", "a", "b"], 1, "absent.csv: No such file"),
        (["test", "example:cars", "a", "b"], 1, "the examples are example:auto_mpg"),
        (["test", CARS, "mpg"], 2, "required: Y"),
        (["test", CARS, "mpg", "weight", "--max-lag", 2], 1, "--max-lag needs --serial"),
        (["test", CARS, "mpg", "weight", "--seed", -1], 1, "--seed must be at least 0"),
        (["test", CARS, "mpg", "weight", "--alpha", 5], 1, "--alpha must be"),
        (["test", "data.csv", "a", "b", "--sheet", 2], 1, "--sheet does not apply"),
        (["test", "data.csv", "a", "b", "-o", "data.csv"], 1, "would overwrite the input"),
        (["screen", CARS, "-o", "absent/out.csv"], 1, "does not exist"),
        (["screen", CARS, "-o", "out.xlsx"], 1, "cannot write .xlsx"),
        (["screen", CARS, "--plot", "out.txt"], 1, "must end in one of png"),
        (["screen", "data.csv", "--columns", "id", "a"], 1, "too few columns"),
        (["discover", "data.csv"], 1, "--exclude leaves it out"),
        ([], 2, "COMMAND"),
    ],
)
def test_an_error_is_one_line(run, table, arguments, status, message):
    found, out, err = run(*arguments)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert message in err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1.5,2\n3,4\n5,6\n", "pass --no-header if the table has no names, or --header if"),
        ("a,b\n01/02/2024,1\n03/04/2024,2\n", 'pass --date-format "%d/%m/%Y" or --date-format'),
        ("a,b\n1,2\n3,5\n\nc,d\n4,4\n", 'pass --rows "2-3" if so, or --rows "2-6" if it is data'),
        ("a,b\n3/17/64,1\n3/18/64,2\n", "as in --latest-year 20"),
        ("a,b\n1,2\ninf,3\n2,4\n3,1\n", "or by NA to drop the row"),
        ("a,b\n" + "".join(f"w{c},1\n" for c in "abcdef"), "name the column in --categorical"),
    ],
)
def test_advice_names_flags(run, tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    assert message in run("test", "t.csv", "a", "b")[2]


def test_a_column_named_like_an_option_keeps_its_name(run, tmp_path):
    (tmp_path / "t.csv").write_text("max_depth,b\n1,2\ninf,3\n2,4\n3,1\n")
    assert "error: max_depth is infinite" in run("test", "t.csv", "max_depth", "b")[2]


def test_an_error_keeps_its_options_through_a_pickle():
    with pytest.raises(ValueError, match=r"^max_lag needs serial=True$") as caught:
        mwmc.independence_test(range(9), range(9), max_lag=1)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert str(copy) == str(caught.value)
    assert for_command_line(message_of(copy)) == "--max-lag needs --serial"


def test_output_is_replaced_only_by_a_run_that_succeeds(run, tmp_path):
    path = tmp_path / "out.json"
    path.write_text("earlier")
    assert run("test", CARS, "mpg", "absent", "-o", path)[0] == 1
    # The test succeeds and its figure cannot be saved: the name is too long.
    assert run("test", CARS, "mpg", "weight", "-o", path, "--plot", "p" * 300 + ".svg")[0] == 1
    assert path.read_text() == "earlier"
    assert run("test", CARS, "mpg", "weight", "-o", path) == (0, "", "")
    assert json.loads(path.read_text())["pvalue"] == 0.001
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "arguments", [["test", "a", "c"], ["screen"], ["discover", "--exclude", "id"]]
)
def test_plots(run, table, tmp_path, arguments):
    assert run(arguments[0], "data.csv", *arguments[1:], "--plot", "figure.PNG")[0] == 0
    assert (tmp_path / "figure.PNG").read_bytes().startswith(b"\x89PNG")


def test_progress_shows_on_a_terminal_only(run, table, monkeypatch):
    arguments = "discover", "data.csv", "--columns", "a", "c"
    assert run(*arguments)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "100%" in run(*arguments)[2]


def test_standard_input_as_a_module(table):
    done = subprocess.run(
        [sys.executable, "-m", "mwmc", "test", "-", "a", "c", "--format", "json"],
        input=table.write_csv(separator=";").replace(".", ",").encode("utf-16"),
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["pvalue"] == 0.001
    assert done.stderr == b""


def test_a_stated_range_of_rows_is_read(run, table):
    assert "50 used" in run("test", "data.csv", "a", "c", "--rows", "2-31,182-")[1]


def shell(script, folder, unbuffered=""):
    """Run a script in which `mwmc` screens the cars."""
    command = f'mwmc() {{ "$0" -m mwmc screen "$@" --format csv; }}; {script}'
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    arguments = ["bash", "-c", command, sys.executable]
    return subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("script", "unbuffered", "message"),
    [
        (f"ulimit -f 1; mwmc {CARS} >out", "1", "standard output: File too large"),
        (f"ulimit -f 1; mwmc {CARS} >out", "", "standard output: File too large"),
        (f"mwmc {CARS} >&-", "", "standard output is closed; name a file with --output"),
        ("mwmc - <&-", "", "- stands for standard input, but nothing is piped into it"),
    ],
)
def test_a_stream_that_fails_is_an_error_of_one_line(tmp_path, script, unbuffered, message):
    done = shell(script, tmp_path, unbuffered)
    assert (done.returncode, done.stderr) == (1, f"mwmc: error: {message}\n")


def test_notes_for_a_closed_stream_stay_out_of_the_results(table, tmp_path):
    done = shell("mwmc data.csv 2>&-", tmp_path)
    assert done.returncode == 0
    assert pl.read_csv(done.stdout.encode()).height == 6


def test_help_loads_no_numerical_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mwmc", "test", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "--given" in done.stdout
    assert "argparse" in loaded
    assert not loaded & {"numpy", "scipy", "polars"}


def test_every_public_name_loads():
    assert {"independence_test", "plot", "read_table"} <= set(mwmc.__all__) <= set(dir(mwmc))
    assert all(getattr(mwmc, name) for name in mwmc.__all__)
    assert not hasattr(mwmc, "absent")
