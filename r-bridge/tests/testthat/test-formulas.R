d <- chain()
d$site <- rep(c("north", "south"), 100)

test_that("a formula gives what the default method gives", {
  expected <- mwmc_test("a", "b", data = d, rng = 1)
  expect_identical(mwmc_test(b ~ a, d, rng = 1), expected)
  expect_identical(mwmc_test(~ a + b, data = d, rng = 1), expected)
  expect_identical(mwmc_test(formula = b ~ a, data = d, rng = 1), expected)
  expect_identical(with(d, mwmc_test(b ~ a, rng = 1)), expected)
  expected <- mwmc_test("a", "c", given = c("b", "d"), data = d, rng = 1)
  expect_identical(mwmc_test(c ~ a | b + d, d, rng = 1), expected)
  expect_identical(mwmc_test(update(c ~ a, . ~ . | b + d), d, rng = 1), expected)
  expect_identical(mwmc_test("a", "c", given = ~ b + d, data = d, rng = 1), expected)
  expect_identical(mwmc_test(c ~ a | ., d[1:4], rng = 1), expected)
  expect_identical(mwmc_test(c ~ a | . - site, d, rng = 1), expected)
  expect_identical(mwmc_coefficient(b ~ a, d, level = 1), mwmc_coefficient(d$a, d$b, level = 1))
})

test_that("sides may hold several variables, and transformations", {
  result <- mwmc_test(b + abs(c) ~ poly(a, 2) + d, d)
  expect_identical(result$y, c("b", "abs(c)"))
  expect_identical(result$x, c("poly(a, 2).1", "poly(a, 2).2", "d"))
  expect_identical(mwmc_test(cbind(b, c) ~ a, d)$y, c("b", "c"))
  expect_identical(mwmc_coefficient(b - c ~ a, d), mwmc_coefficient(d$a, d$b - d$c))
  expect_equal(mwmc_coefficient(a ~ a, d), 1)
  names(d)[1] <- "my `odd` name"
  expect_identical(mwmc_test(b ~ ., d[1:2])$x, names(d)[1])
})

test_that("subset and strata are looked for in the data, and then where they were written", {
  inside <- function(limit) mwmc_test(b ~ a, d, subset = d > limit, strata = site, rng = 1)
  expected <- mwmc_test("a", "b", strata = "site", data = d[d$d > 0, ], rng = 1)
  expect_identical(inside(0), expected)
  expect_identical(mwmc_test(b ~ a, d, subset = which(d > 0), strata = "site", rng = 1), expected)
  expect_identical(mwmc_test(b ~ a, d, subset = d > 0, strata = ~site, rng = 1), expected)
  expect_identical(wit_test(b ~ a, d, subset = -(1:50))$n, 150L)
  expect_identical(wit_test(b ~ a, d, subset = rep(c(TRUE, NA), 100))$n, 100L)
  expect_identical(mwmc_test("a", "b", strata = d$site, data = d)$procedure, "stratified")
  passing_on <- function(...) mwmc_test(b ~ a, d, ...)
  expect_identical(passing_on(subset = 1:50)$n, 50L)
})

test_that("na.action applies, and its rows are counted", {
  d$a[1:4] <- NA
  expect_identical(mwmc_test(b ~ a, d, na.action = na.omit, rng = 1), mwmc_test(b ~ a, d, rng = 1))
  expect_error(mwmc_test(b ~ a, d, na.action = na.fail), "missing values")
})

test_that("a formula that cannot be meant is refused", {
  expect_error(mwmc_test(~a, d), "must be y ~ x")
  expect_error(mwmc_test(b ~ 1, d), "must list variables")
  expect_error(mwmc_test(b ~ a | c | d, d), "one bar")
  expect_error(mwmc_test(b ~ a + (c | d), d), "one bar")
  expect_error(mwmc_test(b ~ a, d, given = d$c), "given belongs in the formula")
  expect_error(mwmc_coefficient(b ~ a | c, d), "there is no option 'given'")
  expect_error(conditional_rv_test(b ~ a, d), "given must hold the confounders")
  expect_error(mwmc_test(b ~ a, d, subset = TRUE), "subset must be")
})
