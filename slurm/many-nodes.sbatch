#!/bin/bash
# Runs any pathmine command on several nodes, with one rank on each and a thread on each of its cores.
#
#     sbatch --ntasks=4 many-nodes.sbatch cluster sequences.csv --k 2:10 --out results
#
# Two minutes before the time limit, the run saves its work and exits 75. Submit the same command again to resume.
# Add your site's --partition and --account below.
#
#SBATCH --job-name=pathmine
#SBATCH --ntasks=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --output=pathmine-%j.log
#SBATCH --open-mode=append
set -euo pipefail

# Load here the modules that pathmine was built with.

# srun may not inherit --cpus-per-task. Once a rank has ended, the others get 30 s to end with their own status.
exec srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=30 "${PATHMINE:-pathmine}" "$@"
