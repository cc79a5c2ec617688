#' Plot a causal graph
#'
#' The nodes on a circle, with neighbours close together. Undirected edges have no head. For more
#' than 60 nodes, draw `x$dot` with Graphviz, or `as.matrix(x)` with igraph.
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
    refuse("the graph has ", count, " nodes, and a legible circle holds 60; draw its $dot")
  }
  places <- x$layout
  size <- if (count > 30) 0.7 else 1
  # Labels go outside the circle, along the radius when they are many, and so cross nothing.
  label_share <- max(graphics::strwidth(x$nodes, "inches", size)) / min(graphics::par("pin"))
  reach <- 1.1 / max(1 - 2 * label_share, 0.4)
  frame <- list(asp = 1, axes = FALSE, xlab = "", ylab = "")
  new_plot(c(-reach, reach), c(-1, 1) * if (count > 16) reach else 1.1, frame, ...)
  for (i in seq_len(count)) {
    graphics::text(
      1.08 * places[i, 1], 1.08 * places[i, 2], x$nodes[i],
      adj = c(places[i, 1] < 0, 0.5), cex = size, xpd = NA,
      srt = if (count > 16) atan(places[i, 2] / places[i, 1]) * 180 / pi else 0
    )
  }
  graphics::points(places, pch = 21, cex = 1.6 * size, col = colours[["neutral"]])
  for (i in seq_len(nrow(x$edges))) {
    ends <- places[match(c(x$edges$source[i], x$edges$target[i]), x$nodes), ]
    along <- diff(ends) / sqrt(sum(diff(ends)^2))
    ends <- ends + graphics::xinch(0.07 * size) * rbind(along, -along)
    graphics::arrows(
      ends[1, 1], ends[1, 2], ends[2, 1], ends[2, 2],
      length = 0.1 * x$edges$directed[i], angle = 18, col = colours[["neutral"]], lwd = 1.5
    )
  }
  invisible(x)
}
