#' @details
#' Start with [mwmc_test()] and `vignette("mwmc")`. The first call starts Python: see
#' [mwmc_install()].
#'
#' @section Errors and warnings:
#' They keep Python's text, and have the classes `mwmc_error` and `mwmc_warning`. An error's `type`
#' names the Python exception. In that text, `independence_test` is [mwmc_test()], `wit` is
#' [wit_test()], `None` is `NULL`, and rows are counted from 0 where it says so.
#' @keywords internal
"_PACKAGE"
