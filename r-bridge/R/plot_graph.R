#' Plot a causal graph
#'
#' The tiers from left to right; or else the nodes on a circle, with neighbours close together.
#' Undirected edges have no head. With subsamples, the more stable an edge, the wider it is. For
#' more than 60 nodes, draw `x$dot` with Graphviz, or `as.matrix(x)` with igraph.
#'
#' @param x What [mwmc_discover()] returned.
#' @param ... Graphical parameters for the frame, such as `main`.
#' @returns `x`, invisibly.
#' @examples
#' plot(mwmc_discover(mwmc_sachs()[c("pkc", "p38", "jnk", "raf", "mek")]))
#' @export
plot.mwmc_graph <- function(x, ...) {
  count <- length(x$nodes)
  if (count > 60) {
    refuse("the graph has ", count, " nodes, and a legible plot holds 60; draw its $dot")
  }
  places <- x$layout
  size <- if (count > 30) 0.7 else 1
  tiered <- length(x$headings) > 0
  # On a circle, labels go outside, along the radius when they are many, and so cross nothing.
  label_share <- max(graphics::strwidth(x$nodes, "inches", size)) / min(graphics::par("pin"))
  reach <- 1.1 / max(1 - 2 * label_share, 0.4)
  frame <- list(asp = if (tiered) NA else 1, axes = FALSE, xlab = "", ylab = "")
  new_plot(c(-reach, reach), c(-1, 1) * if (count > 16 && !tiered) reach else 1.1, frame, ...)
  widths <- if (is.null(x$edges$stability)) 1.5 else 0.4 + 2.4 * x$edges$stability
  bends <- if (is.null(x$bends)) 0 else x$bends
  for (i in seq_len(nrow(x$edges))) {
    ends <- places[match(c(x$edges$source[i], x$edges$target[i]), x$nodes), ]
    draw_edge(ends, rep_len(bends, i)[i], x$edges$directed[i], rep_len(widths, i)[i], 0.07 * size)
  }
  graphics::points(places, pch = 21, cex = 1.6 * size, col = colours[["neutral"]], bg = "white")
  if (tiered) {
    graphics::text(places, x$nodes, pos = 3, offset = 0.7, cex = size, xpd = NA)
    graphics::mtext(x$headings, at = seq(-1, 1, length.out = length(x$headings)), font = 3)
    return(invisible(x))
  }
  for (i in seq_len(count)) {
    graphics::text(
      1.08 * places[i, 1], 1.08 * places[i, 2], x$nodes[i],
      adj = c(places[i, 1] < 0, 0.5), cex = size, xpd = NA,
      srt = if (count > 16) atan(places[i, 2] / places[i, 1]) * 180 / pi else 0
    )
  }
  invisible(x)
}

# A parabola that stops `gap` inches short of its ends.
draw_edge <- function(ends, bend, directed, width, gap) {
  inch <- complex(real = graphics::xinch(1), imaginary = graphics::yinch(1))
  ends <- complex(real = ends[, 1] / Re(inch), imaginary = ends[, 2] / Im(inch))
  span <- ends[2] - ends[1]
  skipped <- min(gap / Mod(span), 0.4)
  along <- seq(skipped, 1 - skipped, length.out = 20)
  path <- ends[1] + span * along * (1 - 2i * bend * (1 - along))
  across <- Re(path) * Re(inch)
  up <- Im(path) * Im(inch)
  graphics::lines(across, up, col = colours[["neutral"]], lwd = width)
  graphics::arrows(
    across[19], up[19], across[20], up[20],
    length = 0.1 * directed, angle = 18, col = colours[["neutral"]], lwd = width
  )
}
