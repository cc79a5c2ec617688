#' Test every pair of a table's columns
#'
#' Or every column against a target, perhaps given confounders. The p-values come from formulas,
#' and are fine enough for a correction over millions of pairs.
#'
#' @inheritParams mwmc_test
#' @param data A data frame or a matrix. Identifiers, free text and factors of over 1,000 levels are
#'   left out, and named in one warning.
#' @param target Test each other column against this one only: a name, a number or a vector. With
#'   several columns, against each of them.
#' @param given Confounders, likewise. Each pair then gets the p-value of [mwmc_test()], which
#'   costs milliseconds instead of microseconds.
#' @param n_resamples For the permutation test, which answers if `given` is discrete.
#' @param fdr The q-values: Benjamini and Hochberg's (`"bh"`), or Benjamini and Yekutieli's
#'   (`"by"`), which are larger and hold under any dependence among the tests.
#' @param top,max_qvalue Keep only so many of the strongest pairs, or those with a q-value up to
#'   this. The q-values still count every pair.
#' @param nan_policy With `"omit"`, each pair uses the rows in which both columns, and `given`, are
#'   present. `"raise"` refuses missing values.
#' @param progress Whether to show a progress bar. By default, on runs of over a few seconds.
#' @returns A data frame with a row for each pair, the strongest evidence first: `x`, `y`, `n`,
#'   `coefficient`, `pvalue`, `qvalue`, and the plain `pearson` and `spearman` correlations.
#'   With `given` there are also `tail_pvalue`, on which the q-values rest, `robustness_value` and
#'   `testable`. `plot()` draws it as a heat map.
#' @examples
#' cars <- mwmc_auto_mpg()
#' mwmc_screen(cars, target = "mpg", given = "weight")
#' plot(mwmc_screen(cars))
#' @aliases screen
#' @export
mwmc_screen <- function(data, target = NULL, given = NULL, fdr = "bh", top = NULL,
                        max_qvalue = NULL, nan_policy = "omit", rng = NULL, backend = NULL,
                        workers = NULL, progress = NULL, n_resamples = 999) {
  data <- table_columns(data, "data")
  if (is_position(target, data)) target <- names(data)[target]
  if (is_position(given, data)) given <- names(data)[given]
  pairs <- forward("screen", "data", c("target", "given"))
  `class<-`(pairs, c("mwmc_screen", "data.frame"))
}

# Whether `variable` holds column numbers. With an entry for each row, it is data.
is_position <- function(variable, columns) {
  is.numeric(variable) && all(variable %in% seq_along(columns)) &&
    NROW(variable) < max(lengths(columns), 0)
}
