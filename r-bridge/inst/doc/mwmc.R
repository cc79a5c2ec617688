## ----include = FALSE----------------------------------------------------------
knitr::opts_chunk$set(collapse = TRUE, comment = "#>", fig.width = 7, fig.height = 3)

## -----------------------------------------------------------------------------
library(mwmc)
set.seed(1)
dose <- runif(200, -1, 1)
response <- dose^2 + rnorm(200, sd = 0.3)
cor.test(dose, response)$p.value

result <- mwmc_test(dose, response)
result

## -----------------------------------------------------------------------------
plot(result)
head(mwmc_regions(result)[c("x_range", "y_range", "observed", "expected")], 3)

## -----------------------------------------------------------------------------
cars <- mwmc_auto_mpg()
cars$origin <- factor(cars$origin, labels = c("America", "Europe", "Japan"))
mwmc_test(mpg ~ modelyear | weight, data = cars, subset = cylinders > 3)

## -----------------------------------------------------------------------------
mwmc_test(Sepal.Width ~ Sepal.Length, data = iris, strata = Species)$p.value

## ----fig.height = 6-----------------------------------------------------------
pairs <- mwmc_screen(cars)
head(pairs, 3)
plot(pairs)

## ----fig.height = 5-----------------------------------------------------------
graph <- mwmc_discover(mwmc_sachs(), alpha = 0.01)
graph$edges
plot(graph)

