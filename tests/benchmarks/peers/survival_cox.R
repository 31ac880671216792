# Usage: survival_cox.R FILE
# Prints the seconds for one adjusted model of a table that is already in memory, and its coefficients.
library(survival)

file <- commandArgs(trailingOnly = TRUE)[1]
patients <- data.table::fread(file, data.table = FALSE)[, -1]
seconds <- system.time(fit <- coxph(Surv(time, event) ~ ., patients))[["elapsed"]]
cat(sprintf("%.17g", c(seconds, coef(fit))), "\n")
