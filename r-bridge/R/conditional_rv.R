#' Covariance from pairs of rows
#'
#' The covariance of `u` and `v`, or its average given the confounders, by the estimators of Vilà
#' and Riba.
#'
#' @inheritSection mwmc_test Formulas
#' @inheritParams mwmc_test
#' @param u,v Vectors, matrices or data frames or, with `data`, names. A factor of three or more
#'   levels counts as an indicator for each, in order of appearance. The formula is `v ~ u | z`.
#' @param given The confounders z, likewise.
#' @param method Without `given`: `"complete"` (the default), from all pairs, or `"incomplete"`,
#'   from disjoint ones. With it: `"nearest"` (the default), `"radius"` (the default if `radius` is
#'   set) or `"schur"`, which removes linear effects only.
#' @param n_pairs How many of the pairs nearest in z to use: by default twice the number of rows.
#' @param radius Use the pairs whose distance in z is at most this.
#' @param norm The distance: `"euclidean"`, `"manhattan"` or `"chebyshev"`.
#' @param kernel How a pair's weight falls with its distance: `"uniform"`, `"triangular"` or
#'   `"epanechnikov"`.
#' @param standardize Whether to measure each column of z, and so `radius`, in standard deviations.
#' @returns A matrix with a row for each component of `u` and a column for each of `v`.
#' @examples
#' u_covariance(mtcars[c("hp", "disp")], mtcars$mpg)
#' u_covariance(mpg ~ hp + disp | wt, data = mtcars)
#' @export
u_covariance <- function(u, ...) {
  UseMethod("u_covariance")
}

#' @rdname u_covariance
#' @export
u_covariance.default <- function(u, v, ..., given = NULL, method = NULL, n_pairs = NULL,
                                 radius = NULL, norm = "euclidean", kernel = "uniform",
                                 standardize = TRUE, data = NULL, nan_policy = "omit",
                                 backend = NULL, workers = NULL, progress = FALSE) {
  refuse_dots(...)
  forward("u_covariance", c("u", "v"), "given", finish = function(covariance, variables) {
    # Only where each column is one component.
    named <- function(columns, count) if (length(columns) == count) names(columns)
    `dimnames<-`(covariance, unname(Map(named, variables[c("u", "v")], dim(covariance))))
  })
}

#' @rdname u_covariance
#' @export
u_covariance.formula <- function(formula, data = NULL, subset = NULL,
                                 na.action = NULL, ...) { # nolint: object_name_linter.
  with_formula(u_covariance.default, ...)
}

#' The conditional RV coefficient and its test
#'
#' Vilà and Riba's RV coefficient of `x` and `y` given z: for single columns, the squared
#' conditional correlation. The test asks whether their covariance given z averages zero, and its
#' p-value is approximate. [mwmc_test()] is the more powerful general test.
#'
#' @inheritSection mwmc_test Formulas
#' @inheritParams u_covariance
#' @inheritParams mwmc_test
#' @param given The confounders z. For `conditional_rv()`, `NULL` or a formula without a bar gives
#'   the ordinary RV coefficient.
#' @param level From 0 to 5: replace each column by the wavelets of its ranks up to this level, so
#'   that dependence without correlation counts too.
#' @returns `conditional_rv()` returns a number from 0 to 1. `conditional_rv_test()` returns an
#'   `htest` whose `estimate` is that number, with `n_pairs`, `radius`, `null_distribution`,
#'   `pvalue_interval`, `n`, `n_dropped` and `seed`.
#' @examples
#' cars <- mwmc_auto_mpg()
#' conditional_rv(mpg ~ displacement, data = cars)
#' conditional_rv(mpg ~ displacement | weight, data = cars)
#' conditional_rv_test(cars$mpg, cars$modelyear, given = cars$weight)
#' @export
conditional_rv <- function(x, ...) {
  UseMethod("conditional_rv")
}

#' @rdname conditional_rv
#' @export
conditional_rv.default <- function(x, y, ..., given, method = NULL, n_pairs = NULL, radius = NULL,
                                   norm = "euclidean", kernel = "uniform", standardize = TRUE,
                                   level = NULL, data = NULL, nan_policy = "omit", backend = NULL,
                                   workers = NULL, progress = FALSE) {
  refuse_dots(...)
  forward("conditional_rv", c("x", "y"), "given")
}

#' @rdname conditional_rv
#' @export
conditional_rv.formula <- function(formula, data = NULL, subset = NULL,
                                   na.action = NULL, ...) { # nolint: object_name_linter.
  with_formula(conditional_rv.default, ...)
}

#' @rdname conditional_rv
#' @export
conditional_rv_test <- function(x, ...) {
  UseMethod("conditional_rv_test")
}

#' @rdname conditional_rv
#' @export
conditional_rv_test.default <- function(x, y, ..., given, n_pairs = NULL, radius = NULL,
                                        norm = "euclidean", kernel = "uniform", standardize = TRUE,
                                        level = NULL, n_resamples = 999, data = NULL,
                                        nan_policy = "omit", rng = NULL, backend = NULL,
                                        workers = NULL, progress = FALSE) {
  refuse_dots(...)
  forward("conditional_rv_test", c("x", "y"), "given")
}

#' @rdname conditional_rv
#' @export
conditional_rv_test.formula <- function(formula, data = NULL, subset = NULL,
                                        na.action = NULL, ...) { # nolint: object_name_linter.
  with_formula(conditional_rv_test.default, ...)
}
