d <- chain()
parabola <- function(n) {
  x <- rnorm(n)
  data.frame(x, y = x^2 + rnorm(n))
}

test_that("an R function serves as the regression", {
  calls <- 0
  quadratic <- function(z, target, new_z) {
    calls <<- calls + 1
    cbind(1, new_z^2) %*% qr.solve(cbind(1, z^2), target)
  }
  d$e <- d$a^2 + rnorm(200, sd = 0.5)
  expect_gt(wit_test(e ~ b | a, d, regression = quadratic, rng = 1)$p.value, 0.05)
  expect_identical(calls, 10)
  expect_identical(wit_test(e ~ b | a, d, regression = "linear")$p.value, 0.001)
  expect_error(wit_test(e ~ b | a, d, regression = function(...) 1), "one number for each row")
})

test_that("an R function's own conditions come through Python", {
  failing <- function(n) stop(errorCondition("mine", class = "my_error"))
  expect_error(mwmc_power(simulate = failing, n = 10), "^mine$", class = "my_error")
  expect_error(mwmc_power(simulate = rnorm, n = 10), "must return list")
  after <- function(signal) {
    simulate <- function(n) {
      signal("careful")
      parabola(n)
    }
    mwmc_power(simulate = simulate, n = 10, n_simulations = 1)
  }
  expect_identical(tryCatch(after(warning), warning = conditionMessage), "careful")
  expect_s3_class(suppressWarnings(after(warning)), "mwmc_power")
  expect_error(callCC(function(leave) after(leave)))
  expect_s3_class(after(identity), "mwmc_power")
})

test_that("power repeats with its seed, whatever R's stream, and leaves that alone", {
  curve <- mwmc_power(simulate = parabola, n = c(5, 150), n_simulations = 8)
  stream <- .Random.seed
  again <- mwmc_power(simulate = parabola, n = c(5, 150), n_simulations = 8, rng = curve$seed)
  expect_identical(again, curve)
  expect_identical(.Random.seed, stream)
  expect_identical(as.data.frame(curve)$power[2], 1)
  expect_output(print(curve), paste("at about n =", mwmc_sample_size(curve)))
  expect_contains(drawn_text(plot(curve)), "power")
})

test_that("power takes a pilot", {
  expect_identical(mwmc_power(b ~ a, d, n = 100, n_simulations = 3)$power, 1)
  unrelated <- mwmc_power(d$a, d$d, n = 5, n_simulations = 3, rng = 1)
  expect_identical(mwmc_sample_size(unrelated), NA_integer_)
})

test_that("bnlearn learns a nonlinear chain", {
  learn <- function(data, ...) {
    bnlearn::pc.stable(data, test = "custom-test", fun = mwmc_bnlearn_test, ...)
  }
  links <- function(net) unique(apply(bnlearn::arcs(net), 1, function(arc) toString(sort(arc))))
  expect_setequal(links(learn(d, alpha = 0.01)), c("a, b", "b, c"))
  d$d <- cut(d$d, c(-Inf, 0, Inf))
  options <- list(n_resamples = 499, rng = 1)
  expect_setequal(links(learn(d, args = options, alpha = 0.01)), c("a, b", "b, c"))
})

test_that("the pcalg adapter takes positions from 1, and gives one p-value", {
  expect_named(formals(mwmc_pcalg_test), c("x", "y", "S", "suffStat"))
  for (data in list(d, unname(as.matrix(d)))) {
    expect_lt(mwmc_pcalg_test(1, 2, integer(), list(data = data, n_resamples = 99)), 1e-6)
    expect_lt(mwmc_pcalg_test(1L, 2L, NULL, list(data = data)), 1e-6)
    expect_equal(
      mwmc_pcalg_test(1, 3, c(2, 4), list(data = data)), mwmc_test(c ~ a | b + d, d)$p.value
    )
  }
  expect_error(mwmc_pcalg_test(1, 2, NULL, list(C = cor(d), n = 200)), "suffStat must be")
  expect_error(mwmc_pcalg_test(1, 2, NULL, list(data = d, n = 200)), "no option 'n'")
})

test_that("mclapply works after the parent has used threads and Polars", {
  large <- chain(20000)
  work <- function(seed) {
    list(
      wit_test(large$a, large$d, rng = seed, workers = 2),
      mwmc_test(Sepal.Length ~ Species, iris, rng = seed),
      mwmc_discover(d, max_depth = 0, rng = seed),
      mwmc_screen(d),
      mwmc_auto_mpg()
    )
  }
  expected <- lapply(1:2, work)
  expect_identical(parallel::mclapply(1:2, work, mc.cores = 2), expected)
})

test_that("Ctrl-C is an interrupt, and the session goes on", {
  mwmc_power(d$a, d$b, n = 10, n_simulations = 1)
  system(paste("(sleep 0.5; kill -INT", Sys.getpid(), ")"), wait = FALSE)
  outcome <- tryCatch(mwmc_power(d$a, d$b, n = 100, n_simulations = 1e4), interrupt = class)
  expect_contains(outcome, "interrupt")
  expect_equal(mwmc_coefficient(1:9, 1:9), 1)
})
