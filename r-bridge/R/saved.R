# Tests that were saved by version 0.1.0, which lack the ranking and the geometry that Python now
# computes. They must open without Python, so that version's rules are kept here. They never
# change, and no new result passes through them.

upgraded <- function(result) {
  if (!is.null(result[["geometry"]])) {
    return(result)
  }
  pairs <- result$wavelets
  if (!is.null(pairs)) {
    found <- which(pairs$correlation != 0)
    result$wavelets$order <- found[order(-round(pairs$score[found], 6))]
  }
  result$geometry <- list(
    scatter = if (length(result$preview)) saved_scatter(result),
    null = if (length(result$null_distribution)) saved_histogram(result$null_distribution)
  )
  result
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
  c(scatter, list(boxes = list(
    left = regions$x$low[kept] - margin[1], right = regions$x$high[kept] + margin[1],
    bottom = regions$y$low[kept] - margin[2], top = regions$y$high[kept] + margin[2],
    correlation = regions$correlation[kept]
  )))
}

saved_histogram <- function(values) {
  width <- if (diff(range(values)) > 1e-6) diff(range(values)) else 1
  edges <- min(values) + width * 0:40 / 40
  counts <- tabulate(findInterval(values, edges, all.inside = TRUE), 40)
  list(edges = edges, counts = counts, limit = min(values) + 1.25 * width)
}
