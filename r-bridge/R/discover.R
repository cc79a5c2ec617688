#' Find which columns are directly related, and which way
#'
#' By default, the causal order with the best penalised likelihood under nonlinear regressions. An
#' edge stays if [mwmc_test()] finds its ends dependent given the later one's other parents, and has
#' an arrow if the opposite one fits clearly worse. The other method is the order-independent PC
#' algorithm. Both assume no feedback and no hidden common cause.
#'
#' @inheritParams mwmc_test
#' @param data A data frame or a matrix. Every column is a node, but for `strata` and `cluster`.
#' @param alpha An edge is removed once a test of its ends has a p-value above this.
#' @param max_depth For the PC algorithm: the most variables to condition on.
#' @param test `"independence_test"` or [mwmc_test]. For the PC algorithm also `"wit"` or
#'   [wit_test], or a function that is called as they are: `test(x, y, given = given, data = data)`,
#'   with two names and a vector of names or `NULL`. It returns a p-value or an `htest`, and deals
#'   with missing values itself.
#' @param test_options A list. For `"wit"`: any of `level`, `kappa`, `wavelet` and `scaling`, and
#'   `regression`, which is needed unless `max_depth` is 0. For a function: further arguments.
#' @param required,forbidden Directed edges: a data frame or matrix of causes and effects, or a list
#'   of pairs of names. To rule out an edge altogether, forbid both directions.
#' @param tiers A list of groups of names in time order, as in `list(c("age", "sex"), "dose")`. No
#'   path leads from a later tier to an earlier one. Columns that are left out may be anywhere.
#' @param n_resamples Permutations for each test: by default 999, or more for `"wit"` at a small
#'   `alpha`.
#' @param nan_policy `"omit"` drops and counts the rows with a missing value in any column;
#'   `"raise"` refuses them.
#' @param progress Whether to show a progress bar. By default, on long runs.
#' @param method `"order"` or `"pc"`. By default `"order"`, unless `max_depth` or another `test` is
#'   passed.
#' @param n_subsamples Repeat the search on so many random halves of the rows, or of the clusters,
#'   and give each edge its `stability`.
#' @param strata,cluster As in [mwmc_test()], for every test.
#' @returns An `mwmc_graph`, a list of plain R values that prints and plots. `as.data.frame()` gives
#'   its edges, `bnlearn::as.bn()` a network, and `as.matrix()` its adjacency matrix: the row is the
#'   cause, and an undirected edge goes both ways.
#'   \item{edges}{A data frame of `source`, `target`, `directed`, `pvalue`, perhaps `stability`, and
#'     the effect sizes.}
#'   \item{separating_sets}{A data frame of `x`, `y`, `given` (a list) and `pvalue`.}
#'   \item{conflicts}{Colliders that PC found, but that contradict better supported ones.}
#'   \item{copies}{Groups of columns that hold the same information, and were tested as one.}
#'   \item{dot, dagitty}{The graph as text for Graphviz, and for `dagitty::dagitty()`.}
#'   \item{nodes, n, n_dropped, n_tests, depth, seed}{And the options, which repeat the run.}
#' @examples
#' proteins <- mwmc_sachs()[c("raf", "mek", "erk", "akt", "pka")]
#' graph <- mwmc_discover(proteins, tiers = list("pka", c("erk", "akt")), rng = 1)
#' graph
#' plot(graph)
#' @aliases discover
#' @export
mwmc_discover <- function(data, alpha = 0.05, max_depth = NULL, test = "independence_test",
                          test_options = NULL, required = NULL, forbidden = NULL, tiers = NULL,
                          n_resamples = NULL, nan_policy = "omit", rng = NULL, backend = NULL,
                          workers = NULL, progress = NULL, method = NULL, n_subsamples = 0,
                          strata = NULL, cluster = NULL) {
  given_options <- test_options
  if (identical(test, mwmc_test) || identical(test, "mwmc_test")) test <- "independence_test"
  if (identical(test, wit_test) || identical(test, "wit_test")) test <- "wit"
  if (is.function(test)) {
    test <- pvalue_function(test, as_table(data), test_options)
    test_options <- NULL
  } else if (is.list(test_options) && is.function(test_options[["regression"]])) {
    test_options$regression <- checked_regression(test_options$regression)
  }
  data <- table_columns(data, "data")
  test_options <- if (length(test_options)) as.list(test_options)
  required <- name_lists(if (is.vector(required, "character")) list(required) else required)
  forbidden <- name_lists(if (is.vector(forbidden, "character")) list(forbidden) else forbidden)
  tiers <- name_lists(tiers)
  graph <- forward("discover", "data", c("strata", "cluster"), seeded = !is.function(test))
  graph$test_options <- as.list(given_options)
  graph
}

