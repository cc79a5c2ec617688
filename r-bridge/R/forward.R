# Pass every argument of the calling function on to the Python function `name`: those in
# `required` and `optional` as variables, and the rest as options of the same name.
# `finish` sees the result and the variables.
forward <- function(name, required = character(), optional = character(),
                    seeded = TRUE, finish = with_time_zones) {
  frame <- parent.frame()
  known <- names(formals(sys.function(sys.parent())))
  known <- known[known != "..."]
  # Unlike mget(), get() reports an argument that is missing.
  arguments <- lapply(`names<-`(known, known), get, envir = frame, inherits = FALSE)
  roles <- c(required, optional)
  written <- lapply(`names<-`(roles, roles), function(role) {
    do.call(substitute, list(as.name(role), frame))
  })
  used <- known %in% required | known %in% optional & !vapply(arguments, is.null, NA)
  variables <- read_variables(arguments[used], arguments[["data"]], written)
  variables <- with_groups(variables, arguments[["data"]], "strata" %in% optional)
  options <- arguments[!used & !known %in% c("data", "weights")]
  if ("serial" %in% known) {
    options$serial <- is_serial(options$serial, eval(quote(missing(serial)), frame), variables)
  } else if (any(vapply(variables$data, is_series, NA))) {
    warning(python_warning(
      "data holds time series, whose rows are tested as if independent; mwmc_test() allows for time"
    ))
  }
  variables <- with_weights_as_rows(variables)
  if (seeded && "rng" %in% known && is.null(options[["rng"]])) {
    # Drawn in R, so that set.seed() rules.
    options$rng <- draw_seed()
  }
  finish(call_python(name, options, variables), variables)
}

draw_seed <- function() {
  sample.int(.Machine$integer.max, 1)
}

# S3 methods must take `...`, which would swallow a misspelt option.
refuse_dots <- function(...) {
  if (...length()) {
    named <- setdiff(...names(), c("", NA))
    if (length(named)) {
      refuse("there is no option ", toString(sQuote(named, FALSE)), type = "TypeError")
    }
    refuse("options must be named, as in given = z", type = "TypeError")
  }
}

# Checks an option that is used in R only. Python checks all the others.
check_number <- function(value, low, high) {
  if (!is.numeric(value) || length(value) != 1 || !isTRUE(value >= low && value <= high)) {
    name <- deparse1(substitute(value))
    refuse(name, " must be from ", low, " to ", high, ", not ", deparse1(value))
  }
}
