#' Test the conditional independences that a causal graph implies
#'
#' Each pair of measured nodes that some set d-separates gets one [mwmc_test()], given the parents
#' of its later node or what must stand in for unmeasured ones. The data contradict the graph if an
#' `adjusted_pvalue`, by Holm's method, is small.
#'
#' @inheritParams mwmc_discover
#' @param data A data frame or a matrix. Columns that are not in the graph play no part.
#' @param edges A dagitty graph or its text, as in `"dag { a -> b <- c }"`; a bnlearn network; what
#'   [mwmc_discover()] returned; a data frame or matrix of causes and effects; or a list of pairs of
#'   names. A pair that goes both ways is undirected, and `<->` is a hidden common cause.
#' @param unmeasured Nodes to treat as unmeasured. So are those that `data` lacks, or that dagitty
#'   marks as latent.
#' @param n_resamples Permutations for each permutation test.
#' @param nan_policy With `"omit"`, each test uses the rows in which its own columns are complete.
#'   `"raise"` refuses missing values.
#' @returns A data frame with a row for each implied independence, the worst first: `x`, `y`,
#'   `given` (a list), `pvalue`, `adjusted_pvalue`, `n`, `testable` and the effect sizes. If no test
#'   is possible, the p-values are `NA`.
#' @examples
#' mwmc_check_graph(mwmc_auto_mpg(), "cylinders -> weight -> mpg <- modelyear")[1:5]
#' @aliases check_graph
#' @export
mwmc_check_graph <- function(data, edges, unmeasured = NULL, strata = NULL, cluster = NULL,
                             n_resamples = 999, nan_policy = "omit", rng = NULL, backend = NULL,
                             workers = NULL, progress = NULL) {
  data <- table_columns(data, "data")
  edges <- graph_edges(edges)
  unmeasured <- if (length(unmeasured)) as.list(unmeasured)
  forward("check_graph", "data", c("strata", "cluster"))
}

# Dagitty's text, or a list of pairs and of single nodes.
graph_edges <- function(graph) {
  if (inherits(graph, "mwmc_graph")) {
    arcs <- which(as.matrix(graph) == 1, arr.ind = TRUE)
    return(c(name_lists(as.list(graph$nodes)), name_lists(matrix(graph$nodes[arcs], ncol = 2))))
  }
  if (inherits(graph, "bn")) {
    return(c(name_lists(as.list(names(graph$nodes))), name_lists(graph$arcs)))
  }
  if (is.data.frame(graph) && identical(names(graph)[1:3], c("source", "target", "directed"))) {
    return(c(name_lists(graph[1:2]), name_lists(graph[!graph$directed, 2:1])))
  }
  if (!is.character(graph) || !is.null(dim(graph))) {
    return(name_lists(graph))
  }
  is_pair <- length(graph) == 2 && !any(grepl("->|<-|--|[{]", graph))
  if (is_pair) name_lists(list(graph)) else paste(graph, collapse = "\n")
}
