# From R's vectors, matrices and frames to doubles. Left to the transports, an integer NA would
# arrive as -2147483648 and a logical one as TRUE. mwmc/rbridge/_columns.py is the other half.

# A named list of vectors.
as_columns <- function(variable, name) {
  if (isS4(variable) && inherits(variable, c("Matrix", "sparseVector"))) {
    return(sparse_columns(variable, name))
  }
  variable <- as_plain(variable, name)
  if (is.list(variable)) {
    return(columns_of_list(variable, name))
  }
  if (is.null(variable) || !is.atomic(variable)) {
    refuse(name, " must be a vector, a matrix or a data frame, not ", class(variable)[1])
  }
  if (length(dim(variable)) > 2) {
    refuse(name, " has ", length(dim(variable)), " dimensions; give a vector, or a matrix")
  }
  if (!is.matrix(variable)) {
    return(`names<-`(list(variable), name))
  }
  places <- seq_len(ncol(variable))
  numbered <- if (length(places) == 1) name else sprintf("%s[, %d]", name, places)
  `names<-`(lapply(places, function(j) variable[, j]), names_or(colnames(variable), numbered))
}

as_plain <- function(variable, name) {
  refuse_unreadable(variable, name)
  if (is_counts(variable) && length(dim(variable)) > 1) {
    refuse(name, " is a table of counts; pass it alone, or as data")
  }
  if (inherits(variable, "haven_labelled")) {
    return(unlabelled(variable, name))
  }
  if (inherits(variable, "POSIXlt")) as.POSIXct(variable) else variable
}

columns_of_list <- function(variable, name) {
  labels <- names_or(names(variable), sprintf("%s[[%d]]", name, seq_along(variable)))
  parts <- Map(function(part, label) {
    if (is.list(part) && !inherits(part, c("data.frame", "POSIXlt"))) {
      return(`names<-`(list(part), label))
    }
    # A matrix within a frame, as scale() and poly() make, is named after its place there.
    columns <- as_columns(part, label)
    if (length(columns) == 1) {
      names(columns) <- label
    } else if (!is.null(colnames(part)) && !startsWith(label, "cbind(")) {
      names(columns) <- paste(label, names(columns), sep = ".")
    }
    columns
  }, unname(as.list(variable)), labels)
  c(list(), unlist(parts, recursive = FALSE))
}

names_or <- function(names, defaults) {
  if (is.null(names)) defaults else ifelse(is.na(names) | names == "", defaults, names)
}

# Each role's columns. An unnamed vector is named by the caller's expression, from `written`.
read_variables <- function(variables, data = NULL, written = NULL) {
  data <- as_table(data)
  aligned(Map(function(variable, role) {
    columns <- as_columns(resolved(variable, data, role), label_of(written[[role]], role))
    `names<-`(columns, make.unique(as.character(names(columns))))
  }, variables, names(variables)))
}

# The columns of `data` that names, or a one-sided formula, stand for.
resolved <- function(variable, data, role) {
  if (inherits(variable, "formula") && length(variable) == 2) {
    return(evaluated(term_variables(variable[[2]], NULL), data, variable))
  }
  if (!is.character(variable)) {
    return(variable)
  }
  if (!is.list(data) && length(variable) == 1) {
    refuse(role, " names a column; pass the table that holds it as data")
  }
  if (!is.list(data) || is_text_column(variable, data)) variable else look_up(variable, data, role)
}

is_text_column <- function(text, data) {
  length(text) %in% lengths(data) && !all(text %in% names(data))
}

as_table <- function(data) {
  if (inherits(data, "Matrix")) {
    return(sparse_columns(data))
  }
  refuse_unreadable(data, "data")
  if (is_counts(data)) {
    return(cases_of(data))
  }
  if (is.matrix(data)) {
    return(if (is_series(data)) list2DF(as_columns(data, "data")) else as.data.frame(data))
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    refuse("data must be a data frame, a matrix or a list of columns, not ", class(data)[1])
  }
  # Before a formula computes with them.
  coded <- if (is.list(data)) which(vapply(data, inherits, NA, "haven_labelled_spss"))
  if (length(coded)) {
    data <- `attributes<-`(lapply(data, without_missing_codes), attributes(data))
  }
  data
}

look_up <- function(wanted, data, role) {
  unknown <- setdiff(wanted, names(data))
  if (length(unknown)) {
    known <- toString(sQuote(names(data), FALSE), width = 200)
    refuse(role, ": there is no column ", sQuote(unknown[1], FALSE), "; the columns are ", known)
  }
  as.list(data)[wanted]
}

label_of <- function(expression, otherwise) {
  if (is.symbol(expression)) {
    label <- as.character(expression)
    return(if (startsWith(label, "..")) otherwise else label)
  }
  if (is.call(expression)) deparse(expression, nlines = 1)[1] else otherwise
}

# A header that describes the columns, and their values apart, so that Python can share that memory.
encode_variables <- function(variables) {
  columns <- unlist(unname(variables), recursive = FALSE)
  encoded <- lapply(unname(columns), encode_column)
  roles <- as.character(names(variables))
  list(
    header = list(
      roles = roles,
      role = rep(roles, lengths(variables)),
      name = enc2utf8(as.character(names(columns))),
      kind = vapply(encoded, `[[`, "", "kind"),
      labels = lapply(encoded, `[[`, "labels")
    ),
    vectors = lapply(encoded, `[[`, "values")
  )
}

# Each `kind` is a VectorKind in _columns.py.
encode_column <- function(x) {
  column <- function(kind, values, labels = character()) {
    list(kind = kind, values = as.double(values), labels = enc2utf8(as.vector(labels)))
  }
  if (inherits(x, "sparseVector")) {
    column("sparse", c(length(x), x@i - 1, x@x))
  } else if (is.factor(x)) {
    labels <- replace(levels(x), is.na(levels(x)), "<NA>")
    column(if (is.ordered(x)) "ordered" else "factor", as.integer(x) - 1, labels)
  } else if (is.character(x)) {
    labels <- unique(as.vector(x)[!is.na(x)])
    column("character", match(x, labels) - 1, labels)
  } else if (is.logical(x)) {
    column("logical", x, c("FALSE", "TRUE"))
  } else if (is.complex(x) || is.list(x)) {
    column(typeof(x), numeric(length(x)))
  } else {
    kinds <- c("Date", "POSIXct", "difftime", "integer64", typeof(x))
    kind <- kinds[c(inherits(x, kinds[1:4], which = TRUE) > 0, TRUE)][1]
    note <- switch(kind, POSIXct = c(attr(x, "tzone"), "")[1], difftime = units(x), character())
    column(kind, unclass(x), note)
  }
}

# For mwmc.rbridge.to_polars(): the encoded columns, or the text of an error.
pack_frame <- function(frame) {
  refusal <- function(error) enc2utf8(conditionMessage(error))
  pack(tryCatch(encode_variables(list(data = table_columns(frame, "frame"))), error = refusal))
}

# The columns of a whole table, whose names must be distinct.
table_columns <- function(data, name) {
  if (!is.list(data) && !is.matrix(data) && !is_counts(data) && !inherits(data, "Matrix")) {
    refuse(name, " must be a data frame or a matrix, not ", class(data)[1])
  }
  columns <- as_columns(as_table(data), name)
  if (anyDuplicated(names(columns))) {
    repeated <- names(columns)[anyDuplicated(names(columns))]
    refuse(name, " has two columns named ", sQuote(repeated, FALSE), "; rename one")
  }
  structure(columns, grouped_by = group_names(data))
}
