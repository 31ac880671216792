# Usage: Rscript survival_reference.R FOLDER
# Writes a small cohort with ties, weights, strata and a competing event, and what R's survival package makes of it.
library(survival)

folder <- commandArgs(trailingOnly = TRUE)[1]
set.seed(1)
n <- 90
d <- data.frame(x = round(rnorm(n), 1), g = sample(c("a", "b", "c"), n, TRUE), s = sample(2, n, TRUE))
d$time <- ceiling(rexp(n, exp(0.5 * d$x) / 5))
d$event <- sample(0:2, n, TRUE, c(0.2, 0.6, 0.2))
d$w <- round(runif(n, 0.3, 4), 1)
d$f <- sample(c(1, 2, 300), n, TRUE)
write.csv(d, file.path(folder, "survival_cohort.csv"), row.names = FALSE, quote = FALSE)

values <- NULL
keep <- function(case, table, column, numbers) {
    numbers <- paste(sprintf("%.10g", numbers), collapse = " ")
    values <<- rbind(values, data.frame(case, table, column, numbers))
}
for (case in c("plain", "frequency", "sampling")) {
    e <- if (case == "frequency") d[rep(seq_len(n), d$f), ] else d
    robust <- case == "sampling"
    if (!robust) e$w <- 1
    e$id <- seq_len(nrow(e))
    cox <- function(terms, ...) {
        coxph(reformulate(terms, "Surv(time, event == 1)"), e, weights = w, robust = robust, eps = 1e-11, x = TRUE)
    }
    fit <- cox(c("x", "g", "strata(s)"))
    alone <- list(cox(c("x", "strata(s)")), cox(c("g", "strata(s)")))
    paired <- function(of) c(rbind(unlist(lapply(alone, of)), of(fit)))
    keep(case, "cox", "coef", paired(coef))
    keep(case, "cox", "se", paired(function(model) sqrt(diag(vcov(model)))))
    keep(case, "cox_fit", "loglik", fit$loglik[2])
    keep(case, "cox_fit", "concordance", fit$concordance[["concordance"]])
    if (!robust) keep(case, "ph_test", "chi_squared", cox.zph(fit)$table[, "chisq"])
    log_rank <- if (robust) cox("g")$rscore else survdiff(Surv(time, event == 1) ~ g, e)$chisq
    keep(case, "log_rank", "chi_squared", log_rank)

    km <- survfit(Surv(time, event == 1) ~ g, e, weights = w, robust = robust, id = id)
    at <- km$n.event > 0
    keep(case, "km", "survival", km$surv[at])
    keep(case, "km", "lower", ifelse(km$surv > 0, km$lower, NA)[at]) # Zero has no limits on the log scale.
    risk <- survfit(Surv(time, factor(event)) ~ g, e, weights = w, id = id)
    keep(case, "incidence", "incidence", risk$pstate[at, 2])
    keep(case, "incidence", "lower", risk$lower[at, 2])
}
tests <- c(kruskal.test(time ~ s, d)$statistic, chisq.test(d$g, d$s)$statistic)
keep("profiles", "baseline_tests", "statistic", tests)
odds <- coef(summary(glm(s == 2 ~ time + g, binomial, d, epsilon = 1e-14)))[-1, ]
keep("profiles", "membership", "coef", odds[, 1])
keep("profiles", "membership", "se", odds[, 2])
keep("profiles", "baseline_numbers", "q1", c(tapply(d$time, d$s, quantile, 0.25), quantile(d$time, 0.25)))
keep("profiles", "baseline_numbers", "sd", c(tapply(d$time, d$s, sd), sd(d$time)))
write.csv(values, file.path(folder, "survival_reference.csv"), row.names = FALSE, quote = FALSE)
