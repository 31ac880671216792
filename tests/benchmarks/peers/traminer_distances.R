# Usage: traminer_distances.R FILE COUNT METRIC
# Prints the seconds for the first COUNT sequences, and the first row's first distances.
library(TraMineR)

arguments <- commandArgs(trailingOnly = TRUE)
count <- as.integer(arguments[2])
cells <- read.csv(arguments[1], colClasses = "character", na.strings = "")[, -1]
states <- sort(unique(unlist(cells, use.names = FALSE)))
everyone <- seqdef(cells, alphabet = states, cpal = rainbow(length(states)))

# Costs come from the whole file, as ours do. Finding them is left out of the time, which may be scaled by pairs.
costs <- seqcost(everyone, method = "TRATE")[c("sm", "indel")]
settings <- switch(arguments[3],
    om = c(list(method = "OM"), costs),
    indelslog = c(list(method = "OM"), seqcost(everyone, method = "INDELSLOG")[c("sm", "indel")]),
    omspell = c(list(method = "OMspell"), costs),
    omloc = list(method = "OMloc", sm = costs$sm, expcost = 0.1),
    omslen = c(list(method = "OMslen", link = "mean"), costs),
    omstran = c(list(method = "OMstran", otto = 0.5), costs),
    twed = list(method = "TWED", sm = costs$sm, nu = 0.5),
    hamming = list(method = "HAM"),
    svrspell = list(method = "SVRspell"),
    list(method = toupper(arguments[3]))
)
time_first <- function(count) {
    arguments <- c(list(everyone[seq_len(count), ], full.matrix = FALSE), settings)
    seconds <- system.time(distances <- do.call(seqdist, arguments))[["elapsed"]]
    c(seconds, distances[seq_len(min(100, count - 1))])
}

# The cost of a call must not be scaled either, so a subset is charged only for what it adds to a tiny call.
overhead <- if (count < nrow(cells)) min(replicate(2, time_first(3)[1])) else 0
result <- time_first(count)
result[1] <- max(result[1] - overhead, 0.001)
cat(sprintf("%.17g", result), "\n")
