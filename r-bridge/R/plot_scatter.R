# The sample, with the regions that carry its dependence. mwmc/plot/_geometry.py places them.

# More points than this are drawn as a density.
most_points <- 20000

plot_scatter <- function(result, data, max_regions, ...) {
  check_number(max_regions, 0, Inf)
  scatter <- result$geometry$scatter
  x <- result$preview$x[scatter$x]
  y <- result$preview$y[scatter$y]
  lag <- scatter$lag
  boxes <- lapply(scatter$boxes, utils::head, max_regions)
  if (!is.null(data)) {
    x[[1]] <- all_rows(result, x, data)
    y[[1]] <- all_rows(result, y, data)
  }
  rows <- seq(1 + max(lag, 0), length(y[[1]]) + min(lag, 0))
  points <- stats::na.omit(cbind(placed(x[[1]], 1)[rows - lag], placed(y[[1]], 2)[rows]))
  shift <- if (lag != 0) sprintf(", %d %s", abs(lag), if (lag > 0) "later" else "earlier")
  count <- format(unique(c(min(length(y[[1]]), result$n), result$n)), big.mark = ",", trim = TRUE)
  new_plot(c(points[, 1], boxes$left, boxes$right), c(points[, 2], boxes$bottom, boxes$top), list(
    xlab = axis_title(x), ylab = paste0(axis_title(y), shift), xaxt = "n", yaxt = "n",
    main = paste(paste(count, collapse = " of "), "rows")
  ), ...)
  draw_axis(x[[1]], 1)
  draw_axis(y[[1]], 2)
  draw_points(points)
  draw_boxes(boxes)
}

all_rows <- function(result, column, data) {
  if (!is.null(result[["regression"]])) {
    refuse("this result is of residuals, which it holds; leave out data")
  }
  values <- look_up(names(column), as_table(data), "data")[[1]]
  if (is.factor(column[[1]])) factor(values, levels(column[[1]])) else values
}

# Categories are jittered by a low-discrepancy sequence, which leaves R's random stream alone.
placed <- function(column, side) {
  step <- c(0.7548777, 0.5698403)[side]
  jitter <- if (is.factor(column)) ((seq_along(column) * step) %% 1 - 0.5) / 2 else 0
  as.double(column) + jitter
}

axis_title <- function(column) {
  unit <- attr(column[[1]], "units")
  if (is.null(unit)) names(column) else sprintf("%s (%s)", names(column), unit)
}

draw_axis <- function(column, side) {
  if (is.factor(column)) {
    graphics::axis(side, seq_len(nlevels(column)), levels(column))
  } else {
    graphics::Axis(column, side = side)
  }
}

draw_points <- function(points) {
  n <- nrow(points)
  if (n <= most_points) {
    colour <- grDevices::adjustcolor(colours[["neutral"]], min(0.7, max(0.3, 1200 / n)))
    graphics::points(points, pch = 16, cex = min(1, max(0.35, sqrt(150 / n))), col = colour)
    return()
  }
  limits <- graphics::par("usr")
  across <- seq(limits[1], limits[2], length.out = 161)
  up <- seq(limits[3], limits[4], length.out = 161)
  counts <- table(cut(points[, 1], across, dig.lab = 16), cut(points[, 2], up, dig.lab = 16))
  greys <- grDevices::grey.colors(50, 0.88, 0.1, gamma = 1)
  graphics::image(across, up, replace(counts, counts == 0, NA)^0.6, col = greys, add = TRUE)
}

draw_boxes <- function(boxes) {
  for (i in seq_along(boxes$correlation)) {
    box <- lapply(boxes, `[`, i)
    colour <- colours[[if (box$correlation > 0) "positive" else "negative"]]
    shade <- grDevices::adjustcolor(colour, 0.08)
    graphics::rect(box$left, box$bottom, box$right, box$top, col = shade, border = colour)
    label <- sprintf("%+#.2g", box$correlation)
    size <- 1.2 * c(graphics::strwidth(label), 1.3 * graphics::strheight(label))
    corner <- c(box$right, box$top) - size
    graphics::rect(corner[1], corner[2], box$right, box$top, col = "white", border = colour)
    graphics::text(corner[1] + size[1] / 2, corner[2] + size[2] / 2, label, col = colour)
  }
}
