test_that("a sparse matrix is screened as its dense form is", {
  set.seed(1)
  depth <- rlnorm(80)
  counts <- matrix(rpois(240, depth), 80, dimnames = list(NULL, c("a", "b", "c")))
  counts[2, 3] <- NA
  sparse <- Matrix::Matrix(counts, sparse = TRUE)
  expect_equal(mwmc_screen(sparse, given = depth), mwmc_screen(counts, given = depth))
  expect_equal(mwmc_screen(unname(sparse) > 0, target = 2)$y, c("V2", "V2"))
  expect_equal(
    mwmc_test("a", "b", data = sparse, rng = 0)$p.value,
    mwmc_test(counts[, 1], counts[, 2], rng = 0)$p.value
  )
})

test_that("a screen takes clusters", {
  found <- mwmc_screen(ChickWeight[c("weight", "Diet", "Chick")], cluster = 3, effects = FALSE)
  alone <- mwmc_test("weight", "Diet", cluster = "Chick", data = ChickWeight)
  expect_equal(found$pvalue, alone$p.value)
})
