#' The wavelet independence test and its coefficient
#'
#' Ren et al.'s multi-level wavelet mapping correlation (their Eq. 5) is the largest absolute
#' correlation of a wavelet of `x` with a wavelet of `y`, and `wit_test()` permutes it (their
#' Algorithm 1). [mwmc_test()] is more powerful, and assumes less about confounders.
#'
#' @inheritSection mwmc_test Formulas
#' @inheritParams mwmc_test
#' @param x,y One column each, of numbers, logicals, dates, times, durations or an ordered factor
#'   or, with `data`, its name.
#' @param given,regression Confounders, and how to remove them: `"linear"`, `"spline"` (additive),
#'   or a `function(z, target, new_z)` that fits `target` on the matrix `z` and returns its
#'   predictions for `new_z`, which is cross-fitted. The test is then of the residuals, and is
#'   right only if the regression is, and the noise is additive.
#' @param level The finest level of wavelets, from 0 to 8. The paper's tables correspond to 1.
#' @param kappa Added to each variance. With 0, wavelets that are constant on the sample are left
#'   out.
#' @param wavelet The B-spline family: `"linear"` (the paper's), `"haar"` or `"cubic"`.
#' @param scaling How each variable is put between -1 and 1: by its `"range"` (the paper's) or by
#'   `"rank"`, which outliers do not disturb.
#' @returns `mwmc_coefficient()` returns a number from 0 to 1. `wit_test()` returns an `htest` like
#'   that of [mwmc_test()], in which `strongest` describes the pair of wavelets that attains the
#'   maximum.
#' @examples
#' mwmc_coefficient(cars$speed, cars$dist)
#' wit_test(mek ~ raf, data = mwmc_sachs(), level = 1)
#'
#' least_squares <- function(z, target, new_z) cbind(1, new_z) %*% qr.solve(cbind(1, z), target)
#' wit_test(mpg ~ qsec | wt, data = mtcars, regression = least_squares)
#' @aliases wit
#' @export
wit_test <- function(x, ...) {
  UseMethod("wit_test")
}

#' @rdname wit_test
#' @export
wit_test.default <- function(x, y, ..., given = NULL, regression = NULL, level = 2, kappa = 0,
                             wavelet = "linear", scaling = "range", n_resamples = 999, data = NULL,
                             nan_policy = "omit", rng = NULL, backend = NULL, workers = NULL,
                             progress = FALSE) {
  refuse_dots(...)
  if (is.function(regression)) {
    regression <- checked_regression(regression)
  }
  forward("wit", c("x", "y"), "given")
}

#' @rdname wit_test
#' @export
wit_test.formula <- function(formula, data = NULL, subset = NULL,
                             na.action = NULL, ...) { # nolint: object_name_linter.
  with_formula(wit_test.default, ...)
}

checked_regression <- function(regression) {
  force(regression)
  function(z, target, new_z) {
    predicted <- regression(z, target, new_z)
    if (!is.numeric(predicted) || length(predicted) != nrow(new_z)) {
      refuse("regression must return one number for each row of its third argument")
    }
    as.double(predicted)
  }
}

#' @rdname wit_test
#' @export
mwmc_coefficient <- function(x, ...) {
  UseMethod("mwmc_coefficient")
}

#' @rdname wit_test
#' @export
mwmc_coefficient.default <- function(x, y, ..., level = 2, kappa = 0, wavelet = "linear",
                                     scaling = "range", data = NULL, nan_policy = "omit",
                                     backend = NULL, workers = NULL, progress = FALSE) {
  refuse_dots(...)
  forward("coefficient", c("x", "y"))
}

#' @rdname wit_test
#' @export
mwmc_coefficient.formula <- function(formula, data = NULL, subset = NULL,
                                     na.action = NULL, ...) { # nolint: object_name_linter.
  with_formula(mwmc_coefficient.default, ...)
}
