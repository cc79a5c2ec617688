set.seed(1)
chain <- data.frame(a = rnorm(150), b = 0, c = 0, site = rep(1:3, 50))
chain$b <- chain$a + rnorm(150)
chain$c <- chain$b + rnorm(150)

test_that("a discovered graph is exported, plotted in tiers and checked", {
  graph <- mwmc_discover(chain, tiers = list(c("a", "b"), "c"), strata = "site", n_subsamples = 2)
  expect_identical(graph$edges$directed, c(FALSE, TRUE))
  expect_identical(graph$edges$stability, c(1, 1))
  expect_output(print(graph), "b -> c .* stability 1.00")
  expect_identical(graph$layout[, 1], c(-1, -1, 1))
  expect_true(all(c("tier 1", "tier 2", "c") %in% drawn_text(plot(graph))))
  network <- bnlearn::as.bn(graph)
  expect_identical(unname(bnlearn::directed.arcs(network)), cbind("b", "c"))
  expect_identical(nrow(bnlearn::undirected.arcs(network)), 2L)
  found <- mwmc_check_graph(chain, graph$dagitty)
  expect_identical(found$given, list("b"))
  for (edges in list(graph, network, graph$edges, list(c("a", "b"), c("b", "c")))) {
    expect_identical(mwmc_check_graph(chain, edges)$pvalue, found$pvalue)
  }
})

test_that("a wrong graph is contradicted, and a redundant column is not selected", {
  expect_lt(mwmc_check_graph(chain, "a -> b <- c")$adjusted_pvalue, 0.001)
  expect_identical(nrow(mwmc_check_graph(chain, "a -> b -> c", unmeasured = "b")), 0L)
  expect_identical(nrow(mwmc_check_graph(chain, c("a", "b"))), 0L)
  expect_identical(mwmc_select(chain, "c", rng = 1)$column, "b")
  expect_identical(mwmc_select(chain, 1, given = "b", rng = 1)$column, character())
})
