# Results that releases saved, through fixtures/save-results.R. Never write those files again:
# every later release must open them whole.
for (path in dir(test_path("fixtures"), "[.]rds$", full.names = TRUE)) {
  saved <- readRDS(path)
  results <- saved$results
  tests <- Filter(function(result) inherits(result, "htest"), results)

  test_that(paste(basename(path), "prints all that it printed"), {
    for (kind in names(results)) {
      expect_contains(capture.output(print(results[[kind]])), saved$printed[[kind]])
    }
  })

  test_that(paste(basename(path), "tidies"), {
    for (result in tests) {
      expect_identical(broom::tidy(result)$p.value, result$p.value)
    }
    expect_identical(as.data.frame(results$power)$power, results$power$power)
    expect_identical(mwmc_sample_size(results$power, 0.5), saved$sample_size)
    expect_identical(as.data.frame(results$graph), results$graph$edges)
    expect_identical(rownames(as.matrix(results$graph)), results$graph$nodes)
  })

  test_that(paste(basename(path), "gives the regions that it gave"), {
    for (kind in names(saved$regions)) {
      expect_identical(mwmc_regions(results[[kind]]), saved$regions[[kind]])
    }
  })

  test_that(paste(basename(path), "plots"), {
    for (kind in names(saved$regions)) {
      strongest <- head(saved$regions[[kind]], 1)
      legend <- sprintf("1: correlation of the wavelets %+#.2g", strongest$correlation)
      scatter <- results[[kind]]$geometry$scatter
      labels <- if (is.null(scatter)) {
        c("120 rows", strongest$x, legend)
      } else {
        sprintf("1: %s", head(scatter$boxes$label, 1))
      }
      expect_contains(drawn_text(plot(results[[kind]])), labels)
    }
    for (result in Filter(function(result) result$n_resamples > 0, tests)) {
      expect_contains(drawn_text(plot(result, "null")), sprintf("observed %.3g", result$statistic))
    }
    expect_contains(drawn_text(plot(results$power)), "sample size")
    expect_contains(drawn_text(plot(results$screen)), results$screen$x)
    expect_contains(drawn_text(plot(results$graph)), results$graph$nodes)
  })
}

test_that("a result of 0.1.0 gets the histogram that Python finds for the same rows", {
  saved <- readRDS(test_path("fixtures", "results-0.1.0.rds"))$results
  for (old in saved[c("plain", "mixed", "wit")]) {
    test <- if (is.null(old$procedure)) wit_test else mwmc_test
    new <- do.call(test, c(old$preview, n_resamples = old$n_resamples, rng = old$seed))
    expect_null(old$geometry)
    expect_identical(drawn_text(plot(old, "null")), drawn_text(plot(new, "null")))
  }
})
