# The formula methods: y ~ x | z.

# Call the default `method` on the variables that the calling formula method's arguments describe.
with_formula <- function(.method, ...) {
  twice <- intersect(...names(), c("x", "y", "given"))
  if (length(twice)) {
    refuse(twice[1], " belongs in the formula, as in y ~ x | z")
  }
  arguments <- parent.frame()
  caller <- parent.frame(2)
  data <- as_table(arguments$data)
  written <- as.list(substitute(
    list(strata = strata, cluster = cluster, weights = weights), arguments
  ))
  written <- written[names(written) %in% ls(arguments)]
  variables <- formula_variables(arguments$formula, data, written, caller)
  variables <- with_groups(variables, data, "strata" %in% names(formals(.method)))
  rows <- eval(substitute(subset, arguments), data, caller)
  if (!is.null(rows)) {
    variables <- keep_rows(variables, chosen_rows(rows, variables, data))
  }
  before <- count_cases(variables)
  if (!is.null(arguments$na.action)) {
    complete <- match.fun(arguments$na.action)(list2DF(unlist(variables, recursive = FALSE)))
    variables <- keep_rows(variables, as.integer(row.names(complete)))
  }
  if (is.null(variables$given) && "given" %in% names(formals(.method))) {
    variables["given"] <- list(NULL)
  }
  result <- do.call(.method, c(unname(variables[1:2]), variables[-(1:2)], list(...)))
  if (inherits(result, "htest")) {
    result$n_dropped <- result$n_dropped + before - count_cases(variables)
  }
  result
}

# `written` holds the expressions of the arguments that name groups of rows, or weigh them.
formula_variables <- function(formula, data, written, caller) {
  groups <- Map(function(expression, role) {
    resolved(eval(expression, data, caller), data, role)
  }, written, names(written))
  named <- c(lapply(written, all.vars), lapply(Filter(is.list, groups), names))
  sides <- formula_sides(formula, data, c(unlist(named), group_names(data)))
  variables <- c(lapply(sides, evaluated, data, formula), Filter(Negate(is.null), groups))
  read_variables(variables, written = written)
}

count_cases <- function(variables) {
  if (is.numeric(variables$weights[[1]])) sum(variables$weights[[1]]) else length(variables$x[[1]])
}

evaluated <- function(side, data, formula) {
  values <- lapply(side, eval, data, environment(formula))
  `names<-`(values, vapply(side, label_of, "", "constant"))
}

# The expressions of x, y and, after a bar, given. A dot is every column not named elsewhere.
formula_sides <- function(formula, data, reserved) {
  right <- formula[[length(formula)]]
  if (is.call(right) && identical(right[[1]], quote(`(`))) { # as update() writes a bar
    right <- right[[2]]
  }
  parts <- if (is_call(right, "|")) list(x = right[[2]], given = right[[3]]) else list(x = right)
  left <- if (length(formula) == 3) all.vars(formula[[2]])
  if (sum(all.names(formula) == ".") > 1) {
    refuse("a formula takes one dot, for the columns of data that it does not name")
  }
  sides <- Map(function(part, role) {
    elsewhere <- c(left, unlist(lapply(parts[names(parts) != role], all.vars)), reserved)
    term_variables(part, if (is.list(data)) setdiff(names(data), elsewhere))
  }, parts, names(parts))
  if (any(vapply(unlist(sides), is_call, NA, "|"))) {
    refuse("a formula takes one bar, as in y ~ x | z1 + z2; write a logical or as I(a | b)")
  }
  if (length(formula) == 3) {
    return(append(sides, list(y = summands(formula[[2]])), 1))
  }
  if (length(sides$x) != 2) {
    refuse("a formula must be y ~ x or ~ x + y, perhaps followed by | z")
  }
  c(list(x = sides$x[1], y = sides$x[2]), sides[-1])
}

is_call <- function(expression, operator) {
  is.call(expression) && identical(expression[[1]], as.name(operator)) && length(expression) == 3
}

# The left side is arithmetic, as in lm(), except that a plus lists variables, as in coin.
summands <- function(side) {
  if (is_call(side, "+")) c(summands(side[[2]]), summands(side[[3]])) else list(side)
}

term_variables <- function(side, others) {
  if (is.symbol(side) && !identical(side, quote(.))) {
    return(list(side))
  }
  if ("." %in% all.vars(side) && !length(others)) {
    refuse("a dot in the formula stands for the other columns of data, and there are none")
  }
  dot <- if (length(others)) list2DF(`names<-`(rep(list(NA), length(others)), others))
  terms <- stats::terms(stats::as.formula(call("~", side)), data = dot)
  if (!length(attr(terms, "factors")) || !is.null(attr(terms, "offset"))) {
    refuse(sQuote(deparse1(side), FALSE), " in the formula must list variables, without offsets")
  }
  as.list(attr(terms, "variables"))[-1][rowSums(attr(terms, "factors")) > 0]
}

# As in subset(), a row for which the condition is NA is left out.
chosen_rows <- function(rows, variables, data) {
  n <- length(variables$x[[1]])
  if (is.logical(rows) && length(rows) == n) {
    return(which(rows))
  }
  if (is.character(rows)) {
    rows <- match(rows, row.names(data))
  }
  if (!is.numeric(rows) || anyNA(rows) || any(abs(rows) > n)) {
    refuse("subset must be TRUE or FALSE for each of the ", n, " rows, or their numbers or names")
  }
  rows
}

keep_rows <- function(variables, rows) {
  n <- length(variables$x[[1]])
  lapply(variables, lapply, function(column) {
    if (length(column) != n) {
      refuse("the formula's variables have ", n, " and ", length(column), " rows; they must agree")
    }
    if (is_series(column)) stats::ts(as.vector(column)[rows]) else column[rows]
  })
}
