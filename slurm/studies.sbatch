#!/bin/bash
# Runs several studies as a job array, each on one node. Task N takes the Nth file, and writes beside it: the results
# of north/study.toml go to north/study-results.
#
#     sbatch --array=1-3 studies.sbatch north/study.toml south/study.toml east/study.toml
#
# Two minutes before the time limit, a run saves its work and exits 75. Submit its number again, with the same files.
# Add your site's --partition and --account below.
#
#SBATCH --job-name=pathmine
#SBATCH --nodes=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --output=pathmine-%A-%a.log
#SBATCH --open-mode=append
set -euo pipefail

# Load here the modules that pathmine was built with.

task=${SLURM_ARRAY_TASK_ID:-0}
if ((task < 1 || task > $#)); then
    echo "There are $# study files, so submit with --array=1-$#, or with some of those numbers." >&2
    exit 2
fi
study=${!task}

# With exec, the signal for this script reaches pathmine.
exec "${PATHMINE:-pathmine}" run "$study" --out "${study%.toml}-results"
