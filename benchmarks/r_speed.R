# The timings of r_speed.py, which runs this file. Each figure is a median.

seconds <- function(run) {
  start <- Sys.time()
  run()
  as.double(Sys.time()) - as.double(start)
}

draw <- function(n) {
  set.seed(1)
  x <- rnorm(n)
  data.frame(x, y = x^2 + rnorm(n))
}

overhead <- function(n, repeats, python_seconds) {
  d <- draw(n)
  path <- tempfile()
  writeBin(c(d$x, d$y), path)
  calls <- list(
    "mwmc_test" = list("independence_test", function() mwmc_test(d$x, d$y)),
    "mwmc_test, formula" = list("independence_test", function() mwmc_test(y ~ x, d)),
    "wit_test" = list("wit", function() wit_test(d$x, d$y)),
    "mwmc_coefficient" = list("coefficient", function() mwmc_coefficient(d$x, d$y))
  )
  do.call(rbind, Map(function(label, call) {
    turn <- function() c(python_seconds(call[[1]], path), seconds(call[[2]]))
    times <- 1000 * replicate(repeats + 2, turn())[, -(1:2)]
    data.frame(
      call = label, n = n, python_ms = median(times[1, ]), r_ms = median(times[2, ]),
      added_ms = median(times[2, ] - times[1, ]),
      added_percent = 100 * median(times[2, ] / times[1, ] - 1), row.names = NULL
    )
  }, names(calls), calls, USE.NAMES = FALSE))
}

peers <- function(n = 1000) {
  d <- draw(n)
  time <- function(repeats, run) 1000 * median(replicate(repeats, seconds(run)))
  ms <- c(
    "mwmc_test" = time(50, function() mwmc_test(d$x, d$y)),
    "energy::dcor.test" = time(3, function() energy::dcor.test(d$x, d$y, R = 999)),
    "XICOR::xicor" = time(3, function() {
      XICOR::xicor(d$x, d$y, pvalue = TRUE, method = "permutation", nperm = 999)
    })
  )
  data.frame(ms, ratio = ms / ms[1])
}

report <- function(transport, python_seconds, parts) {
  for (part in parts) {
    cat("\n", transport, ": ", part, "\n", sep = "")
    print(digits = 3, switch(part,
      overhead = overhead(1e3, 200, python_seconds),
      large = overhead(1e6, 7, python_seconds),
      peers = peers()
    ))
  }
}
