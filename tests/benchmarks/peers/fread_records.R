# Usage: fread_records.R FILE...
# Prints the seconds to read the files on one thread, and their rows.
library(data.table)

setDTthreads(1)
# Ids of 17 digits do not fit a double, and reading them as integer64 is fread's fastest right way.
read <- function(file) suppressWarnings(fread(file, showProgress = FALSE))
seconds <- system.time(tables <- lapply(commandArgs(trailingOnly = TRUE), read))[["elapsed"]]
cat(max(seconds, 0.001), sum(vapply(tables, nrow, 0)), "\n")
