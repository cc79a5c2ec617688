python_version <- ">=3.11"

# The version that conda is asked for, where R's own environment has no Python.
conda_python <- "python=3.12"

# inst/python links to the Python package and its pyproject.toml, which installation copies.
carried <- function(...) {
  if (!dir.exists(system.file("python", "mwmc", package = "mwmc"))) {
    refuse(
      "mwmc was installed from a clone without symbolic links, and so lacks its Python code. ",
      "In the clone, put copies of mwmc/ and pyproject.toml in place of the two files in ",
      "r-bridge/inst/python, or clone with `git clone -c core.symlinks=true`. Then install again.",
      type = "ImportError"
    )
  }
  system.file("python", ..., package = "mwmc")
}

# The requirements in one list of pyproject.toml.
python_packages <- function(list = "dependencies") {
  project <- paste(readLines(carried("pyproject.toml"), warn = FALSE), collapse = "\n")
  pattern <- paste0("(?s)\n", list, " = \\[.*?\\]\n")
  listed <- regmatches(project, regexpr(pattern, project, perl = TRUE))
  gsub('"', "", unlist(regmatches(listed, gregexpr('"[^"]+"', listed))))
}

#' Set up Python for mwmc
#'
#' This package carries its own Python code, which needs Python 3.11 or later with NumPy, SciPy,
#' Polars and some other libraries. Call this once to put them in a lasting environment, `r-mwmc`,
#' which reticulate then finds by itself, or to add them to a Python of your own. Without it,
#' reticulate tries to download all of them, and Python, on first use. It says what it will write,
#' and where, and when mwmc is ready.
#'
#' R and Python share one process, and so one copy of libraries such as OpenSSL. An R from conda
#' therefore gets a Python from conda: that of its own environment, or else a new one from
#' conda-forge.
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
  packages <- c(python_packages(), python_packages("formats"), extra_packages)
  own <- is.null(python)
  if (own) {
    if (!reticulate::virtualenv_exists("r-mwmc")) {
      create_environment()
    }
    python <- reticulate::virtualenv_python("r-mwmc")
  }
  python <- path.expand(python)
  run <- function(..., output = "") {
    system2(python, shQuote(c(...)), stdout = output, stderr = output) == 0
  }
  message(
    "Installing into ", dirname(dirname(python)), ", about 700 MB with what they need: ",
    toString(packages)
  )
  run("-m", "ensurepip", output = FALSE) # an environment made by uv has no pip
  if (!run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", packages)) {
    refuse("pip could not install into ", python, "; its own message is above")
  }
  trial <- "import sys; sys.path.insert(0, sys.argv[1]); import mwmc; mwmc.datasets.sachs()"
  if (!run("-B", "-c", paste0(trial, "; mwmc.independence_test"), carried())) {
    refuse("mwmc does not run in ", python, "; Python's own message is above")
  }
  chosen <- Sys.getenv("RETICULATE_PYTHON")
  message(
    "mwmc is ready.",
    if (chosen != python && !own) paste0(" Set RETICULATE_PYTHON to ", python, " to use it."),
    if (chosen != python && own && nzchar(chosen)) " Unset RETICULATE_PYTHON to use it.",
    if (reticulate::py_available()) " Restart R first, since Python has already started."
  )
  invisible(python)
}

create_environment <- function() {
  # Or reticulate, in looking for a Python, would first download a temporary environment.
  before <- Sys.getenv("RETICULATE_USE_MANAGED_VENV")
  on.exit(Sys.setenv(RETICULATE_USE_MANAGED_VENV = before))
  Sys.setenv(RETICULATE_USE_MANAGED_VENV = "no")
  base <- suitable_python()
  message("Creating ", file.path(reticulate::virtualenv_root(), "r-mwmc"), " from ", base)
  reticulate::virtualenv_create("r-mwmc", python = base, packages = FALSE)
}

suitable_python <- function() {
  found <- function() reticulate::virtualenv_starter(python_version, all = TRUE)$path
  prefix <- dirname(dirname(normalizePath(R.home())))
  conda <- tryCatch(reticulate::conda_binary(), error = function(error) NULL)
  if (dir.exists(file.path(prefix, "conda-meta"))) {
    before <- options(reticulate.virtualenv.starter = file.path(prefix, "bin", "python3*"))
    on.exit(options(before))
    beside <- Filter(function(path) startsWith(path, file.path(prefix, "bin")), found())
    if (length(beside)) {
      return(beside[1])
    }
    if (!is.null(conda)) {
      folder <- file.path(tools::R_user_dir("mwmc"), "python")
      message("This R is from conda. Installing ", conda_python, " from conda-forge into ", folder)
      return(reticulate::conda_create(
        folder, conda_python,
        conda = conda, additional_create_args = "--override-channels"
      ))
    }
  }
  if (!length(found())) {
    refuse("no Python ", python_version, " was found; reticulate::install_python() installs one")
  }
  found()[1]
}

start_python <- function() {
  if (commandArgs()[1] == "rpy2") {
    refuse("this R runs inside Python: call mwmc.rbridge.attach() there first")
  }
  carried()
  # R loads its OpenSSL on first use. A Python from elsewhere would load an older one before that,
  # and R's sockets and curl would fail from then on.
  libcurlVersion()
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
