# Calls to Python, through reticulate or rpy2. mwmc/rbridge/_server.py is the other half.

session <- new.env(parent = emptyenv())

# The function that reaches Python. It takes a serialized request, double vectors and a callback.
transport <- function() {
  embedded <- getOption("mwmc.transport")
  if (!is.null(embedded)) {
    return(embedded)
  }
  if (is.null(session$serve)) {
    session$serve <- start_python()
  }
  function(request, vectors, callback) session$serve(request, lapply(vectors, as_array), callback)
}

# reticulate shares an array's memory with NumPy, but makes a list of a plain vector.
as_array <- function(vector) {
  attr(vector, "dim") <- length(vector) # `dim<-` would copy it
  vector
}

# Call the Python function `name`. Among the `options` there may be one R function.
call_python <- function(name, options = list(), variables = list()) {
  held <- new.env(parent = emptyenv())
  callback <- function(message) {
    pack(contained(do.call(Find(is.function, unlist(options)), unserialize(message)), held))
  }
  encoded <- encode_variables(variables)
  request <- pack(list(name = name, options = plain_option(options), variables = encoded$header))
  reply <- unserialize(transport()(request, encoded$vectors, callback))
  for (condition in c(held$warnings, lapply(reply$warnings, python_warning))) {
    warning(condition)
  }
  if (!is.null(reply$interrupted) || inherits(held$failure, "interrupt")) {
    interrupt()
  }
  if (!is.null(held$failure)) {
    stop(held$failure)
  }
  if (!is.null(reply$error)) {
    # Some libraries are imported only when a function needs them.
    lacking <- reply$error$type == "ModuleNotFoundError" && !is.null(session$serve)
    refuse(reply$error$message, if (lacking) paste0("\n", setup_advice()), type = reply$error$type)
  }
  as_result(reply$value)
}

# The value of `code`, or NULL if it fails. A jump out of it would cut through Python's stack and
# crash the session, so its conditions are `held` until Python has returned.
contained <- function(code, held) {
  held$failure <- simpleError("the function was left without a value")
  on.exit(if (!is.null(held$failure)) return(NULL))
  hold <- function(condition) {
    held$failure <- condition
    NULL
  }
  hold_warning <- function(condition) {
    held$warnings <- c(held$warnings, list(condition))
    tryInvokeRestart("muffleWarning")
  }
  # Any other condition may have an exiting handler outside, which stop() will reach later.
  value <- tryCatch(
    withCallingHandlers(list(code), condition = hold, warning = hold_warning),
    error = hold, interrupt = hold
  )
  if (!is.null(value)) {
    held$failure <- NULL
  }
  value[[1]]
}

python_warning <- function(text) {
  warningCondition(text, class = "mwmc_warning")
}

pack <- function(value) {
  serialize(value, NULL, xdr = FALSE, version = 2)
}

plain_option <- function(value, name = "") {
  if (is.null(value)) {
    return(NULL)
  }
  if (is.function(value)) {
    return(list(.function = TRUE))
  }
  if (is.list(value)) {
    plain <- lapply(seq_along(value), function(i) {
      plain_option(value[[i]], c(names(value)[i], name)[1])
    })
    return(`names<-`(plain, if (length(plain)) names(value)))
  }
  if (!is.atomic(value) || is.complex(value) || is.raw(value)) {
    refuse(name, " cannot be of class ", class(value)[1])
  }
  if (anyNA(value)) {
    refuse(name, " cannot be NA")
  }
  value <- as.vector(value)
  if (is.character(value)) enc2utf8(value) else value
}

refuse <- function(..., type = "ValueError") {
  stop(errorCondition(paste0(...), type = type, class = "mwmc_error"))
}

# What R itself does on Ctrl-C: offer the condition to handlers, then return to the top level.
interrupt <- function() {
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}
