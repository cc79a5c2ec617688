python_version <- ">=3.11"

# inst/python links to the Python package and its pyproject.toml, which installation copies.
carried <- function(...) {
  system.file("python", ..., package = "mwmc")
}

python_packages <- function() {
  project <- paste(readLines(carried("pyproject.toml"), warn = FALSE), collapse = "\n")
  listed <- regmatches(project, regexpr("(?s)\ndependencies = \\[.*?\n\\]", project, perl = TRUE))
  gsub('"', "", unlist(regmatches(listed, gregexpr('"[^"]+"', listed))))
}

#' Set up Python for mwmc
#'
#' This package carries its own Python code, which needs Python 3.11 or later with NumPy, SciPy,
#' Polars and a few small libraries. Call this once to put them in a lasting environment, `r-mwmc`,
#' which reticulate then finds by itself, or to add them to a Python of your own. Without it,
#' reticulate tries to download all of them, and Python, on first use.
#'
#' @param python The path of a Python to install into. By default, the virtual environment
#'   `r-mwmc` is created or brought up to date.
#' @param extra_packages More Python packages, such as `"cupy-cuda12x[ctk]"` for
#'   `backend = "cupy"`.
#' @returns The path of the Python, invisibly.
#' @examples
#' \dontrun{
#' mwmc_install()
#' }
#' @export
mwmc_install <- function(python = NULL, extra_packages = character()) {
  if (is.null(python)) {
    if (!reticulate::virtualenv_exists("r-mwmc")) {
      # Or reticulate, in looking for a Python, would first download a temporary environment.
      before <- Sys.getenv("RETICULATE_USE_MANAGED_VENV")
      on.exit(Sys.setenv(RETICULATE_USE_MANAGED_VENV = before))
      Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
      reticulate::virtualenv_create("r-mwmc", version = python_version, packages = FALSE)
    }
    python <- reticulate::virtualenv_python("r-mwmc")
  }
  python <- path.expand(python)
  run <- function(arguments, output = "") {
    system2(python, shQuote(c("-m", arguments)), stdout = output, stderr = output) == 0
  }
  run("ensurepip", output = FALSE) # an environment made by uv has no pip
  if (!run(c("pip", "install", python_packages(), extra_packages))) {
    refuse("pip could not install into ", python, "; its own message is above")
  }
  invisible(python)
}

start_python <- function() {
  if (commandArgs()[1] == "rpy2") {
    refuse("this R runs inside Python: call mwmc.rbridge.attach() there first")
  }
  tryCatch(import_server(), error = function(error) {
    reason <- strsplit(trimws(conditionMessage(error)), "\n")[[1]][1]
    refuse("mwmc could not start Python: ", reason, "\n", setup_advice(), type = "ImportError")
  })
}

import_server <- function() {
  reticulate::py_require(python_packages(), python_version)
  if (reticulate::virtualenv_exists("r-mwmc")) {
    reticulate::use_virtualenv("r-mwmc", required = FALSE)
  }
  reticulate::import_from_path("mwmc.rbridge._server", carried())$serve_reticulate
}

setup_advice <- function() {
  if (!reticulate::py_available()) {
    chosen <- if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) "Unset RETICULATE_PYTHON, run" else "Run"
    return(paste(chosen, "mwmc::mwmc_install() and try again."))
  }
  # Unless the user chose this Python, reticulate will prefer r-mwmc to it.
  if (all(reticulate::py_config()$forced == "PATH")) {
    return("Run mwmc::mwmc_install() and restart R.")
  }
  python <- reticulate::py_exe()
  if (reticulate::py_version() < sub(">=", "", python_version)) {
    return(paste0(
      python, " is older than mwmc needs (", python_version, "). Run mwmc::mwmc_install(), ",
      "restart R, and call reticulate::use_virtualenv(\"r-mwmc\") first."
    ))
  }
  paste0("Run mwmc::mwmc_install(", deparse(python), ") and restart R.")
}
