d <- chain()

test_that("a screen is a data frame, strongest first", {
  pairs <- mwmc_screen(d)
  expect_s3_class(pairs, "data.frame")
  expect_setequal(paste0(pairs$x, pairs$y)[1:3], c("ab", "ac", "bc"))
  expect_equal(pairs$qvalue, p.adjust(pairs$pvalue, "BH"))
  expect_equal(pairs$pearson, cor(d)[cbind(pairs$x, pairs$y)])
  expect_identical(mwmc_screen(as.matrix(d)), pairs)
  expect_identical(nrow(mwmc_screen(d, top = 2)), 2L)
  expect_identical(nrow(mwmc_screen(d, max_qvalue = 0)), 0L)
  expect_contains(drawn_text(plot(pairs)), names(d))
})

test_that("a screen takes a target and confounders, by name or as vectors", {
  pairs <- mwmc_screen(d, target = "c", given = "b")
  expect_setequal(pairs$x, c("a", "d"))
  expect_gt(min(pairs$pvalue), 0.01)
  expect_identical(mwmc_screen(d[c(1, 4)], target = d$c, given = d$b)$pvalue, pairs$pvalue)
  expect_identical(mwmc_screen(d, target = 3, given = 2), pairs)
  expect_error(mwmc_screen(cbind(d, d)), "two columns named 'a'")
})

test_that("Python's warning about columns left out is an R warning", {
  d$id <- paste0("row", 1:200)
  d$nested <- as.list(1:200)
  expect_warning(pairs <- mwmc_screen(d), "^2 of the columns cannot", class = "mwmc_warning")
  expect_identical(nrow(pairs), 6L)
})

test_that("discovery gives a graph of plain values", {
  graph <- mwmc_discover(d, alpha = 0.01, rng = 1, method = "pc")
  expect_true(holds_plain_values(graph))
  expect_identical(paste(graph$edges$source, graph$edges$target), c("a b", "b c"))
  expect_identical(with(graph$separating_sets, given[x == "a" & y == "c"]), list("b"))
  expect_identical(sum(as.matrix(graph)), 4L)
  expect_identical(as.data.frame(graph), graph$edges)
  expect_match(graph$dot, "^digraph")
  expect_output(print(graph), "a -- b")
  expect_contains(drawn_text(plot(graph)), names(d))
  expect_identical(mwmc_discover(d, 0.01, test = mwmc_test, rng = 1, method = "pc"), graph)
  empty <- mwmc_discover(d[c("a", "d")], alpha = 0.01, rng = 1)
  expect_output(print(empty), "isolated +a, d")
  expect_identical(sum(as.matrix(empty)), 0L)
  expect_contains(drawn_text(plot(empty)), "d")
})

test_that("knowledge is taken in R's forms", {
  arrow <- function(...) as.matrix(mwmc_discover(d[2:3], ...))[cbind(c("b", "c"), c("c", "b"))]
  forms <- list(list(c("b", "c")), c("b", "c"), cbind("b", "c"), data.frame(factor("b"), "c"))
  for (edge in forms) {
    expect_identical(arrow(required = edge), c(1L, 0L))
    expect_identical(arrow(forbidden = edge), c(0L, 1L))
  }
  expect_identical(arrow(tiers = list(first = "c", then = "b")), c(0L, 1L))
  expect_error(arrow(required = list(c("b", "e"))), "there is no column 'e'")
})

test_that("discovery takes wit, and an R function", {
  by_wit <- mwmc_discover(d, max_depth = 0, test = wit_test, test_options = list(level = 1))
  expect_identical(by_wit$test, "wit")
  expect_identical(by_wit$test_options, list(level = 1))
  chain_oracle <- function(x, y, given, data, apart) {
    expect_identical(data, d[1:3])
    as.double(setequal(c(x, y), apart) && identical(given, "b"))
  }
  graph <- mwmc_discover(d[1:3], test = chain_oracle, test_options = list(apart = c("a", "c")))
  expect_identical(graph$edges$target, c("b", "c"))
  by_htest <- function(x, y, given, data) mwmc_test(x, y, given = given, data = data)
  expect_identical(mwmc_discover(d[1:3], alpha = 0.01, test = by_htest)$edges$target, c("b", "c"))
  expect_error(mwmc_discover(d, test = function(...) "yes"), "must return one p-value")
})

test_that("a file's types become R's", {
  path <- tempfile()
  writeLines(c("day;dose;site", "2024-02-29;0,5;7", "2024-03-01;NA;8"), path)
  expected <- data.frame(
    day = as.Date(c("2024-02-29", "2024-03-01")), dose = c(0.5, NA), site = factor(7:8)
  )
  expect_identical(mwmc_read_table(path, categorical = "site"), expected)
  expect_error(mwmc_read_table(tempfile()), class = "mwmc_error")
})

test_that("R's own files read back, however they are compressed", {
  saved <- data.frame(
    count = c(1L, NA, 3L), dose = c(0.5, 2, NA), flag = c(NA, TRUE, FALSE),
    text = c("K\u00f6ln", NA, "Bern"), site = factor(c("b", NA, "a")),
    grade = ordered(c("low", "high", NA), c("low", "mid", "high")),
    day = as.Date("2024-02-29") + c(0, NA, 2),
    at = as.POSIXct("2024-02-29 12:30:00", "UTC") + c(0, 1.5, NA),
    wait = as.difftime(c(NA, 60, 90), units = "secs")
  )
  path <- tempfile()
  for (compress in list(FALSE, "gzip", "bzip2", "xz")) {
    saveRDS(saved, path, compress = compress)
    expect_identical(mwmc_read_table(path), saved)
  }
  save(saved, path, file = path)
  expect_identical(mwmc_read_table(path), saved)
  saveRDS(tibble::tibble(id = bit64::as.integer64(c(7, NA))), path)
  expect_identical(mwmc_read_table(path)$id, c(7L, NA))
  saveRDS(mtcars, path)
  expect_identical(mwmc_read_table(path)$row_name, rownames(mtcars))
  saveRDS(1:3, path)
  expect_error(mwmc_read_table(path), "holds 0 data frames")
})

test_that("haven's labels and missing codes are read from an RDS file", {
  saved <- data.frame(id = 1:3)
  saved$health <- structure(
    c(2, 9, 1),
    labels = c(poor = 1, good = 2, refused = 9), na_values = 9,
    class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double")
  )
  saveRDS(saved, path <- tempfile())
  expect_identical(mwmc_read_table(path)$health, factor(c("good", NA, "poor")))
})

test_that("the options that settle a doubt are R's too", {
  path <- tempfile()
  writeLines(c("born,v", "3/17/64,1", "3/18/64,5", "", "item,price", "tea,2"), path)
  expect_error(mwmc_read_table(path), 'rows="2-3"')
  found <- mwmc_read_table(path, rows = "2-3", latest_year = 2000)
  expect_identical(found$born, as.Date(c("1964-03-17", "1964-03-18")))
})
