d <- chain()
results <- list(
  mwmc_test(b ~ a, d),
  mwmc_test(c ~ a | b, d),
  mwmc_test(b ~ a, d, strata = d > 0),
  mwmc_test(b ~ a, d, serial = TRUE),
  wit_test(b ~ a, d),
  conditional_rv_test(c ~ b | a, d)
)

test_that("tests return an htest of plain values, which broom tidies and saveRDS keeps", {
  for (result in results) {
    expect_s3_class(result, "htest")
    expect_true(holds_plain_values(result))
    expect_silent(row <- broom::tidy(result))
    expect_identical(nrow(row), 1L)
    expect_identical(row$p.value, result$p.value)
    expect_equal(row$estimate, result$estimate, ignore_attr = TRUE)
    path <- tempfile()
    saveRDS(result, path)
    expect_identical(readRDS(path), result)
  }
})

test_that("they print like cor.test, with both counts of rows", {
  d$a[1:3] <- NA
  printed <- capture.output(mwmc_test(d$a, d$b, rng = 7))
  expect_contains(printed, c("data:  d$a and d$b", "repeat with: rng = 7"))
  expect_contains(printed, "rows: 197 used, 3 dropped as incomplete")
  expect_match(printed, "p-value <= 0.001", all = FALSE, fixed = TRUE)
  for (result in results) {
    expect_output(print(result), "alternative hypothesis")
  }
})

test_that("effect sizes are in conf.int and in tidy, and agree with lm", {
  result <- mwmc_test(Sepal.Width ~ Sepal.Length | Species, iris)
  row <- broom::tidy(result)
  ends <- c(row$estimate, row$conf.low, row$conf.high)
  expect_equal(ends, unlist(result$strength), ignore_attr = TRUE)
  expect_equal(row$slope, coef(lm(Sepal.Width ~ Sepal.Length + Species, iris))[[2]])
  expect_identical(row$component, "trend")
  expect_match(capture.output(result)[1], "^Sepal.Length and Sepal.Width are dependent given")
  expect_contains(drawn_text(plot(result)), c("Sepal.Width, adjusted", "150 rows, given Species"))
  expect_no_match(capture.output(results[[2]]), "rng =")
})

test_that("set.seed repeats a run, and so does its seed", {
  set.seed(3)
  first <- mwmc_test(d$a, d$d)
  expect_false(identical(mwmc_test(d$a, d$d)$seed, first$seed))
  set.seed(3)
  expect_identical(mwmc_test(d$a, d$d), first)
  stream <- .Random.seed
  expect_identical(mwmc_test(d$a, d$d, rng = first$seed), first)
  expect_identical(.Random.seed, stream)
  expect_identical(wit_test(d$a, d$d, rng = 2^53 - 1)$seed, 2^53 - 1)
})

test_that("known values arrive", {
  expect_equal(mwmc_coefficient(-2:2, 2:-2), 1)
  expect_equal(mwmc_test(0:24, 0:24, n_resamples = 100)$p.value, 1 / 101)
  expect_equal(u_covariance(d[1:3], d[3:4]), cov(d[1:3], d[3:4]))
  expect_equal(conditional_rv(c ~ b, d), cor(d$b, d$c)^2)
  expect_equal(mwmc_permutation_bound(100, 2, 0.5, delta = 0.5), 16 / 0.5 * 4 / 10)
  expect_identical(dim(mwmc_sachs(pooled = TRUE)), c(7466L, 11L))
})

test_that("a constant gives p = 1 and no regions", {
  for (test in c(mwmc_test, wit_test)) {
    result <- test(rep(1, 20), 1:20)
    expect_identical(result$p.value, 1)
    width <- if (is.null(result$procedure)) 13L else 15L
    expect_identical(dim(mwmc_regions(result, 1)), c(0L, width))
    expect_output(print(result), "20 used")
    expect_contains(drawn_text(plot(result)), "20 rows")
  }
})

test_that("plots write names as they are, and leave the settings and the random stream", {
  odd <- `names<-`(d[1:2], c("cost $ `x`", "stop('größe')"))
  result <- mwmc_test(odd[1], odd[2])
  stream <- .Random.seed
  expect_contains(drawn_text(plot(result, main = "Mine")), c(names(odd), "Mine"))
  expect_identical(.Random.seed, stream)
  drawn_text({
    plot(result)
    expect_identical(par("mfrow"), c(1L, 1L))
  })
  for (result in results) {
    expect_gt(length(drawn_text(plot(result))), 2)
  }
  expect_error(plot(results[[2]], "null"), "which must be among \"scatter\", \"effects\"")
})

test_that("a plot takes all rows from data", {
  large <- chain(21000)
  result <- wit_test(b ~ a, large, n_resamples = 19)
  expect_contains(drawn_text(plot(result, "scatter")), "4,200 of 21,000 rows")
  expect_contains(drawn_text(plot(result, "scatter", data = large)), "21,000 rows")
})
