#' Test every pair of a table's columns
#'
#' Or every column against a target, perhaps given confounders. The p-values come from formulas,
#' and are fine enough for a correction over millions of pairs.
#'
#' @inheritParams mwmc_test
#' @param data A data frame or a matrix, with a row for each observation. A sparse matrix of the
#'   Matrix package is made dense a few columns at a time. Identifiers, free text and factors of
#'   over 1,000 levels are left out, and named in one warning.
#' @param target Test each other column against this one only: a name, a number or a vector. With
#'   several columns, against each of them.
#' @param given Confounders, likewise. Up to 500 pairs, each gets the p-value of [mwmc_test()]. In a
#'   wider table each column is regressed on them once, which gives that same p-value unless there
#'   are gaps, the confounders are discrete, or the table has over 4 million values.
#' @param n_resamples For the permutation test, which answers up to 500 pairs given strata or a
#'   discrete `given`.
#' @param effects How many of the first rows get effect sizes, or `TRUE` for all. By default, every
#'   row of a result of up to 200, and of a longer one the first 200 with a q-value up to 0.05.
#'   Past 5,000 observations, that number is smaller.
#' @param fdr The q-values: Benjamini and Hochberg's (`"bh"`), or Benjamini and Yekutieli's
#'   (`"by"`), which are larger and hold under any dependence among the tests.
#' @param top,max_qvalue Keep only so many of the strongest pairs, or those with a q-value up to
#'   this. The q-values still count every pair.
#' @param nan_policy With `"omit"`, each pair uses the rows in which both columns, and `given`, are
#'   present. `"raise"` refuses missing values.
#' @param progress Whether to show a progress bar. By default, on runs of over a few seconds.
#' @returns A data frame with a row for each pair, the strongest evidence first: `x`, `y`, `n`,
#'   `coefficient`, `pvalue`, `qvalue`, and the plain `pearson` and `spearman` correlations; then
#'   `tail_pvalue`, on which the q-values rest; with `given`, `strata` or `cluster`,
#'   `robustness_value` and `testable`; and `strength`, `trend` and `slope`, each with its `_low`
#'   and `_high`. `plot()` draws it as a heat map.
#' @examples
#' cars <- mwmc_auto_mpg()
#' mwmc_screen(cars, target = "mpg", given = "weight")
#' plot(mwmc_screen(cars))
#' @aliases screen
#' @export
mwmc_screen <- function(data, target = NULL, given = NULL, fdr = "bh", top = NULL,
                        max_qvalue = NULL, nan_policy = "omit", rng = NULL, backend = NULL,
                        workers = NULL, progress = NULL, n_resamples = 999, strata = NULL,
                        cluster = NULL, effects = NULL) {
  data <- table_columns(data, "data")
  if (is_position(target, data)) target <- names(data)[target]
  if (is_position(given, data)) given <- names(data)[given]
  if (is_position(strata, data)) strata <- names(data)[strata]
  if (is_position(cluster, data)) cluster <- names(data)[cluster]
  pairs <- forward("screen", "data", c("target", "given", "strata", "cluster"))
  `class<-`(pairs, c("mwmc_screen", "data.frame"))
}

# Whether `variable` holds column numbers. With an entry for each row, it is data.
is_position <- function(variable, columns) {
  is.numeric(variable) && all(variable %in% seq_along(columns)) &&
    NROW(variable) < max(lengths(columns), 0)
}
