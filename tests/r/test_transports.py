"""The R package's own tests, and what only a fresh process can show, through each transport."""

import json
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

from .conftest import PACKAGE, ROOT, run, succeeded


def test_testthat(in_r):
    folder = json.dumps(str(PACKAGE / "tests" / "testthat"))
    code = f"""
        done <- as.data.frame(testthat::test_dir({folder}, reporter = "summary"))
        stopifnot(sum(done$passed) > 200, !done$skipped, !done$warning)
    """
    succeeded(in_r(code))


def test_one_seed_gives_the_same_bytes_through_both(transports):
    code = """
        set.seed(1)
        results <- list(
          mwmc_test(Ozone ~ Day, airquality, strata = Month),
          wit_test(mpg ~ qsec | wt, mtcars, regression = "linear"),
          mwmc_discover(iris[-1], max_depth = 0),
          mwmc_power(simulate = function(n) list(rnorm(n), runif(n)), n = 9, n_simulations = 3),
          runif(1)
        )
        dput(results, control = "exact")
        cat(isNamespaceLoaded("reticulate"))
    """
    *by_reticulate, loaded = succeeded(transports["reticulate"](code)).splitlines()
    *by_rpy2, loaded_under_rpy2 = succeeded(transports["rpy2"](code)).splitlines()
    assert by_reticulate == by_rpy2
    assert (loaded, loaded_under_rpy2) == ("TRUE", "FALSE")


def test_progress_is_shown_and_an_interrupt_ends_the_code_without_a_traceback(in_r):
    done = in_r("""
        invisible(mwmc_screen(mtcars, progress = TRUE))
        invisible(mwmc_discover(mtcars[1:3], progress = TRUE))
        system(paste("(sleep 0.5; kill -INT", Sys.getpid(), ")"), wait = FALSE)
        mwmc_power(mtcars$mpg, mtcars$wt, n = 100, n_simulations = 1e4)
        cat("went on")
    """)
    assert done.stderr.count("100%") >= 2
    assert "went on" not in done.stdout
    assert "call.py" not in done.stderr


def test_progress_from_threads_does_not_hang_where_r_takes_pythons_output(library):
    code = """x <- rnorm(2e4)
        r <- mwmc::wit_test(x, x, n_resamples = 2e5, workers = 2, progress = TRUE)"""
    done = run("Rscript", "-e", code, R_LIBS=library, RETICULATE_REMAP_OUTPUT_STREAMS="1")
    assert "100%" in done.stderr


def test_plain_input_imports_no_frame_library():
    code = """
import sys, mwmc
assert mwmc.rbridge and "rpy2" not in sys.modules
mwmc.rbridge.attach()
from rpy2 import rinterface
rinterface.evalr('''
    d <- data.frame(iris, day = Sys.Date() + 1:150, text = letters[1:3], flag = c(TRUE, NA, FALSE))
    mwmc_test(day + text ~ Species + flag, d)
    mwmc_discover(d[4:6], max_depth = 0)''')
assert not {"polars", "pandas"} & set(sys.modules)
"""
    succeeded(run(sys.executable, "-c", code, LD_PRELOAD=None))


def test_results_print_and_plot_without_python_and_the_first_call_says_what_to_run(
    r, library, tmp_path
):
    saved = str(tmp_path / "results.rds")
    r("saveRDS(list(mwmc_test(dist ~ speed, cars), mwmc_discover(cars)), path)", path=saved)
    code = """library(mwmc); pdf(NULL)
        for (result in readRDS("results.rds")) plot(print(result))
        for (result in readRDS("results-0.1.0.rds")$results) {
          plot(print(result))
          if (length(result$preview)) mwmc_regions(result, 0.5)
        }
        stopifnot(!isNamespaceLoaded("reticulate"))
        mwmc_test(1:9, 1:9)"""
    (tmp_path / "script.R").write_text(code)
    shutil.copy(PACKAGE / "tests" / "testthat" / "fixtures" / "results-0.1.0.rds", tmp_path)
    missing = str(tmp_path / "python")
    done = run("Rscript", "script.R", cwd=tmp_path, R_LIBS=library, RETICULATE_PYTHON=missing)
    assert "Causal graph of 2 variables" in done.stdout
    assert "Unset RETICULATE_PYTHON, run mwmc::mwmc_install() and try again" in done.stderr


