# Python's results as R objects. mwmc/rbridge/_results.py is the other half.

as_result <- function(value) {
  record <- attr(value, "record")
  if (is.null(record)) {
    return(value)
  }
  attr(value, "record") <- NULL
  switch(record,
    IndependenceResult = independence_htest(value),
    WitResult = wit_htest(value),
    ConditionalRvResult = htest(
      value, "Conditional RV test", resampled(value, "sign flips"), "residual RV",
      alternative = "the average conditional covariance is not zero"
    ),
    CausalGraph = structure(value, class = "mwmc_graph"),
    PowerCurve = structure(value, class = "mwmc_power")
  )
}

# For mwmc.rbridge.to_r().
unpack_result <- function(message) {
  as_result(unserialize(message))
}

independence_htest <- function(fields) {
  names(fields)[names(fields) == "method"] <- "procedure"
  within <- listed(c(fields$given, fields$strata))
  how <- switch(fields$procedure,
    permutation = resampled(fields, "permutations"),
    stratified = paste(resampled(fields, "permutations"), "within", within),
    serial = paste("each series given its own past, at lags up to", fields$max_lag),
    cluster = over_clusters(fields),
    regression = paste("regression on", within)
  )
  result <- htest(fields, "Independence test", how, "evidence")
  if (!is.null(size <- fields$strength)) {
    result$estimate <- c(strength = size$estimate)
    result$conf.int <- structure(c(size$low, size$high), conf.level = 0.95)
  }
  result
}

over_clusters <- function(fields) {
  within <- if (length(fields$strata)) paste(", within", listed(fields$strata))
  units <- if (length(fields$cluster)) paste("clusters of", listed(fields$cluster)) else "series"
  paste0("jackknife over ", fields$n_clusters, " ", units, within)
}

wit_htest <- function(fields) {
  if (length(fields$cores$pvalue)) {
    span <- function(role) {
      support <- fields$cores[[role]]
      ends <- lapply(support[c("low", "high")], in_units, fields$preview[[role]][[1]])
      c(support[c("level", "shift")], ends)
    }
    correlation <- fields$cores$correlation
    fields$strongest <- list(x = span("x"), y = span("y"), correlation = correlation)
  }
  fields$coefficient <- fields$statistic
  how <- paste0(
    fields$wavelet, " wavelets to level ", fields$level, ", ", fields$scaling, " scaling, ",
    if (!is.null(fields$regression)) paste(fields$regression, "residuals, "),
    resampled(fields, "permutations")
  )
  htest(fields, "Wavelet independence test", how, "MWMC")
}

htest <- function(fields, title, how, statistic, alternative = "the variables are dependent") {
  tested <- paste(listed(fields$x), "and", listed(fields$y))
  standard <- list(
    statistic = `names<-`(fields$statistic, statistic),
    parameter = c(n = fields$n),
    p.value = fields$pvalue,
    estimate = c(coefficient = fields$coefficient),
    alternative = alternative,
    method = paste0(title, " (", how, ")"),
    data.name = if (length(fields$given)) paste(tested, "given", listed(fields$given)) else tested
  )
  fields[c("statistic", "pvalue")] <- NULL
  `class<-`(c(standard, fields), c("mwmc_htest", "htest"))
}

resampled <- function(fields, what) {
  paste(fields$n_resamples, what)
}

listed <- function(names) {
  if (length(names) == 1) {
    return(names)
  }
  shown <- if (length(names) <= 5) names else c(names[1:3], paste("and", length(names) - 3, "more"))
  paste0("(", paste(shown, collapse = ", "), ")")
}

# Time zones are not kept in Python, so the preview's times take theirs from the input.
with_time_zones <- function(result, variables) {
  for (role in if (inherits(result, "htest")) names(result$preview)) {
    for (name in names(result$preview[[role]])) {
      if (inherits(result$preview[[role]][[name]], "POSIXct")) {
        attr(result$preview[[role]][[name]], "tzone") <- attr(variables[[role]][[name]], "tzone")
      }
    }
  }
  result
}

# Whether no resample reached the statistic, so that the p-value is an upper bound.
at_floor <- function(result) {
  result$n_resamples > 0 && result$p.value == 1 / (1 + result$n_resamples)
}

#' @exportS3Method generics::tidy
tidy.mwmc_htest <- function(x, ...) { # nolint: object_name_linter.
  loadNamespace("broom") # which has the method for an htest
  row <- NextMethod()
  if (!is.null(x[["strength"]])) {
    row$tail_pvalue <- x$tail_pvalue
    for (name in c("trend", "slope")) {
      row[paste0(name, c("", "_low", "_high"))] <- if (is.null(x[[name]])) NA_real_ else x[[name]]
    }
    row$component <- x$components$component[1]
  }
  row
}

#' @export
print.mwmc_htest <- function(x, digits = getOption("digits"), ...) {
  # A result of 0.1.0 prints as it did.
  current <- !is.null(x[["geometry"]])
  bounded <- current && at_floor(x)
  standard <- utils::capture.output(print(`class<-`(x, "htest"), digits = digits, ...))
  if (bounded) {
    standard <- sub("p-value =( |$)", "p-value <=\\1", standard)
  }
  writeLines(c(strwrap(x$sentence), standard))
  number <- function(value) format(value, digits = max(1, digits - 4))
  strongest <- if (length(x$preview)) region_table(upgraded(x), shown_alpha(x), most = 1)
  sizes <- unlist(x$sizes_in_words[names(x$sizes_in_words) != "strength"])
  shares <- x$components[x$components$share >= 0.05, ]
  lines <- c(
    sprintf("%s, with its 95 percent interval: %s", names(sizes), sizes),
    if (NROW(x$components) > 1 && x$tail_pvalue <= 0.05) {
      paste("evidence:", toString(sprintf("%s %.0f%%", shares$component, 100 * shares$share)))
    },
    sprintf("rows: %d used, %d dropped as incomplete", x$n, x$n_dropped),
    if (isTRUE(x$tail_pvalue < x$p.value)) {
      sprintf("p-value by formula, below the least that resamples give: %.1g", x$tail_pvalue)
    },
    if (x$n_resamples > 0 && !bounded) {
      ends <- vapply(x$pvalue_interval, number, "")
      sprintf("95 percent Monte Carlo interval of the p-value: %s to %s", ends[1], ends[2])
    },
    if (isTRUE(x$max_lag > 0) && x$p.value <= 0.05) {
      sprintf("lag with most evidence: %d (positive: %s follows)", x$lag, listed(x$y))
    },
    sprintf("caution: %s", x$caution),
    if (!is.null(x$robustness_value) && x$p.value <= 0.05) {
      sprintf(
        "robustness: a missed confounder would have to explain %.0f%% of both residuals %s",
        100 * x$robustness_value, "to erase it"
      )
    },
    sprintf("strongest at: %s, %s%s", strongest$x_range, strongest$y_range, if (!current) {
      sprintf(" (correlation %s)", number(strongest$correlation))
    } else if (is.null(strongest$observed)) {
      ""
    } else {
      paste(":", x$geometry$scatter$boxes$label[1])
    }),
    if (x$n_resamples > 0 || !current) sprintf("repeat with: rng = %.0f", x$seed)
  )
  cat(lines, "", sep = "\n")
  invisible(x)
}
