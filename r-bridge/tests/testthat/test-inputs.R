d <- chain(120)
coarse <- round(3 * d$a)
typed <- list(
  double = coarse,
  integer = as.integer(coarse),
  date = as.Date("2020-01-01") + coarse,
  time = as.POSIXct("2020-01-01", tz = "Asia/Tokyo") + 3600 * coarse,
  time_list = as.POSIXlt(as.POSIXct("2020-01-01", tz = "UTC") + coarse),
  duration = as.difftime(coarse, units = "hours"),
  wide = bit64::as.integer64("4000000000000000000") + as.integer(coarse),
  series = ts(coarse),
  text = as.character(coarse),
  ordered = factor(coarse, -6:6, rev(letters[1:13]), ordered = TRUE)
)

test_that("every kind of number gives what its doubles give", {
  for (x in typed) {
    expect_equal(mwmc_coefficient(x, d$b), mwmc_coefficient(coarse, d$b))
  }
  expect_equal(mwmc_coefficient(d$a > 1, d$b), mwmc_coefficient(as.double(d$a > 1), d$b))
})

test_that("NA of every type drops its row", {
  labels <- list(factor(coarse), letters[coarse + 7], coarse > 2)
  for (x in c(typed[names(typed) != "series"], labels)) {
    complete <- mwmc_test(x[-(1:5)], d$b[-(1:5)], rng = 1)
    x[1:5] <- NA
    expect_silent(result <- mwmc_test(x, d$b, rng = 1))
    expect_identical(c(result$n, result$n_dropped), c(115L, 5L))
    expect_equal(result$null_distribution, complete$null_distribution)
    expect_error(mwmc_test(x, d$b, nan_policy = "raise"), "x is missing in row 0")
  }
  expect_error(mwmc_test(factor(rep(NA, 9)), 1:9), "0 complete rows")
  expect_error(mwmc_test(rep(NA_character_, 9), 1:9), "0 complete rows")
})

test_that("a factor has no order, and its unused levels do not count", {
  text <- letters[coarse + 7]
  expected <- numbers(mwmc_test(text, d$b, rng = 1))
  expect_identical(numbers(mwmc_test(factor(text, rev(letters)), d$b, rng = 1)), expected)
  expect_error(wit_test(factor(coarse), d$b), "categories without an order")
  expect_identical(mwmc_test(addNA(factor(replace(text, 1:9, NA))), d$b)$n, 120L)
  expect_identical(mwmc_test(replace(text, 1:9, "NA"), d$b)$n, 120L)
})

test_that("regions come back in the data's own class", {
  for (x in typed[c("date", "time", "duration")]) {
    result <- mwmc_test(x, d$b)
    expect_identical(result$preview$x[[1]], x)
    expect_identical(attributes(mwmc_regions(result)$x_low), attributes(x))
    expect_in(as.double(mwmc_regions(result)$x_low), as.double(x))
    expect_s3_class(wit_test(x, d$b)$strongest$x$low, class(x)[1])
    expect_gt(length(drawn_text(plot(result))), 2)
  }
  regions <- mwmc_regions(mwmc_test(iris$Species, iris$Petal.Length))
  expect_match(regions$x_range[1], "= (setosa|virginica)$")
  expect_true(all(is.na(regions$x_low)))
})

test_that("matrices, frames, tibbles, lists and names are the same vector", {
  expected <- numbers(mwmc_test(d[c("a", "d")], d$b, rng = 1))
  repeated <- `colnames<-`(cbind(d$a, d$d), c("same", "same"))
  for (x in list(unname(repeated), repeated, tibble::as_tibble(d)[c(1, 4)], list(d$a, d$d))) {
    expect_identical(numbers(mwmc_test(x, d$b, rng = 1)), expected)
  }
  for (data in list(d, as.matrix(d), as.list(d), tibble::as_tibble(d))) {
    expect_identical(numbers(mwmc_test(c("a", "d"), "b", data = data, rng = 1)), expected)
    expect_identical(numbers(mwmc_test(b ~ a + d, data, rng = 1)), expected)
  }
})

test_that("text in any encoding arrives", {
  latin <- iconv("größe", "UTF-8", "latin1")
  frame <- `names<-`(data.frame(ifelse(d$a > 0, latin, "身長")), latin)
  result <- mwmc_test(frame, d$b)
  expect_identical(result$x, "größe")
  expect_setequal(levels(result$preview$x[[1]]), c("größe", "身長"))
})

test_that("the input is not changed", {
  x <- d$a + 0
  mwmc_test(x, d$b, given = d$d)
  wit_test(x, d$b, scaling = "rank")
  expect_identical(x, d$a)
})

test_that("errors are R conditions with Python's text and nothing else", {
  error <- expect_error(wit_test(d$a, d$b, level = 20), class = "mwmc_error")
  expect_identical(conditionMessage(error), "level must be from 0 to 8, not 20")
  expect_identical(error$type, "ValueError")
  expect_error(mwmc_test(d$a, d$b[-1]), "d$a has 120 rows but d$b[-1] has 119", fixed = TRUE)
  expect_error(mwmc_test(c(Inf, 1:9), 1:10), "is infinite")
  expect_error(mwmc_test(1:9 * 1i, 1:9), "is complex")
  expect_error(mwmc_test(tibble::tibble(k = as.list(1:9)), 1:9), "k holds nested values")
  expect_error(mwmc_test(d[0], d$b), "x has no columns")
  expect_error(mwmc_test(numeric(), numeric()), "0 complete rows")
  expect_error(mwmc_test(d$nothing, d$b), "must be a vector")
  expect_error(mwmc_test(d$a, sum), "must be a vector")
  expect_error(mwmc_test("a", "e", data = d), "y: there is no column 'e'")
  expect_error(mwmc_test("a", "b"), "pass the table")
})

test_that("no option is ignored", {
  expect_error(mwmc_test(d$a, d$b, n_resample = 9), "there is no option 'n_resample'")
  expect_error(mwmc_test(b ~ a, d, level = 1), "there is no option 'level'")
  expect_error(mwmc_test(d$a, d$b, d$c), "options must be named")
  expect_error(mwmc_test(d$a, d$b, rng = NA), "rng cannot be NA")
  expect_error(mwmc_test(d$a, d$b, n_resamples = 9.5), "whole number")
  expect_error(mwmc_test(d$a, d$b, n_resamples = c(9, 19)), "whole number")
  expect_error(mwmc_test(d$a, d$b, serial = sum), "serial cannot be a function")
})
