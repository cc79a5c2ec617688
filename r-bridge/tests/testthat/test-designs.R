test_that("clusters are found in data, by name or by formula", {
  test <- function(...) mwmc_test(weight ~ Diet, data = ChickWeight, describe = FALSE, ...)
  result <- mwmc_test(weight ~ Diet, data = ChickWeight, cluster = Chick, describe = FALSE)
  expect_identical(result$n_clusters, 50L)
  expect_output(print(result), "50 clusters of Chick")
  expect_identical(test(cluster = "Chick")$p.value, result$p.value)
  expect_error(test(strata = "Chick"), "constant within every stratum of Chick.*cluster=")
})

test_that("censored times and survey weights are refused by name", {
  times <- structure(cbind(time = 1:20, status = 0:1), class = "Surv", type = "right")
  expect_error(mwmc_test(times ~ I(1:20)), "times is a Surv object.*survdiff")
  expect_error(mwmc_screen(list(a = 1:20, t = times)), "t is a Surv object")
  expect_error(mwmc_test(mpg ~ hp, data = mtcars, weights = wt), "survey weights")
  design <- structure(list(variables = mtcars), class = "survey.design")
  expect_error(mwmc_test(mpg ~ hp, data = design), "survey design")
})

test_that("tables and frequency weights count cases", {
  cells <- as.data.frame(UCBAdmissions)
  counted <- mwmc_test(UCBAdmissions, rng = 1, describe = FALSE)
  weighted <- mwmc_test(
    Gender ~ Admit, data = cells, strata = Dept, weights = Freq, rng = 1, describe = FALSE
  )
  expect_identical(counted[c("n", "strata")], list(n = 4526L, strata = "Dept"))
  expect_identical(weighted$p.value, counted$p.value)
  pairs <- mwmc_screen(HairEyeColor)
  expect_setequal(c(pairs$x[1], pairs$y[1]), c("Hair", "Eye"))
  expect_lt(pairs$pvalue[1], 1e-10)
  expect_error(mwmc_test(prop.table(HairEyeColor)), "whole numbers")
  expect_error(mwmc_test(1:4, 1:4, weights = c(1, -1, 1, 1)), "negative")
  expect_error(mwmc_test(1:4, 1:4, weights = rep(1e9, 4)), "limit")
})

test_that("haven's missing codes are NA, and its labels are categories", {
  spss <- function(x, ...) structure(x, ..., class = c("haven_labelled_spss", "haven_labelled"))
  survey <- list(
    age = spss(c(21:50, 999, -1), na_values = 999, na_range = c(-9, -1)),
    party = spss(rep(c(1, 2, 5, 9), 8), labels = c(red = 1, green = 2, blue = 5), na_values = 9)
  )
  result <- mwmc_test(sqrt(age) ~ party, data = survey)
  expect_identical(result$n, 23L)
  expect_setequal(levels(result$preview$x$party), c("red", "green", "blue"))
  undeclared <- spss(c(1:31, 999), labels = c(refused = 999))
  expect_warning(mwmc_test(undeclared, survey$party, describe = FALSE), "999 \\('refused'\\)")
})

test_that("series are aligned by time and tested as series", {
  result <- mwmc_test(window(BJsales.lead, end = 140), window(BJsales, start = 11))
  expect_identical(result[c("n", "lag")], list(n = 130L, lag = 3L))
  expect_true("Evidence by lag" %in% drawn_text(plot(result)))
  expect_identical(mwmc_test(BJsales ~ stats::lag(BJsales.lead, -1), describe = FALSE)$lag, 2L)
  expect_identical(mwmc_test(mdeaths, fdeaths, serial = FALSE)$procedure, "permutation")
  expect_error(mwmc_test(mdeaths, Nile), "differ in frequency")
  expect_error(mwmc_test(AirPassengers, nottem), "no time in common")
  expect_warning(mwmc_screen(cbind(mdeaths, fdeaths)), "time series")
})

test_that("a grouped frame's groups are strata, or are refused", {
  groups <- data.frame(Species = levels(iris$Species), .rows = NA)
  grouped <- structure(iris, groups = groups, class = c("grouped_df", "data.frame"))
  test <- function(...) mwmc_test(..., data = grouped, describe = FALSE)$strata
  expect_identical(test(Sepal.Width ~ Sepal.Length), "Species")
  expect_identical(test("Sepal.Width", "Sepal.Length"), "Species")
  expect_length(test(Sepal.Width ~ Species), 0)
  expect_error(wit_test(Sepal.Width ~ Sepal.Length, data = grouped), "grouped by Species")
})

test_that("Python's cautions are printed", {
  data <- chain(100)[rep(1:100, 2), ]
  expect_warning(result <- mwmc_test(a ~ d, data = data), "exact repeats")
  expect_output(print(result), "exact repeats")
  data$b[1:150] <- NA
  expect_output(print(mwmc_test(a ~ b, data = data)), "b is missing in 150")
})
