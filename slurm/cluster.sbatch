#!/bin/bash
# Clusters a table of state sequences, with one rank on each node and a thread on each of its cores.
#
#     sbatch cluster.sbatch sequences.csv --k 2:10 --out results
#
# The arguments go to `pathmine cluster`. Add your site's --partition and --account below, and size the job with
# `pathmine cluster ... --dry-run`.
#
#SBATCH --job-name=pathmine
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=01:00:00
#SBATCH --output=pathmine-%j.log
set -euo pipefail

# Load the MPI that pathmine was built with, if your site needs it:
# module load openmpi

# Since Slurm 22.05, srun may not inherit --cpus-per-task from the job.
exec srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "${PATHMINE:-pathmine}" cluster "$@"
