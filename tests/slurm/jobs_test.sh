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

test_studies() {
    local seed=0 region studies=(north/study.toml "south east/study.toml")
    for region in north "south east"; do
        "$PATHMINE" simulate claims --n 3000 --seed $((++seed)) --out "$region"
        "$PATHMINE" run "$region/study.toml" --out "$region/expected"
    done
    submit --array=1-3 studies.sbatch "${studies[@]}"
    expect_exit 0 "${job}_1"
    expect_exit 0 "${job}_2"
    for region in north "south east"; do same_results "$region/expected" "$region/study-results"; done
    expect_exit 2 "${job}_3"
    expect_text "submit with --array=1-2" "pathmine-$job-3.log"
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

    (($(nproc) > 1)) || return 0
    sed 's/^exec srun .*--wait=30/exec mpirun/' many-nodes.sbatch >pinned.sbatch
    submit --ntasks=1 --cpus-per-task=2 pinned.sbatch "${analysis[@]}" --out pinned
    expect_exit 0
    expect_text "Add --bind-to none" "$log"
}

has_saved() {
    [[ ! -e results/.checkpoint/current ]] || return 0
    if queue_is_empty; then fail "the job ended too soon: $(<"$log")"; fi
    return 1
}

# submit_until_saved SCRIPT: submits a job of a few seconds, and returns once it has saved some work.
submit_until_saved() {
    prepare 10000 --metric om
    submit --cpus-per-task=1 "$@" "${analysis[@]}" --out results --checkpoint-every 0
    wait_until 120 has_saved
}

test_one_node_stops_and_many_resume() {
    submit_until_saved one-node.sbatch
    scancel --batch --signal=USR1 "$job"
    expect_exit 75
    [[ ! -e results/run.json ]] || fail "a stopped run looks finished"

    submit many-nodes.sbatch "${analysis[@]}" --out results
    expect_exit 0
    expect_text Resuming "$log"
    same_results expected results
}

test_mpirun_passes_the_signal_on() {
    sed 's/^exec srun .*--wait=30/exec mpirun --bind-to none/' many-nodes.sbatch >mpirun.sbatch
    submit_until_saved mpirun.sbatch
    scancel --batch --signal=USR1 "$job"
    expect_exit 75
}

test_lost_rank() {
    submit_until_saved many-nodes.sbatch
    # This namespace holds no other pathmine than the job's.
    kill -KILL "$(pgrep --newest --exact pathmine)"
    wait_until 120 queue_is_empty
    scontrol show job "$job" >record
    expect_text JobState=FAILED record
    [[ ! -e results/run.json ]] || fail "a run that lost a rank looks finished"

    submit one-node.sbatch "${analysis[@]}" --out results
    expect_exit 0
    expect_text Resuming "$log"
    same_results expected results
}

test_requeue() {
    submit_until_saved requeue.sbatch
    scancel --signal=USR1 "$job"
    expect_exit 0
    expect_text " Restarts=1 " record
    expect_text "Stopped with status 75" "$log"
    expect_text Resuming "$log"
    same_results expected results
}

test_requeue_ends() {
    submit_until_saved requeue.sbatch
    scancel "$job"
    wait_until 120 queue_is_empty
    scontrol show job "$job" >record
    expect_text JobState=CANCELLED record
    expect_text " Restarts=0 " record

    PATHMINE_MAX_RESTARTS=0 submit requeue.sbatch "${analysis[@]}" --out limited --time-limit 0:0.001
    expect_exit 75
    expect_text "Not finished after 0 restarts" "$log"
}

enter_scratch
cp "$checkout"/slurm/*.sbatch .
"test_$1"
