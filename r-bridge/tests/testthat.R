library(testthat)
library(mwmc)

test_check("mwmc")
