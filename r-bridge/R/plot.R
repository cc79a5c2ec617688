# From Okabe and Ito's palette, which colour-blind readers can tell apart.
colours <- c(positive = "#D55E00", negative = "#0072B2", neutral = "#444444")

#' Plot a test
#'
#' The sample with the fitted mean and its strongest distinct regions, the effect sizes with their
#' intervals, and the kinds of dependence. With confounders or strata, measurements are drawn less
#' their effect. The result holds all that is drawn, so it plots after [readRDS()], and without
#' Python.
#'
#' @param x What [mwmc_test()], [wit_test()] or [conditional_rv_test()] returned.
#' @param which Some of `"scatter"`, `"effects"`, `"lags"` (the evidence at each lag of series),
#'   `"components"`, `"levels"` (the largest correlation of each wavelet level of `x` with each of
#'   `y`) and `"null"` (the statistic among those of the resamples). By default, the first three
#'   that the result has.
#' @param data A result holds up to 5,000 of its rows. To draw all, pass a data frame or a list
#'   with the columns that the result names in `x$x` and `x$y`. Adjusted rows are drawn as held.
#' @param max_regions The most boxes to draw. A result holds up to 50.
#' @param ... Graphical parameters for each panel's frame, such as `main` and `xlim`.
#' @returns `x`, invisibly.
#' @examples
#' result <- mwmc_test(mpg ~ acceleration, data = mwmc_auto_mpg())
#' plot(result)
#' plot(result, "scatter", max_regions = 1)
#' @export
plot.mwmc_htest <- function(x, which = NULL, data = NULL, max_regions = 4, ...) {
  held <- list(
    scatter = x$preview, effects = x[["strength"]], lags = if (length(x$lag_pvalues) > 1) TRUE,
    components = x[["components"]], levels = x$level_coefficients, null = x$null_distribution
  )
  panels <- names(held)[lengths(held) > 0]
  whole <- is.null(which) && "effects" %in% panels
  # Long lists of categories need the whole figure. The heading still gives the effect.
  crowded <- whole && x$geometry$scatter$flipped
  which <- if (is.null(which)) utils::head(panels, if (crowded) 1 else 3) else which
  if (!length(which) || !all(which %in% panels)) {
    refuse("which must be among ", toString(dQuote(panels, FALSE)), " for this result")
  }
  if (whole || length(which) > 1) {
    before <- graphics::par(c("mfrow", "pty", "oma", "cex"))
    on.exit(graphics::par(before))
    if (whole) summary_layout(x, crowded) else graphics::par(mfrow = c(1, length(which)), pty = "s")
  }
  result <- upgraded(x)
  for (panel in which) {
    switch(panel,
      scatter = plot_scatter(result, data, max_regions, ...),
      effects = plot_effects(result, ...),
      lags = plot_lags(result, ...),
      components = plot_components(result, ...),
      levels = plot_levels(result, ...),
      null = plot_null(result, ...)
    )
  }
  if (whole) {
    graphics::mtext(heading(x), outer = TRUE, adj = 0, at = 0.02, cex = 0.85)
  }
  invisible(x)
}

wrapped <- function(text, width) {
  paste(strwrap(text, width), collapse = "\n")
}

# An empty frame. The caller's graphical parameters override `.defaults`.
new_plot <- function(.across, .up, .defaults, ...) {
  frame <- c(list(x = range(.across), y = range(.up), type = "n", bty = "l"), .defaults)
  do.call(graphics::plot.default, utils::modifyList(frame, list(...)), quote = TRUE)
}

shades <- function(limits) {
  ends <- c(if (limits[1] < 0) colours[["negative"]], "white", colours[["positive"]])
  grDevices::colorRampPalette(ends)(100)
}

# With `values[i, j]` at x = i, y = j, and grey where it is NA.
draw_cells <- function(values, limits) {
  edges <- lapply(dim(values), function(count) 0:count + 0.5)
  graphics::rect(0.5, 0.5, max(edges[[1]]), max(edges[[2]]), col = "grey85", border = NA)
  graphics::image(edges[[1]], edges[[2]], values, zlim = limits, col = shades(limits), add = TRUE)
}

plot_levels <- function(result, ...) {
  values <- result$level_coefficients
  top <- max(values, 1e-9)
  new_plot(c(0.5, nrow(values) + 0.5), c(0.5, ncol(values) + 0.5), list(
    xlab = paste("level of", listed(result$x)), ylab = paste("level of", listed(result$y)),
    main = "Correlation by level", axes = FALSE
  ), ...)
  draw_cells(values, c(0, top))
  graphics::text(
    row(values), col(values), sprintf("%.2f", values),
    col = ifelse(values > 0.8 * top, "white", "black"), cex = min(1, 4.5 / nrow(values))
  )
  for (side in 1:2) {
    places <- seq_len(dim(values)[side])
    graphics::axis(side, places, places - 1, tick = FALSE, las = 1)
  }
}

plot_null <- function(result, ...) {
  edges <- result$geometry$null$edges
  counts <- result$geometry$null$counts
  limit <- result$geometry$null$limit
  relation <- if (at_floor(result)) "<=" else "="
  new_plot(c(edges, min(result$statistic, limit)), c(0, 1.1 * counts), list(
    xlab = names(result$statistic), ylab = "resamples",
    main = sprintf("Null distribution, p %s %.3g", relation, result$p.value)
  ), ...)
  graphics::rect(edges[-length(edges)], 0, edges[-1], counts, col = "grey70", border = NA)
  colour <- colours[["positive"]]
  if (result$statistic <= limit) {
    graphics::segments(result$statistic, 0, y1 = max(counts), col = colour, lwd = 2)
  } else {
    start <- limit - 0.2 * diff(range(edges))
    graphics::arrows(start, max(counts), limit, length = 0.06, col = colour, lwd = 2)
  }
  label <- sprintf("observed %.3g", result$statistic)
  graphics::mtext(label, line = -1, adj = 1, col = colour, cex = graphics::par("cex"))
}
