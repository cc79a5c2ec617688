#' Find the columns that tell about a target, without the redundant ones
#'
#' Columns are added while [mwmc_test()] finds one that is dependent on the target given those
#' already chosen. Then each that the others have made redundant is removed. What is left estimates
#' the target's Markov blanket.
#'
#' @inheritParams mwmc_discover
#' @param data A data frame or a matrix.
#' @param target One column of any type: a name, a number or a vector.
#' @param given Columns that are always allowed for, and are no candidates.
#' @param alpha About the chance of choosing any column that tells nothing.
#' @param max_columns The most columns to choose.
#' @param n_resamples Permutations for each permutation test.
#' @returns A data frame with a row for each chosen column, in the order of entry: `column`,
#'   `pvalue`, `n` and the effect sizes. These are given the other chosen columns, and are not
#'   adjusted for the selection.
#' @examples
#' mwmc_select(mwmc_auto_mpg(), target = "mpg")[1:6]
#' @export
mwmc_select <- function(data, target, given = NULL, strata = NULL, cluster = NULL, alpha = 0.05,
                        max_columns = NULL, n_resamples = 999, nan_policy = "omit", rng = NULL,
                        backend = NULL, workers = NULL, progress = NULL) {
  data <- table_columns(data, "data")
  if (is_position(target, data)) target <- names(data)[target]
  if (is_position(given, data)) given <- names(data)[given]
  forward("select", c("data", "target"), c("given", "strata", "cluster"))
}