def test_a_python_without_the_libraries_is_named_in_the_command_to_run(library, tmp_path):
    succeeded(run(sys.executable, "-m", "venv", "--without-pip", tmp_path))
    python = str(tmp_path / "bin" / "python")
    code = "mwmc::mwmc_test(1:9, 1:9)"
    done = run("Rscript", "-e", code, cwd=tmp_path, R_LIBS=library, RETICULATE_PYTHON=python)
    assert f'Run mwmc::mwmc_install("{python}") and restart R' in done.stderr
    assert "Traceback" not in done.stderr


def test_r_keeps_its_sockets_beside_a_python_from_elsewhere(library):
    code = """invisible(mwmc::mwmc_test(1:9, 1:9))
        parallel::stopCluster(parallel::makeCluster(1))"""
    succeeded(run("Rscript", "-e", code, R_LIBS=library, LD_PRELOAD=None))


def test_an_r_from_conda_gets_a_python_from_conda(library, tmp_path):
    folders = {"WORKON_HOME": str(tmp_path), "R_USER_DATA_DIR": str(tmp_path)}
    options = {"R_LIBS": library, "RETICULATE_PYTHON": None, "LD_PRELOAD": None, **folders}
    done = run("Rscript", "-e", "mwmc:::create_environment()", cwd=tmp_path, **options)
    assert f"Creating {tmp_path / 'r-mwmc'} from" in done.stderr
    base = run(tmp_path / "r-mwmc" / "bin" / "python", "-c", "import sys; print(sys.base_prefix)")
    assert Path(succeeded(base).strip(), "conda-meta").is_dir()


def test_an_install_says_what_it_writes_and_when_it_is_ready(library, tmp_path):
    succeeded(run(sys.executable, "-m", "venv", "--without-pip", tmp_path))
    # It borrows the libraries of this environment, so that pip has nothing to download.
    (next(tmp_path.glob("lib/*/site-packages")) / "lent.pth").write_text(
        sysconfig.get_path("purelib")
    )
    code = f"mwmc::mwmc_install({json.dumps(str(tmp_path / 'bin' / 'python'))})"
    said = run("Rscript", "-e", code, R_LIBS=library).stderr
    assert f"Installing into {tmp_path}" in said
    assert "mwmc is ready. Set RETICULATE_PYTHON to" in said


def test_a_clone_without_symbolic_links_is_told_so(library, tmp_path):
    python = shutil.copytree(Path(library, "mwmc"), tmp_path / "mwmc") / "python"
    shutil.rmtree(python / "mwmc")
    (python / "mwmc").write_text("../../../mwmc")  # as git checks a link out
    for call in ("mwmc_install()", "mwmc_test(1:9, 1:9)"):
        done = run("Rscript", "-e", f"mwmc::{call}", R_LIBS=str(tmp_path))
        assert "from a clone without symbolic links" in done.stderr


def test_the_vignette_is_installed_from_the_folder_and_is_current(library):
    code = 'found <- vignette("mwmc"); cat(file.path(found$Dir, "doc", found$PDF))'
    page = Path(succeeded(run("Rscript", "-e", code, R_LIBS=library)))
    assert "Are these variables dependent?" in page.read_text()
    source = (PACKAGE / "vignettes" / "mwmc.Rmd").read_text()
    assert page.with_suffix(".Rmd").read_text() == source, "run scripts/build-vignette"


def test_the_r_package_runs_the_python_code_that_it_carries(library):
    code = 'x <- mwmc::mwmc_coefficient(1:9, 1:9); cat(reticulate::import("mwmc")$`__file__`)'
    assert succeeded(run("Rscript", "-e", code, R_LIBS=library)).startswith(library)


def test_the_wheel_carries_the_r_code_for_a_cell_of_ipython(tmp_path):
    uv = ROOT / ".venv" / "bin" / "uv"
    succeeded(run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT))
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path)
    code = """
import mwmc
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
shell.run_line_magic("load_ext", "rpy2.ipython")
mwmc.rbridge.attach()
shell.run_cell_magic("R", "-o result", "result <- mwmc_test(dist ~ speed, cars)$p.value")
print(mwmc.__file__, shell.user_ns["result"][0])
"""
    printed = succeeded(run(sys.executable, "-c", code, cwd=tmp_path, IPYTHONDIR=str(tmp_path)))
    assert printed.split() == [str(tmp_path / "mwmc" / "__init__.py"), "0.001"]
