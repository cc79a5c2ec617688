# More names than this cannot be read, so they are left off, and so are the dots.
most_labels <- 80

#' Plot a screen as a heat map
#'
#' Related columns are drawn next to each other, and pairs that are not in `x` are grey.
#'
#' @param x What [mwmc_screen()] returned, or some of its rows.
#' @param value The column that gives the colours: `"coefficient"`, `"pearson"`, `"spearman"`,
#'   `"pvalue"` or `"qvalue"`. The last two are drawn as -log10.
#' @param max_qvalue Pairs with a q-value up to this get a dot.
#' @param max_columns Of more columns, those in the first rows of `x` are drawn.
#' @param ... Graphical parameters for the frame, such as `main`.
#' @returns `x`, invisibly.
#' @examples
#' pairs <- mwmc_screen(mwmc_auto_mpg())
#' plot(pairs)
#' plot(pairs, value = "spearman")
#' @export
plot.mwmc_screen <- function(x, value = "coefficient", max_qvalue = 0.05, max_columns = 40, ...) {
  value <- match.arg(value, c("coefficient", "pearson", "spearman", "pvalue", "qvalue"))
  check_number(max_qvalue, 0, 1)
  check_number(max_columns, 2, 2000)
  if (!nrow(x) || !all(c("x", "y", "qvalue", value) %in% names(x))) {
    refuse("x must have some of the rows, and all the columns, that mwmc_screen() returned")
  }
  every <- unique(c(rbind(x$x, x$y)))
  names <- utils::head(every, max_columns)
  logged <- endsWith(value, "value")
  cells <- pair_matrix(x, if (logged) -log10(pmax(x[[value]], 1e-308)) else x[[value]], names)
  # Against one target, the square would be empty but for one row.
  across <- if (all(x$y == x$y[1])) match(x$y[1], names) else clustered(cells)
  up <- rev(if (length(across) == 1) seq_along(names)[-across] else across)
  labels <- if (length(names) <= most_labels) strtrim(names, 30)
  notes <- c(
    if (length(labels)) paste("dots: q <=", max_qvalue),
    if (length(every) > length(names)) paste("first", length(names), "of", length(every), "columns")
  )

  size <- min(0.9, 25 / length(up))
  room <- 0.3 + max(0, graphics::strwidth(labels, "inches", size))
  before <- graphics::par(mai = c(room, room, 0.5, 0.9))
  on.exit(graphics::par(before))
  new_plot(c(0.5, length(across) + 0.5), c(0.5, length(up) + 0.5), list(
    axes = FALSE, xlab = "", ylab = "", xaxs = "i", yaxs = "i",
    main = paste(notes, collapse = "; "), font.main = 1, cex.main = 1
  ), ...)
  limits <- c(if (value %in% c("pearson", "spearman")) -1 else 0, max(cells, 1, na.rm = TRUE))
  draw_cells(cells[across, up, drop = FALSE], limits)
  draw_key(limits, if (logged) paste("-log10", value) else value)
  if (length(labels)) {
    found <- pair_matrix(x, x$qvalue, names)[across, up, drop = FALSE] <= max_qvalue
    graphics::points(which(found, arr.ind = TRUE), pch = 16, cex = 0.5 * size)
    graphics::mtext(labels[across], 1, 0.4, at = seq_along(across), las = 2, cex = size)
    graphics::mtext(labels[up], 2, 0.4, at = seq_along(up), las = 2, cex = size)
  }
  invisible(x)
}

pair_matrix <- function(pairs, values, names) {
  places <- cbind(match(pairs$x, names), match(pairs$y, names))
  shown <- stats::complete.cases(places)
  cells <- matrix(NA_real_, length(names), length(names))
  cells[rbind(places[shown, ], places[shown, 2:1])] <- values[shown]
  cells
}

clustered <- function(cells) {
  strengths <- replace(abs(cells), is.na(cells), 0)
  stats::hclust(stats::as.dist(max(strengths) - strengths), "average")$order
}

# A colour bar in the right margin.
draw_key <- function(limits, title) {
  frame <- graphics::par("usr")
  height <- function(values) frame[3] + diff(frame[3:4]) * (values - limits[1]) / diff(limits)
  edges <- height(seq(limits[1], limits[2], length.out = 101))
  sides <- frame[2] + graphics::xinch(c(0.1, 0.25))
  graphics::rect(
    sides[1], edges[-101], sides[2], edges[-1],
    col = shades(limits), border = NA, xpd = NA
  )
  ticks <- Filter(function(tick) tick <= limits[2], pretty(limits))
  graphics::text(sides[2], height(ticks), ticks, pos = 4, offset = 0.2, cex = 0.8, xpd = NA)
  graphics::text(sides[2] + graphics::xinch(0.45), mean(edges), title, srt = 90, xpd = NA)
}
