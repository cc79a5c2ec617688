# The summary figure's small panels: the effect sizes, and the kinds of dependence.

heading <- function(result) {
  wrapped(result$sentence, 13 * graphics::par("din")[1])
}

# The scatter on the left, two small panels on the right, and room for the heading.
summary_layout <- function(result, scatter_alone) {
  graphics::layout(matrix(if (scatter_alone) 1 else c(1, 1, 2, 3), 2, 2), widths = c(3, 2))
  lines <- lengths(strsplit(heading(result), "\n", fixed = TRUE))
  graphics::par(oma = c(0, 0, lines + 0.5, 0), cex = 0.8)
}

# A frame with a row for each label, from the top.
rows_plot <- function(.across, .labels, .defaults, ...) {
  rows <- c(max(length(.labels), 2) + 0.5, 0.4)
  new_plot(.across, rows, c(list(
    ylim = rows, ylab = "", yaxt = "n", font.main = 1, cex.main = 1
  ), .defaults), ...)
  graphics::axis(2, seq_along(.labels), .labels, las = 1, tick = FALSE)
}

plot_effects <- function(result, ...) {
  before <- graphics::par(mar = c(4, 6.5, 3, 1))
  on.exit(graphics::par(before))
  sizes <- Filter(length, result[c("strength", "trend")])
  ends <- vapply(sizes, unlist, numeric(3))
  words <- unlist(result$sizes_in_words)
  rows_plot(c(-any(ends < 0), 1), names(words), list(
    main = "Effects, with 95% intervals", xlab = ""
  ), ...)
  places <- seq_along(sizes)
  graphics::segments(0, 0, y1 = length(sizes) + 0.5, col = "grey")
  graphics::segments(ends["low", ], places, ends["high", ], col = colours[["positive"]], lwd = 2)
  graphics::points(ends["estimate", ], places, pch = 16, col = colours[["positive"]])
  # The slope is in the data's units, so it has no place on this axis.
  graphics::text(1, seq_along(words) - 0.3 * (names(words) != "slope"), words, adj = 1)
}

plot_components <- function(result, ...) {
  before <- graphics::par(mar = c(4, 6.5, 3, 1))
  on.exit(graphics::par(before))
  shares <- result$components$share
  found <- result$p.value <= 0.05
  rows_plot(c(0, 100), result$components$component, list(
    main = "Share of the evidence", xlab = if (found) "%" else "%, which may be chance"
  ), ...)
  places <- seq_along(shares)
  colour <- if (found) colours[["positive"]] else "grey75"
  graphics::rect(0 * places, places - 0.3, 100 * shares, places + 0.3, col = colour, border = NA)
}
