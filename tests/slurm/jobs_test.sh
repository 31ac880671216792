#!/usr/bin/env bash
# Usage: scripts/private-slurm tests/slurm/jobs_test.sh TEST
# Submits the job scripts of slurm/ as they are.
# shellcheck source=../../scripts/checks.sh
source "$(dirname "$0")/../../scripts/checks.sh"

[[ ${SLURM_CONF:-} == /run/slurm/slurm.conf ]] || fail "start this through scripts/private-slurm"

# submit SBATCH_ARGUMENT...: sets $job and $log.
submit() {
    job=$(sbatch --parsable "$@")
    log=pathmine-$job.log
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

# expect_exit STATUS [JOB]
expect_exit() {
    wait_until 120 queue_is_empty
    scontrol show job "${2:-$job}" >record
    grep -q " ExitCode=$1:0" record || fail "expected status $1: $(cat record ./*.log)"
}

# prepare PATIENTS: sets $analysis, and runs it unbroken into expected/.
prepare() {
    "$PATHMINE" simulate sequences --n "$1" --out "my cohort"
    analysis=(cluster "my cohort/sequences.csv" "${@:2}")
    "$PATHMINE" "${analysis[@]}" --out expected
}

test_one_node() {
    prepare 2000
    submit one-node.sbatch "${analysis[@]}" --out results
    expect_exit 0
    same_results expected results
}

test_many_nodes() {
    prepare 2000
    submit many-nodes.sbatch "${analysis[@]}" --out results
    expect_exit 0
    expect_text " NumNodes=2 " record
    expect_text '"ranks": 2' results/run.json
    same_results expected results

    local advice
    read -ra advice < <("$PATHMINE" "${analysis[@]}" --threads 2 --dry-run | sed -n 's/.*sbatch //p')
    submit "${advice[@]}" many-nodes.sbatch "${analysis[@]}" --out advised
    expect_exit 0
    expect_text " NumCPUs=2 " record
    same_results expected advised
}

test_bad_launches() {
    prepare 100
    submit requeue.sbatch cluster absent.csv --out results
    expect_exit 2
    expect_text " Restarts=0 " record
    [[ $(grep -c absent.csv "$log") == 1 ]] || fail "expected one message: $(<"$log")"

    sed 's/--mpi=pmix/--mpi=none/' many-nodes.sbatch >unconnected.sbatch
    submit unconnected.sbatch "${analysis[@]}" --out copies
    expect_exit 2
    expect_text "Use srun --mpi=pmix" "$log"
    [[ ! -e copies ]] || fail "unconnected copies wrote results"
}

enter_scratch
cp "$checkout"/slurm/*.sbatch .
"test_$1"
