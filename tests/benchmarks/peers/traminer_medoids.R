# Usage: traminer_medoids.R FILE COUNT pam|compare K_OR_GROUP_FILE
# pam: prints the seconds of one start of FasterPAM, given the matrix, and its total distance.
# compare: prints the seconds of seqdist and dissassoc on the first COUNT sequences, and the pseudo-F.
arguments <- commandArgs(trailingOnly = TRUE)
count <- as.integer(arguments[2])
set.seed(1)

if (arguments[3] == "pam") {
    # FILE holds the distances as bytes, in the order of dist.
    cells <- as.numeric(readBin(arguments[1], "raw", count * (count - 1) / 2))
    distances <- structure(cells, Size = count, Diag = FALSE, Upper = FALSE, class = "dist")
    seconds <- system.time(
        found <- cluster::pam(distances, as.integer(arguments[4]), variant = "faster", keep.diss = FALSE)
    )[["elapsed"]]
    answer <- found$objective[["swap"]] * count
} else {
    library(TraMineR)
    rows <- read.csv(arguments[1], colClasses = "character", nrows = count)
    groups <- read.csv(arguments[4], colClasses = "character")
    sequences <- seqdef(rows[, -1])
    seconds <- system.time(
        found <- dissassoc(seqdist(sequences, method = "LCS"), groups$arm[match(rows$id, groups$id)], R = 1000)
    )[["elapsed"]]
    answer <- found$stat["Pseudo F", "t0"]
}
cat(sprintf("%.17g", c(seconds, answer)), "\n")
