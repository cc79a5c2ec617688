#' Read a file as people save it
#'
#' A CSV, Excel, Parquet, Arrow, Stata, SPSS, SAS or RDS file, perhaps compressed. No option is
#' needed unless the file is ambiguous, and then the error names the one to pass. A warning tells of
#' what was set aside, such as a row of totals, or left as text.
#'
#' @param path A file. Its content tells its format.
#' @param columns The columns to read, by default all.
#' @param categorical Columns of codes or labels without an order, which become factors.
#' @param missing Further spellings of a missing value, such as `"-999"`.
#' @param separator The character between fields.
#' @param decimal The decimal mark, `"."` or `","`. The other one may group thousands.
#' @param date_format How dates are written, such as `"%d/%m/%Y"`.
#' @param encoding Needed for text that is not UTF-8, UTF-16, UTF-32 or Windows-1252.
#' @param header Whether the table starts with names.
#' @param skip_rows The number of rows above the table, empty ones included.
#' @param sheet A workbook's sheet, by name or counted from 1.
#' @param rows The rows that hold the data, counted from 1 as a spreadsheet shows them, such as
#'   `"2-31"` or `"2-9,11-"`. All of these are read, whatever they look like.
#' @param latest_year The latest year that a year of two digits can stand for. With 2025, 44 is
#'   1944.
#' @returns A data frame.
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("Trial 7", "", "dose;gain", "0,5;NA", "1,25;3"), path)
#' mwmc_read_table(path)
#' @aliases read_table
#' @export
mwmc_read_table <- function(path, columns = NULL, categorical = character(), missing = character(),
                            separator = NULL, decimal = NULL, date_format = NULL, encoding = NULL,
                            header = NULL, skip_rows = NULL, sheet = NULL, rows = NULL,
                            latest_year = NULL) {
  if (!is.character(path) || length(path) != 1) {
    refuse("path must be the name of one file", type = "TypeError")
  }
  path <- path.expand(path)
  forward("read_table")
}