pvalue_function <- function(test, data, options) {
  force(test)
  force(data)
  force(options)
  function(x, y, given) {
    result <- do.call(function(...) test(x, y, given = given, data = data, ...), as.list(options))
    pvalue <- if (inherits(result, "htest")) result$p.value else result
    if (!is.numeric(pvalue) || length(pvalue) != 1) {
      refuse("test must return one p-value or an htest, not ", deparse(result, nlines = 1))
    }
    as.double(pvalue)
  }
}

# Edges or tiers as lists of lists, since a vector of one name would reach Python as a string.
name_lists <- function(groups) {
  if (length(dim(groups)) == 2) {
    groups <- asplit(matrix(unlist(lapply(as_table(groups), as.character)), nrow(groups)), 1)
  }
  if (is.list(groups)) lapply(unname(groups), function(group) as.list(unname(group))) else groups
}

#' @export
print.mwmc_graph <- function(x, max_edges = 40, ...) {
  edges <- x$edges
  lines <- c(
    rows = sprintf("%d used, %d dropped as incomplete", x$n, x$n_dropped),
    tests = sprintf("%d of %s at alpha = %g, to depth %d", x$n_tests, x$test, x$alpha, x$depth),
    strata = toString(x$strata),
    cluster = toString(x$cluster),
    edges = sprintf("%d directed, %d undirected", sum(edges$directed), sum(!edges$directed)),
    isolated = toString(setdiff(x$nodes, c(edges$source, edges$target))),
    copies = paste(vapply(x$copies, paste, "", collapse = " = "), collapse = "; "),
    conflicts = if (length(x$conflicts)) paste(length(x$conflicts), "colliders not drawn"),
    "repeat with" = sprintf("rng = %.0f", x$seed)
  )
  lines <- lines[nzchar(lines)]
  shown <- utils::head(edges, max_edges)
  links <- paste(shown$source, ifelse(shown$directed, "->", "--"), shown$target)
  by_order <- identical(x$method, "order")
  search <- if (by_order) "a search for the causal order" else "the PC algorithm"
  evidence <- sprintf(if (by_order) "p %.2g" else "largest p %.2g", shown$pvalue)
  if (!is.null(shown$stability)) {
    evidence <- sprintf("%s  stability %.2f", format(evidence), shown$stability)
  }
  writeLines(c(
    sprintf("Causal graph of %d variables, by %s", length(x$nodes), search),
    sprintf("  %-11s  %s", names(lines), lines),
    sprintf("    %s  %s", format(links), evidence),
    if (nrow(edges) > max_edges) sprintf("    and %d more in $edges", nrow(edges) - nrow(shown))
  ))
  invisible(x)
}

#' @export
as.data.frame.mwmc_graph <- function(x, ...) {
  as.data.frame(x$edges, ...)
}

#' @export
as.matrix.mwmc_graph <- function(x, ...) {
  adjacent <- matrix(0L, length(x$nodes), length(x$nodes), dimnames = list(x$nodes, x$nodes))
  ends <- cbind(x$edges$source, x$edges$target)
  adjacent[rbind(ends, ends[!x$edges$directed, 2:1])] <- 1L
  adjacent
}

#' @exportS3Method bnlearn::as.bn
as.bn.mwmc_graph <- function(x, ...) { # nolint: object_name_linter.
  bnlearn::`amat<-`(bnlearn::empty.graph(x$nodes), check.cycles = FALSE, value = as.matrix(x))
}
