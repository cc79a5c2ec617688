# The sample, with the regions that carry its dependence. mwmc/plot/_geometry.py places them.

# More points than this are drawn as a density.
most_points <- 20000

# Labels lose their middle past this many characters, and stand upright if they total more.
longest_label <- 50

plot_scatter <- function(result, data, max_regions, ...) {
  check_number(max_regions, 0, Inf)
  scatter <- result$geometry$scatter
  columns <- c(result$preview$x[scatter$x$column], result$preview$y[scatter$y$column])
  if (!is.null(data) && is.null(scatter$given)) {
    columns[] <- lapply(1:2, function(k) all_rows(result, columns[k], data))
  }
  held <- length(columns[[1]])
  lag <- c(scatter$lag, 0)[1]
  rows <- seq(1 + max(lag, 0), held + min(lag, 0))
  # Categories that go up the side run downwards, as a list does.
  order <- if (scatter$flipped) 2:1 else 1:2
  turned <- function(x, y) cbind(x, y)[, order, drop = FALSE]
  points <- stats::na.omit(turned(
    jittered(columns[[1]], scatter$x, 1)[rows - lag], jittered(columns[[2]], scatter$y, 2)[rows]
  ))
  boxes <- lapply(scatter$boxes, utils::head, max_regions)
  corners <- list(turned(boxes$left, boxes$bottom), turned(boxes$right, boxes$top))
  reach <- apply(do.call(rbind, c(list(points), corners)), 2, range)
  curve <- scatter$curve
  keys <- c(curve$label, sprintf("%d: %s", seq_along(boxes$label), boxes$label))
  notes <- c(scatter$x$note, scatter$y$note)
  titles <- paste0(c(axis_title(columns[1]), axis_title(columns[2])), notes)
  shares <- c(FALSE, !is.null(curve))
  axes <- Map(axis_labels, columns[order], shares[order], 1:2)
  lines <- vapply(axes, `[[`, 0, "lines")
  before <- graphics::par(mar = c(lines[1] + 1.8 + 0.9 * length(keys), lines[2] + 1.5, 3, 1))
  on.exit(graphics::par(before))
  count <- format(unique(c(min(held, result$n), result$n)), big.mark = ",", trim = TRUE)
  main <- paste(paste(count, collapse = " of "), "rows")
  main <- paste(c(main, scatter$given), collapse = ", given ")
  new_plot(reach[, 1], reach[, 2], list(
    xlab = "", ylab = "", xaxt = "n", yaxt = "n", main = wrapped(main, 60), font.main = 1,
    cex.main = 1, ylim = reach[order, 2]
  ), ...)
  for (side in 1:2) {
    k <- order[side]
    draw_axis(columns[[k]], axes[[side]], side, scatter[[c("x", "y")[k]]]$jitter)
  }
  labelled <- names(list(...))
  graphics::title(xlab = if (!"xlab" %in% labelled) titles[order[1]], line = lines[1])
  graphics::title(ylab = if (!"ylab" %in% labelled) titles[order[2]], line = lines[2])
  draw_points(points)
  if (!is.null(curve)) {
    type <- if (curve$joined) "l" else "p"
    graphics::lines(turned(curve$x, curve$y), type = type, lwd = 2, pch = 23, bg = 1)
  }
  shades <- unname(colours[ifelse(boxes$surplus, "positive", "negative")])
  draw_boxes(corners[[1]], corners[[2]], shades)
  draw_legend(keys, curve, shades, lines[1] + 1.1)
}

all_rows <- function(result, column, data) {
  if (!is.null(result[["regression"]])) {
    refuse("this result is of residuals, which it holds; leave out data")
  }
  values <- look_up(names(column), as_table(data), "data")[[1]]
  if (is.factor(column[[1]])) factor(values, levels(column[[1]])) else values
}

# By a low-discrepancy sequence, which leaves R's random stream alone.
jittered <- function(column, placing, side) {
  step <- c(0.7548777, 0.5698403)[side]
  as.double(column) + placing$jitter * (2 * ((seq_along(column) * step) %% 1) - 1)
}

axis_title <- function(column) {
  unit <- attr(column[[1]], "units")
  if (is.null(unit)) names(column) else sprintf("%s (%s)", names(column), unit)
}

# A factor's ticks, and the lines of margin that an axis takes up to its title.
axis_labels <- function(column, shares, side) {
  if (!is.factor(column)) {
    return(list(lines = 2.4))
  }
  labels <- levels(column)
  labels <- sub(sprintf("^(.{%1$d}).{4,}(.{%1$d})$", longest_label / 2 - 1), "\\1...\\2", labels)
  at <- seq_along(labels)
  if (shares && length(labels) == 2) {
    labels <- c(labels[1], "25%", "50%", "75%", labels[2])
    at <- seq(1, 2, 0.25)
  }
  upright <- side == 2 || sum(nchar(labels)) > longest_label
  line <- graphics::par("csi")
  along <- max(graphics::par("fin")[side] / line - 10, 5)
  size <- if (upright) min(1, 1.3 * along / length(at)) else 1
  width <- max(graphics::strwidth(labels, "inches", size)) / line
  room <- 0.45 * graphics::par("fin")[3 - side] / line
  lines <- if (upright) min(width, room) + 1.4 else 2.4
  size <- size * min(1, room / width)
  list(at = at, labels = labels, upright = upright, size = size, lines = lines)
}

draw_axis <- function(column, ticks, side, jitter) {
  if (is.factor(column)) {
    las <- if (ticks$upright) 2 else 1
    graphics::axis(side, ticks$at, ticks$labels, las = las, cex.axis = ticks$size, gap.axis = -1)
  } else {
    graphics::Axis(column, at = if (jitter > 0 && side == 1) sort(unique(column)), side = side)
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

draw_boxes <- function(first, second, shades) {
  if (length(shades)) {
    fills <- grDevices::adjustcolor(shades, 0.1)
    graphics::rect(first[, 1], first[, 2], second[, 1], second[, 2], col = fills, border = shades)
    top <- if (diff(graphics::par("usr")[3:4]) < 0) first else second
    numbers <- seq_along(shades)
    graphics::text(second[, 1], top[, 2], numbers, adj = c(1.3, 1.3), col = shades, font = 2)
  }
}

# Under the axis title, where it hides no point.
draw_legend <- function(keys, curve, shades, line) {
  if (length(keys)) {
    top <- graphics::grconvertY(0, "npc", "inches") - line * graphics::par("csi")
    none <- rep(NA, length(shades))
    graphics::legend(
      graphics::par("usr")[1], graphics::grconvertY(top, "inches"), keys,
      col = c(if (!is.null(curve)) "black", shades),
      lty = c(if (!is.null(curve)) 1 * curve$joined, none),
      pch = c(if (!is.null(curve)) c(18, NA)[1 + curve$joined], rep(0, length(shades))),
      lwd = 2, bty = "n", xpd = NA, cex = 0.85
    )
  }
}
