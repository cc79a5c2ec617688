#' Test whether two variables are independent
#'
#' The test to use. It finds dependence of any shape, says where it lies, and has nothing to tune.
#' Without `given`, `cluster` or `serial`, the p-value is exact.
#'
#' @section Formulas:
#' `y ~ x` tests two variables, `y ~ x | z1 + z2` tests them given the others, and `~ x + y` is as
#' in [cor.test()]. Either side may list several variables, which are tested jointly:
#' `y1 + y2 ~ x1 + log(x2)`. On the right, a dot stands for all other columns of `data`.
#'
#' @section Tables, series and other classes:
#' A `table` counts cases: its first two dimensions are tested, within the others. It may also be
#' `data`. `ts` and `zoo` series are aligned by time, and tested with `serial = TRUE` unless you say
#' otherwise. A grouped frame's groups are `strata`. haven's missing codes are `NA`, and a vector
#' whose values all have labels is a factor. `Surv` objects and survey designs are refused.
#'
#' @param x,y One or several columns each: vectors, matrices or data frames of numbers, logicals,
#'   dates, times, durations, factors or text or, with `data`, the names of its columns or a
#'   one-sided formula.
#' @param ... Options for the default method. Their names must be given in full.
#' @param given Confounders, of the same kinds. If they are discrete and their cells are filled,
#'   the test is exact within the cells. Otherwise `x` and `y` are regressed on them, and the
#'   p-value comes from a formula. A date brings its weekday and season.
#' @param strata Groups, such as batches, sites or subjects. Rows are permuted only within them.
#'   If consecutive rows of a group are alike in both `x` and `y`, as in a panel, the groups are
#'   also taken as clusters. With a formula, it is looked for in `data` first.
#' @param cluster Subjects, families or schools, at least 10. Rows may depend on each other in any
#'   way within one. With a formula, it is looked for in `data` first.
#' @param serial Whether the rows are consecutive, equally spaced times. Each series is then tested
#'   against the other's past and present, given its own past, its trend and seasons, and the past
#'   of `given`.
#' @param max_lag With `serial`, look for dependence between rows up to this far apart, either way.
#'   By default 10, or a twentieth of the rows if that is less.
#' @param n_resamples Resamples to compare with. The smallest possible p-value is
#'   `1 / (1 + n_resamples)`. The tests whose p-value comes from a formula ignore it.
#' @param data A data frame, a matrix or a list of columns.
#' @param nan_policy `"omit"` drops and counts the rows with an `NA` or `NaN`; `"raise"` refuses
#'   them.
#' @param rng A seed, such as a result's `seed`. By default it is drawn from R's generator, so
#'   [set.seed()] makes a run repeatable. Python gives the same result for the same seed.
#' @param backend `"numpy"` (the default) or `"cupy"`, for a GPU.
#' @param workers Threads for large inputs: by default one a core, up to 8. The result does not
#'   depend on it.
#' @param progress Whether to show a progress bar.
#' @param weights Frequency weights: the number of cases that each row stands for. With a formula,
#'   it is looked for in `data` first. Survey weights are refused.
#' @param describe Whether to compute the effect sizes, the regions and the plot, which can take
#'   longer than the test. With `FALSE` the result has little but the p-value.
#' @param formula A formula: see below.
#' @param subset The rows to use: a condition, which is evaluated in `data`, or row numbers.
#' @param na.action A function such as [na.fail()], applied before `nan_policy`.
#' @returns An `htest` of plain R values, which [plot()][plot.mwmc_htest] draws and
#'   [mwmc_regions()] reads. Beside `statistic`, `p.value`, and `estimate` and `conf.int` (the
#'   strength, from 0 to 1) it holds:
#'   \item{sentence}{The result in words that could go into a paper.}
#'   \item{strength, trend, slope}{Effect sizes, each a list of `estimate`, `low` and `high`.}
#'   \item{components}{How much of the evidence is trend, curve, spread or shape.}
#'   \item{tail_pvalue}{`p.value`, or an estimate below it if no permutation reached the statistic.}
#'   \item{coefficient}{The largest correlation of a function of `x` with one of `y`.}
#'   \item{n, n_dropped}{Rows used, and rows dropped for a missing value.}
#'   \item{procedure}{`"permutation"`, `"stratified"`, `"regression"`, `"cluster"` or `"serial"`.}
#'   \item{n_clusters}{The clusters that the test took as independent, or 0 if it took rows.}
#'   \item{null_distribution}{The statistics of the resamples.}
#'   \item{pvalue_interval}{A 95% interval for the p-value that all permutations would give.}
#'   \item{level_coefficients}{The largest correlation of each level of `x` (rows, from level 0)
#'     with each level of `y`.}
#'   \item{lag}{With `serial`, the lag with most evidence. Positive means that `y` follows `x`.}
#'   \item{lag_pvalues}{With `serial`, the p-value of each lag from `-max_lag` to `max_lag`.}
#'   \item{testable, caution}{`FALSE` if `given` or `strata` determine `x` or `y`; and why the
#'     p-value may mislead, if it may.}
#'   \item{allowance}{The bias, in standard errors, that the regression test allowed for.}
#'   \item{robustness_value}{For the regression test, the share of both residuals that a missed
#'     function of the confounders would have to explain to erase a finding.}
#'   \item{seed}{The `rng` that repeats the run.}
#'   \item{preview}{Up to 5,000 of the rows, adjusted for any confounders, for plots.}
#' @examples
#' set.seed(1)
#' x <- runif(200, -1, 1)
#' y <- x^2 + rnorm(200, sd = 0.2)
#' mwmc_test(x, y)
#'
#' cars <- mwmc_auto_mpg()
#' mwmc_test(mpg ~ acceleration | weight + horsepower, data = cars, subset = origin == 1)
#' mwmc_test(Sepal.Width ~ Sepal.Length, data = iris, strata = Species)
#' mwmc_test(weight ~ Diet | Time, data = ChickWeight, cluster = Chick)
#' mwmc_test(UCBAdmissions)
#' mwmc_test(BJsales.lead, BJsales)
#' @aliases independence_test
#' @export
mwmc_test <- function(x, ...) {
  UseMethod("mwmc_test")
}

#' @rdname mwmc_test
#' @export
mwmc_test.default <- function(x, y, ..., given = NULL, strata = NULL, cluster = NULL,
                              serial = FALSE, max_lag = NULL, n_resamples = 999, data = NULL,
                              nan_policy = "omit", rng = NULL, backend = NULL, workers = NULL,
                              progress = FALSE, weights = NULL, describe = TRUE) {
  refuse_dots(...)
  forward("independence_test", c("x", "y"), c("given", "strata", "cluster", "weights"))
}

#' @rdname mwmc_test
#' @export
mwmc_test.formula <- function(formula, data = NULL, subset = NULL,
                              na.action = NULL, # nolint: object_name_linter.
                              ..., strata = NULL, cluster = NULL, weights = NULL) {
  with_formula(mwmc_test.default, ...)
}

#' @rdname mwmc_test
#' @export
mwmc_test.table <- function(x, ...) {
  cases <- cases_of(x)
  if (length(cases) < 2) {
    refuse("x is a table of one variable; a test of independence needs two")
  }
  mwmc_test.default(cases[1], cases[2], ..., strata = if (length(cases) > 2) cases[-(1:2)])
}

#' @rdname mwmc_test
#' @export
mwmc_test.ftable <- mwmc_test.table
