#' The test inside bnlearn and pcalg
#'
#' [mwmc_test()] in the forms that their structure learners call: `fun` with
#' `test = "custom-test"` in bnlearn, and `indepTest` in pcalg.
#'
#' @param x,y The two variables: names for bnlearn, and column numbers for pcalg.
#' @param z,S The variables to condition on, likewise. There may be none.
#' @param data A data frame.
#' @param args A list, perhaps of `n_resamples`, which applies to the queries that are answered by
#'   permutation, and `rng`, with which no p-value depends on the order of the queries.
#' @param suffStat A list of `data`, which is a data frame or a matrix, and such options.
#' @returns The statistic and the p-value for bnlearn, and the p-value for pcalg. It is the
#'   test's `tail_pvalue`, so any level may be used. If the
#'   conditioning set determines a variable, there is a warning and the p-value is 0, which
#'   removes no edge.
#' @examplesIf requireNamespace("bnlearn", quietly = TRUE)
#' set.seed(1)
#' a <- rnorm(300)
#' b <- a^2 + rnorm(300)
#' chain <- data.frame(a, b, c = abs(b) + rnorm(300))
#' bnlearn::arcs(bnlearn::pc.stable(chain, test = "custom-test", fun = mwmc_bnlearn_test))
#'
#' # What pcalg::pc(list(data = chain), mwmc_pcalg_test, 0.05, names(chain)) would ask:
#' mwmc_pcalg_test(1, 3, 2, list(data = chain))
#' @name mwmc_adapters
NULL

#' @rdname mwmc_adapters
#' @export
mwmc_bnlearn_test <- function(x, y, z, data, args = list()) {
  test_columns(data, x, y, z, args)
}

#' @rdname mwmc_adapters
#' @export
mwmc_pcalg_test <- function(x, y, S, suffStat) { # nolint: object_name_linter.
  if (!is.list(suffStat) || is.null(dim(suffStat[["data"]]))) {
    refuse("suffStat must be list(data = ), with a data frame or a matrix, and perhaps options")
  }
  test_columns(suffStat[["data"]], x, y, S, suffStat[names(suffStat) != "data"])[2]
}

test_columns <- function(data, x, y, z, options) {
  columns <- function(chosen) if (length(chosen)) data[, chosen, drop = FALSE]
  do.call(query, c(list(columns(x), columns(y), columns(z)), options))
}

query <- function(x, y, given, ..., n_resamples = 999, rng = NULL) {
  refuse_dots(...)
  forward("query", c("x", "y"), "given")
}
