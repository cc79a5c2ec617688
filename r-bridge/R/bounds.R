#' The guarantees that Ren et al. prove
#'
#' They hold for the linear wavelet and any distribution that meets their conditions, and so are
#' very loose. To plan a study, use [mwmc_power()].
#'
#' @param epsilon The error allowed.
#' @param n The number of rows.
#' @param level,kappa,n_resamples As in [wit_test()]. `kappa` must be above 0 and, for most of the
#'   bounds, below 0.1.
#' @param lipschitz The Lipschitz constant of the joint density of the scaled variables.
#' @param delta The probability with which the bound may fail.
#' @param coefficient The population's coefficient at `level`.
#' @param alpha The level of the test.
#' @returns One number.
#'   \item{mwmc_required_level}{Lemma 1: a level from which the coefficient is within `epsilon` of
#'     its limit.}
#'   \item{mwmc_estimation_error}{Theorem 3: how far the sample's coefficient can be from the
#'     population's.}
#'   \item{mwmc_required_sample_size}{Corollary 1: rows that put it within `2 * epsilon` of the
#'     limit.}
#'   \item{mwmc_permutation_bound}{Theorem 4: how large a permuted sample's coefficient can be.}
#'   \item{mwmc_type_ii_error}{Theorem 5: a bound on the chance of missing a dependence.}
#' @examples
#' mwmc_required_level(0.1, kappa = 0.05, lipschitz = 1)
#' mwmc_estimation_error(1e12, level = 2, kappa = 0.05)
#' mwmc_required_sample_size(0.1, kappa = 0.05, lipschitz = 1)
#' mwmc_permutation_bound(1e9, level = 2, kappa = 0.05)
#' mwmc_type_ii_error(1e12, coefficient = 0.5, level = 2, kappa = 0.05)
#' @name mwmc_bounds
NULL

#' @rdname mwmc_bounds
#' @export
mwmc_required_level <- function(epsilon, kappa, lipschitz) {
  forward("bounds.required_level")
}

#' @rdname mwmc_bounds
#' @export
mwmc_estimation_error <- function(n, level, kappa, delta = 0.05) {
  forward("bounds.estimation_error")
}

#' @rdname mwmc_bounds
#' @export
mwmc_required_sample_size <- function(epsilon, kappa, lipschitz, delta = 0.05) {
  forward("bounds.required_sample_size")
}

#' @rdname mwmc_bounds
#' @export
mwmc_permutation_bound <- function(n, level, kappa, delta = 0.05) {
  forward("bounds.permutation_bound")
}

#' @rdname mwmc_bounds
#' @export
mwmc_type_ii_error <- function(n, coefficient, level, kappa, n_resamples = 999, alpha = 0.05) {
  forward("bounds.type_ii_error")
}
