#' Real example data
#'
#' `mwmc_sachs()` holds the levels of 11 signalling proteins and lipids in single human T cells
#' (Sachs et al. 2005), and `mwmc_sachs_network()` the 17 directed edges of their consensus network.
#' `mwmc_auto_mpg()` holds the fuel use and design of 392 cars (UCI Auto MPG); its `origin` is a
#' code without an order. `mwmc_light_tunnel()` holds 3,000 readings of a lamp, two polarisers and
#' three light sensors, and `mwmc_light_tunnel_network()` the 39 edges of their known causal graph.
#' `mwmc_nhefs()` follows 1,566 smokers from 1971 to 1982, and `mwmc_us_economy()` has 202 quarters
#' of US output, unemployment and prices.
#'
#' @param pooled Whether to return the 7,466 cells of all nine conditions, rather than the 853 of
#'   the observational one.
#' @returns A data frame.
#' @source The cmu-phil/example-causal-datasets repository, which declares them CC0. The light
#'   tunnel is from Gamella, Peters and Buehlmann, "Causal chambers as a real-world physical testbed
#'   for AI methodology" (arXiv:2404.11341), under CC BY 4.0, and its graph from
#'   juangamella/causal-chamber-package, under the MIT licence. The smokers are public data of the
#'   US National Center for Health Statistics, as prepared for Hernan and Robins, "Causal Inference:
#'   What If", from the package causaldata (MIT). The quarters are public-domain series of the
#'   Federal Reserve Bank of St. Louis and the Bureau of Labor Statistics, from statsmodels.
#' @examples
#' str(mwmc_sachs())
#' head(mwmc_sachs_network())
#' head(mwmc_auto_mpg())
#' @name mwmc_datasets
NULL

#' @rdname mwmc_datasets
#' @export
mwmc_sachs <- function(pooled = FALSE) {
  forward("datasets.sachs")
}

#' @rdname mwmc_datasets
#' @export
mwmc_sachs_network <- function() {
  forward("datasets.sachs_network")
}

#' @rdname mwmc_datasets
#' @export
mwmc_auto_mpg <- function() {
  forward("datasets.auto_mpg")
}

#' @rdname mwmc_datasets
#' @export
mwmc_light_tunnel <- function() {
  forward("datasets.light_tunnel")
}

#' @rdname mwmc_datasets
#' @export
mwmc_light_tunnel_network <- function() {
  forward("datasets.light_tunnel_network")
}

#' @rdname mwmc_datasets
#' @export
mwmc_nhefs <- function() {
  forward("datasets.nhefs")
}

#' @rdname mwmc_datasets
#' @export
mwmc_us_economy <- function() {
  forward("datasets.us_economy")
}
