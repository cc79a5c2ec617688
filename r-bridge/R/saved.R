# Tests that were saved by version 0.1.0, which lack the ranking and the geometry that Python now
# computes. They must open without Python, so that version's rules are kept here. They never
# change, and no new result passes through them.

upgraded <- function(result) {
  if (!is.null(result[["geometry"]])) {
    return(result)
  }
  result$cores <- saved_regions(result$wavelets)
  result$geometry <- list(
    scatter = if (length(result$preview)) saved_scatter(result),
    null = if (length(result$null_distribution)) saved_histogram(result$null_distribution)
  )
  result
}

# That version kept every pair of wavelets, with the lag varying fastest and x's slowest.
saved_regions <- function(pairs) {
  found <- which(pairs$correlation != 0)
  found <- found[order(-round(as.double(pairs$score[found]), 6))]
  place <- arrayInd(found, lengths(list(pairs$lag, pairs$y$level, pairs$x$level)))
  list(
    x = lapply(pairs$x, `[`, place[, 3]),
    y = lapply(pairs$y, `[`, place[, 2]),
    lag = as.integer(pairs$lag[place[, 1]]),
    correlation = as.double(pairs$correlation[found]),
    pvalue = as.double(pairs$pvalue[found])
  )
}

saved_scatter <- function(result) {
  regions <- find_regions(result, shown_alpha(result))
  keys <- list(x = regions$x$column, y = regions$y$column, lag = regions$lag)
  scatter <- Map(function(key, otherwise) c(key, otherwise)[1], keys, c(1L, 1L, 0L))
  x <- result$preview$x[[scatter$x]]
  y <- result$preview$y[[scatter$y]]
  overlap <- function(supports, column, i, j) {
    under <- function(k) unclass(column) >= supports$low[k] & unclass(column) <= supports$high[k]
    sum(under(i) & under(j)) / max(1, min(sum(under(i)), sum(under(j))))
  }
  kept <- integer()
  for (i in which(Reduce(`&`, Map(`==`, keys, scatter)))) {
    covers <- function(j) overlap(regions$x, x, i, j) * overlap(regions$y, y, i, j) >= 0.4
    if (length(kept) < 50 && is.null(Find(covers, kept))) kept <- c(kept, i)
  }
  margin <- 0.4 * c(is.factor(x), is.factor(y))
  lag <- scatter$lag
  note <- if (lag == 0) "" else sprintf(", %d %s", abs(lag), if (lag > 0) "later" else "earlier")
  list(
    x = list(column = scatter$x, note = "", jitter = is.factor(x) / 4),
    y = list(column = scatter$y, note = note, jitter = is.factor(y) / 4),
    lag = lag, flipped = FALSE,
    boxes = list(
      left = regions$x$low[kept] - margin[1], right = regions$x$high[kept] + margin[1],
      bottom = regions$y$low[kept] - margin[2], top = regions$y$high[kept] + margin[2],
      surplus = regions$correlation[kept] > 0,
      label = sprintf("correlation of the wavelets %+#.2g", regions$correlation[kept])
    )
  )
}

saved_histogram <- function(values) {
  width <- if (diff(range(values)) > 1e-6) diff(range(values)) else 1
  edges <- min(values) + width * 0:40 / 40
  counts <- tabulate(findInterval(values, edges, all.inside = TRUE), 40)
  list(edges = edges, counts = counts, limit = min(values) + 1.25 * width)
}
