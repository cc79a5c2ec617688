# The columns of a matrix of the Matrix package, as a named list of sparse vectors of doubles.
# Without a `name` it is a table, whose unnamed columns are V1, V2 and so on.
sparse_columns <- function(variable, name = NULL) {
  if (inherits(variable, "sparseVector")) {
    return(`names<-`(list(methods::as(variable, "dsparseVector")), name))
  }
  by_column <- Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), variable)
  places <- seq_len(ncol(by_column))
  columns <- lapply(places, function(j) {
    listed <- by_column@p[j] + seq_len(by_column@p[j + 1] - by_column@p[j])
    Matrix::sparseVector(by_column@x[listed], by_column@i[listed] + 1L, nrow(by_column))
  })
  numbered <- if (is.null(name)) paste0("V", places) else sprintf("%s[, %d]", name, places)
  `names<-`(columns, names_or(colnames(by_column), numbered))
}
