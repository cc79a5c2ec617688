# b is a parabola of a, c follows b, and d is unrelated.
chain <- function(n = 200) {
  set.seed(1)
  a <- runif(n, -2, 2)
  b <- a^2 + rnorm(n, sd = 0.5)
  data.frame(a, b, c = b + rnorm(n, sd = 0.5), d = rnorm(n))
}

# What a result says, apart from the names of its variables.
numbers <- function(result) {
  result[c("statistic", "p.value", "estimate", "n", "n_dropped", "null_distribution")]
}

holds_plain_values <- function(value) {
  if (is.list(value)) {
    return(all(vapply(value, holds_plain_values, NA)))
  }
  is.null(value) || is.atomic(value)
}

# The text that a plot writes.
drawn_text <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  force(code)
  steps <- lapply(grDevices::recordPlot()[[1]], function(step) as.list(step[[2]])[-1])
  unlist(Filter(is.character, unlist(steps, recursive = FALSE)))
}
