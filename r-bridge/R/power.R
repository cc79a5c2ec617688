#' Power and sample size
#'
#' The power of [mwmc_test()] at each sample size, from a pilot sample or a simulator.
#'
#' @inheritParams mwmc_test
#' @param x,y A pilot sample, as in [mwmc_test()]. Two single columns are smoothed into a model, so
#'   `n` may exceed their length. Several columns are subsampled, so it may not.
#' @param ... Options for the default method, or graphical parameters for `plot()`.
#' @param n The sample sizes to try.
#' @param simulate Instead of a pilot: a function of a sample size that returns a list or a data
#'   frame of `x`, `y` and perhaps the confounders, in that order.
#' @param alpha The level at which a simulation counts as rejected, from 0.001.
#' @param n_simulations Samples drawn at each size.
#' @returns `mwmc_power()` returns a list of `n`, `power`, the ends `low` and `high` of a 95%
#'   interval, `alpha`, `n_simulations` and `seed`, with methods for `print()`, `plot()` and
#'   `as.data.frame()`. `mwmc_sample_size()` returns the size at which the curve first reaches
#'   `power`, by interpolation, or `NA` if it never does.
#' @examples
#' parabola <- function(n) {
#'   x <- rnorm(n)
#'   list(x, x^2 + rnorm(n, sd = 2))
#' }
#' curve <- mwmc_power(simulate = parabola, n = c(20, 50, 100), n_simulations = 20, rng = 1)
#' curve
#' mwmc_sample_size(curve, power = 0.7)
#' plot(curve)
#' @export
mwmc_power <- function(x = NULL, ...) {
  UseMethod("mwmc_power")
}

#' @rdname mwmc_power
#' @export
mwmc_power.default <- function(x = NULL, y = NULL, ..., n, simulate = NULL, alpha = 0.05,
                               n_simulations = 200, data = NULL, nan_policy = "omit", rng = NULL,
                               workers = NULL, progress = FALSE) {
  refuse_dots(...)
  if (is.function(simulate)) {
    if (!is.null(data)) {
      refuse("give either a pilot sample, as x, y and data, or a function as simulate")
    }
    rng <- if (is.null(rng)) draw_seed() else rng
    # The simulator's seeds come from `rng`, so the session's own stream is put back afterwards.
    stream <- globalenv()$.Random.seed
    on.exit(restore_stream(stream))
    simulate <- encoded_simulator(simulate)
  }
  forward("power", optional = c("x", "y"))
}

#' @rdname mwmc_power
#' @export
mwmc_power.formula <- function(formula, data = NULL, subset = NULL, ..., n) {
  with_formula(mwmc_power.default, n = n, ...)
}

encoded_simulator <- function(simulate) {
  force(simulate)
  function(n, seed) {
    set.seed(seed)
    drawn <- simulate(n)
    if (!is.list(drawn) || !length(drawn) %in% 2:3) {
      refuse("simulate must return list(x, y) or list(x, y, given)")
    }
    roles <- c("x", "y", "given")[seq_along(drawn)]
    encode_variables(read_variables(`names<-`(as.list(drawn), roles)))
  }
}

restore_stream <- function(stream) {
  if (!is.null(stream)) {
    assign(".Random.seed", stream, globalenv()) # nolint: object_name_linter.
  } else if (exists(".Random.seed", globalenv(), inherits = FALSE)) {
    rm(".Random.seed", envir = globalenv())
  }
}

#' @rdname mwmc_power
#' @param curve What `mwmc_power()` returned.
#' @param power The power to reach.
#' @export
mwmc_sample_size <- function(curve, power = 0.8) {
  if (!inherits(curve, "mwmc_power")) {
    refuse("curve must come from mwmc_power()")
  }
  fields <- unclass(curve)[names(curve) != "sample_size"]
  size <- call_python("sample_size", list(curve = fields, power = power))
  if (is.null(size)) NA_integer_ else size
}

#' @export
as.data.frame.mwmc_power <- function(x, ...) {
  as.data.frame(unclass(x)[c("n", "power", "low", "high")], ...)
}

#' @export
print.mwmc_power <- function(x, digits = 2, ...) {
  cat(sprintf("Power at alpha = %g, from %d simulations each\n", x$alpha, x$n_simulations))
  print(as.data.frame(x), digits = digits, row.names = FALSE, ...)
  reached <- if (is.null(x$sample_size)) "is not reached" else paste("at about n =", x$sample_size)
  cat("80% power ", reached, "\n", sep = "")
  invisible(x)
}

#' @rdname mwmc_power
#' @export
plot.mwmc_power <- function(x, ...) {
  new_plot(x$n, 0:1, list(xlab = "sample size", ylab = "power"), ...)
  graphics::polygon(c(x$n, rev(x$n)), c(x$low, rev(x$high)), col = "grey90", border = "grey90")
  graphics::lines(x$n, x$power, type = "o", pch = 16, col = colours[["negative"]])
  graphics::abline(h = x$alpha, lty = 3)
  invisible(x)
}
