#!/bin/bash
# Runs any pathmine command on one or more nodes, and goes back in the queue as often as it takes to finish.
#
#     sbatch --time=04:00:00 requeue.sbatch run study.toml --out results
#
# Two minutes before the time limit, the run saves its work and exits 75. The job's next turn resumes from there.
# Add your site's --partition and --account below.
#
#SBATCH --job-name=pathmine
#SBATCH --ntasks=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=1G
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --output=pathmine-%j.log
#SBATCH --open-mode=append
set -euo pipefail

# Load here the modules that pathmine was built with.

# srun may not inherit --cpus-per-task. Once a rank has ended, the others get 30 s to end with their own status.
status=0
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=30 "${PATHMINE:-pathmine}" "$@" ||
    status=$?
((status == 75)) || exit "$status"

# A time limit too short for any progress must not hold the queue for ever.
restarts=${SLURM_RESTART_COUNT:-0}
if ((restarts >= ${PATHMINE_MAX_RESTARTS:-20})); then
    echo "Not finished after $restarts restarts. Submit the same command again, with a longer --time." >&2
else
    echo "Stopped with status 75. Requeuing job $SLURM_JOB_ID." >&2
    scontrol requeue "$SLURM_JOB_ID"
fi
exit 75
