# Usage: traminer_distances.R FILE COUNT om|hamming|dhd
# Prints the seconds for the first COUNT sequences, and the first row's first distances.
library(TraMineR)

arguments <- commandArgs(trailingOnly = TRUE)
count <- as.integer(arguments[2])
cells <- read.csv(arguments[1], colClasses = "character", na.strings = "")[, -1]
states <- sort(unique(unlist(cells, use.names = FALSE)))
everyone <- seqdef(cells, alphabet = states, cpal = rainbow(length(states)))

# Costs come from the whole file, as ours do. Finding them is left out of the time, which may be scaled by pairs.
settings <- switch(arguments[3],
    om = c(list(method = "OM"), seqcost(everyone, method = "TRATE")[c("sm", "indel")]),
    hamming = list(method = "HAM"),
    dhd = list(method = "DHD")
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
