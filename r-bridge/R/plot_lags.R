# The evidence at each lag of a serial test. mwmc/plot/_lags.py draws the same.
plot_lags <- function(result, ...) {
  lags <- seq(-result$max_lag, result$max_lag)
  evidence <- -log10(result$lag_pvalues)
  threshold <- -log10(0.05 / length(lags))
  new_plot(c(lags - 0.5, lags + 0.5), c(0, 1.1 * max(evidence, threshold)), list(
    xlab = paste0("lag (positive: ", listed(result$y), " follows ", listed(result$x), ")"),
    ylab = "-log10 p", main = "Evidence by lag"
  ), ...)
  fill <- ifelse(evidence >= threshold, colours[["positive"]], "grey70")
  graphics::rect(lags - 0.4, 0, lags + 0.4, evidence, col = fill, border = NA)
  graphics::abline(h = threshold, lty = 2, col = colours[["neutral"]])
}
