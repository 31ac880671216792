#!/bin/bash
# Runs any pathmine command on the cores of one node, without starting MPI.
#
#     sbatch one-node.sbatch cluster sequences.csv --k 2:10 --out results
#
# Two minutes before the time limit, the run saves its work and exits 75. Submit the same command again to resume.
# Add your site's --partition and --account below.
#
#SBATCH --job-name=pathmine
#SBATCH --nodes=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --output=pathmine-%j.log
#SBATCH --open-mode=append
set -euo pipefail

# Load here the modules that pathmine was built with.

# With exec, the signal for this script reaches pathmine.
exec "${PATHMINE:-pathmine}" "$@"
