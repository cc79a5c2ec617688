# Objects that mean more than their numbers. Each is read with that meaning, or refused by name.

refuse_unreadable <- function(variable, name) {
  if (inherits(variable, c("Surv", "Surv2"))) {
    refuse(
      name, " is a Surv object, and censored times cannot be tested here: unequal follow-up ",
      "would pass for dependence. Use survival::survdiff() or coxph()"
    )
  }
  if (inherits(variable, c("survey.design", "svyrep.design"))) {
    refuse(name, " is a survey design, and ", no_survey_weights)
  }
}

no_survey_weights <- "survey weights are not supported. Use survey::svychisq() or svyglm()"

# haven's vectors ---------------------------------------------------------------------------------

# With NA for the values that SPSS declares missing.
without_missing_codes <- function(x) {
  if (!inherits(x, "haven_labelled_spss")) {
    return(x)
  }
  values <- unclass(x)
  ends <- attr(x, "na_range")
  missing <- values %in% attr(x, "na_values")
  if (length(ends)) {
    missing <- missing | values >= ends[1] & values <= ends[2]
  }
  values[which(missing)] <- NA
  `oldClass<-`(values, oldClass(x))
}

# A factor if every value has a label, as mwmc_read_table() makes it, and otherwise plain values.
unlabelled <- function(x, name) {
  values <- as.vector(unclass(without_missing_codes(x)))
  labels <- attr(x, "labels", exact = TRUE)
  labels <- sort(labels[!is.na(labels) & labels %in% values])
  measured <- setdiff(values[!is.na(values)], labels)
  if (!length(measured)) {
    return(factor(values, labels, names(labels)))
  }
  if (is.numeric(values)) {
    top <- max(measured) + max(diff(range(measured)), 1)
    for (far in which(labels > top | labels < 0 & min(measured) >= 0)) {
      warning(python_warning(paste0(
        name, " holds ", labels[far], " (", sQuote(names(labels)[far], FALSE), "), which is ",
        "tested as a number; if it marks a missing value, set it to NA"
      )))
    }
  }
  values
}

# Tables and frequency weights --------------------------------------------------------------------

is_counts <- function(x) {
  inherits(x, c("table", "ftable"))
}

# A row for each case that a table counts.
cases_of <- function(counts) {
  cells <- as.data.frame(as.table(counts), stringsAsFactors = TRUE)
  last <- length(cells)
  rows <- repeated_rows(cells[[last]], "the table's counts")
  list2DF(lapply(cells[-last], `[`, rows))
}

most_cases <- 5e7

# Each row's number, as often as it is counted.
repeated_rows <- function(counts, name) {
  if (!is.numeric(counts) || !all(is.finite(counts)) || any(counts < 0)) {
    refuse(name, " must be numbers of cases, none of them negative or NA")
  }
  if (any(abs(counts - round(counts)) > 1e-8)) {
    refuse(name, " must be whole numbers of cases: shares and ", no_survey_weights)
  }
  if (sum(as.double(counts)) > most_cases) {
    refuse(name, " add up to more than the limit of ", formatC(most_cases, format = "d"), " cases")
  }
  rows <- rep.int(seq_along(counts), round(counts))
  # Copies in a run would look like a panel. This mixes them without a draw from R's generator.
  rows[order((1e4 * sin(seq_along(rows))) %% 1)]
}

with_weights_as_rows <- function(variables) {
  weights <- variables$weights
  if (is.null(weights)) {
    return(variables)
  }
  if (length(weights) != 1 || length(weights[[1]]) != length(variables$x[[1]])) {
    refuse("weights must be one number of cases for each row")
  }
  variables$weights <- NULL
  keep_rows(variables, repeated_rows(weights[[1]], "weights"))
}

# Series ------------------------------------------------------------------------------------------

is_series <- function(column) {
  inherits(column, c("ts", "zoo"))
}

# Unless the call describes the design, x and y that carry their times are tested as series.
is_serial <- function(serial, by_default, variables) {
  if (isTRUE(serial) && !is.null(variables$weights)) {
    refuse("weights do not combine with serial = TRUE: each row is one time")
  }
  if (!by_default || any(c("strata", "cluster", "weights") %in% names(variables))) {
    return(serial)
  }
  all(vapply(c(variables$x, variables$y), is_series, NA))
}

times_of <- function(series) {
  if (inherits(series, "zoo")) as.double(unclass(attr(series, "index"))) else c(stats::time(series))
}

# Series that cover different times are cut to the times that all of them share.
aligned <- function(variables) {
  columns <- unlist(unname(variables), recursive = FALSE)
  timed <- vapply(columns, is_series, NA)
  for (name in names(columns)[!timed & !vapply(lapply(columns, stats::tsp), is.null, NA)]) {
    refuse(name, " has times but is no ts, as after lag() of a plain vector; use ts() on both")
  }
  times <- lapply(columns[timed], function(series) round(times_of(series), 6))
  if (length(unique(times)) < 2) {
    return(variables)
  }
  clocks <- lapply(columns[timed], function(series) {
    if (stats::is.ts(series)) stats::frequency(series) else class(attr(series, "index"))
  })
  names <- toString(names(times))
  if (length(unique(clocks)) > 1) {
    refuse(names, " differ in frequency or in their kind of time; aggregate() them to one")
  }
  if (!all(timed)) {
    refuse(names, " cover different times, and ", names(columns)[!timed][1], " has none")
  }
  shared <- Reduce(intersect, times)
  if (!length(shared)) {
    refuse(names, " have no time in common")
  }
  lapply(variables, lapply, function(series) {
    stats::ts(as.vector(unclass(series))[match(shared, round(times_of(series), 6))])
  })
}

# Grouped frames ----------------------------------------------------------------------------------

# The columns by which dplyr has grouped `data`, or that `table_columns` has noted as such.
group_names <- function(data) {
  if (inherits(data, "grouped_df")) {
    setdiff(names(attr(data, "groups")), ".rows")
  } else {
    attr(data, "grouped_by")
  }
}

# Groups that the call gives no other part become strata. A function without strata refuses them.
with_groups <- function(variables, data, takes_strata) {
  named <- unlist(lapply(variables[names(variables) != "data"], names))
  groups <- setdiff(group_names(data), named)
  if (length(groups) && !takes_strata) {
    refuse("data is grouped by ", toString(groups), ", which this function cannot allow for; ",
           "ungroup() it, or call the function on each group")
  }
  if (length(groups)) {
    variables$strata <- c(variables$strata, as_columns(as.list(data)[groups], "strata"))
  }
  variables
}
