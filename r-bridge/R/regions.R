#' Where the dependence is
#'
#' Rectangles that hold more or fewer rows than independence predicts, strongest first. Their
#' p-values are adjusted for the search, so under independence the table is empty at least
#' `1 - alpha` of the time. With confounders or strata, measurements are taken less their effect.
#' It needs no Python.
#'
#' @param result What [mwmc_test()] returned. Of [wit_test()], it gives the supports of the
#'   strongest pair of wavelets.
#' @param alpha The largest adjusted p-value to keep.
#' @returns A data frame with the columns `x`, `y` (names), `x_range`, `y_range` (in words),
#'   `x_low`, `x_high`, `y_low`, `y_high` (in the data's units; `NA` for factors), `x_level`,
#'   `y_level`, `lag`, `correlation` (of the two wavelets, without a sign), `pvalue`, and the rows
#'   `observed` and `expected`.
#' @examples
#' result <- mwmc_test(accel ~ mag, data = attenu)
#' head(mwmc_regions(result), 3)
#' @export
mwmc_regions <- function(result, alpha = 0.05) {
  if (!inherits(result, "mwmc_htest") || is.null(result$preview)) {
    refuse("result must come from wit_test(), or from mwmc_test() with describe = TRUE")
  }
  check_number(alpha, 0, 1)
  region_table(upgraded(result), alpha)
}

# The largest p-value of a region that is printed. wit_test() always shows its strongest.
shown_alpha <- function(result) {
  if (is.null(result$strongest)) 0.05 else 1
}

# The significant regions, in Python's ranking. Their ends are bare numbers, or a factor's codes.
find_regions <- function(result, alpha, most = Inf) {
  found <- utils::head(which(result$cores$pvalue <= alpha), most)
  rapply(result$cores, function(values) values[found], how = "list")
}

region_table <- function(result, alpha, most = Inf) {
  regions <- find_regions(result, alpha, most)
  x <- side_of_regions(regions$x, result$preview$x)
  y <- side_of_regions(regions$y, result$preview$y)
  list2DF(c(
    list(
      x = x$name, y = y$name, x_range = x$words, y_range = y$words,
      x_low = x$low, x_high = x$high, y_low = y$low, y_high = y$high,
      x_level = x$level, y_level = y$level
    ),
    regions[setdiff(names(regions), c("x", "y"))]
  ))
}

side_of_regions <- function(supports, columns) {
  names <- as.character(names(columns)[supports$column])
  words <- vapply(seq_along(names), function(i) {
    range_in_words(names[i], c(supports$low[i], supports$high[i]), columns[[names[i]]])
  }, "")
  adjusted <- as.logical(supports$adjusted)
  words[adjusted] <- paste("adjusted", words[adjusted])
  # A column of the table has one class. Where a vector mixes classes, only numbers are kept.
  classes <- lapply(columns, attributes)
  measured <- !vapply(columns, is.factor, NA)
  shared <- if (length(unique(classes[measured])) == 1) columns[measured][[1]]
  kept <- vapply(classes, identical, NA, attributes(shared))[supports$column]
  ends <- function(values) in_units(replace(as.double(values), !kept, NA), shared)
  list(
    name = names, words = words, low = ends(supports$low), high = ends(supports$high),
    level = as.integer(supports$level)
  )
}

# Bare numbers with the class of `column`, such as Date. For a factor they stay codes.
in_units <- function(values, column) {
  if (is.factor(column)) values else `attributes<-`(values, attributes(column))
}

# "name from low to high", formatted by R, which knows the column's time zone and units.
range_in_words <- function(name, ends, column) {
  if (is.factor(column)) {
    words <- levels(column)[c(ceiling(ends[1]), floor(ends[2]))]
  } else if (inherits(column, c("Date", "POSIXct"))) {
    words <- format(in_units(ends, column))
  } else {
    digits <- Find(function(d) diff(signif(ends, d - 2)) != 0, 4:16, nomatch = 4)
    words <- trimws(paste(sprintf("%.*g", digits, ends), attr(column, "units")))
  }
  paste(name, if (ends[1] == ends[2]) "=" else paste("from", words[1], "to"), words[2])
}
