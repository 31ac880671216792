# shellcheck shell=bash
# Sourced by the scripts and tests that drive the built program.
set -euo pipefail

checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
PATHMINE=$(realpath -m "${PATHMINE:-$checkout/build/release/bin/pathmine}")
export PATHMINE OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# One machine needs no remote shell and no search for networks.
# shellcheck disable=SC2034
local_mpirun=(mpirun --oversubscribe --bind-to none --mca plm isolated --mca pml ob1 --mca btl "self,vader")

fail() {
    echo "Failed: $*" >&2
    exit 1
}

# CTest reports this status as a skip.
skip() {
    echo "Skipped: $*" >&2
    exit 77
}

# need PROGRAM...: skips if one is missing, except in CI, which installs them all.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        [[ -z ${CI:-} ]] || fail "$program is not installed"
        skip "$program is not installed; see scripts/install-deps"
    done
}

# Moves to a new folder, which is removed on exit.
enter_scratch() {
    scratch=$(mktemp -d -t pathmine.XXXXXX)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch"
}

# wait_until SECONDS COMMAND...
wait_until() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "waited $1 s for: ${*:2}"
        sleep 0.05
    done
}

# expect_text TEXT FILE
expect_text() {
    grep -qF -- "$1" "$2" || fail "\"$1\" is not in $2, which holds: $(<"$2")"
}

result_hashes() {
    (cd "$1" && find . -type f \( -name '*.csv' -o -name '*.h5' \) -exec sha256sum {} + | sort -k 2)
}

# same_results FOLDER FOLDER: whether two finished runs have the same tables and HDF5 files, byte for byte.
same_results() {
    [[ -f $1/results.h5 ]] || fail "$1 has no results.h5"
    diff <(result_hashes "$1") <(result_hashes "$2") >&2
}

# isolate ARGUMENT...: starts the calling script again as the first process of new namespaces. It has no network but
# its loopback, and its own /run, /dev/shm and TMPDIR. However it ends, the kernel ends all that it started.
isolate() {
    if (($$ != 1)) || [[ -z ${PATHMINE_ISOLATED:-} ]]; then
        ((EUID == 0)) || skip "namespaces need root"
        need ip setpriv unshare
        local enter=(unshare --net --uts --ipc --mount --pid --fork --kill-child --mount-proc)
        "${enter[@]}" sh -c 'mount -t tmpfs tmpfs /run && ip link set lo up' || skip "namespaces are not allowed here"
        # unshare ignores SIGTERM, so this shell stays to receive it.
        PATHMINE_ISOLATED=1 setpriv --pdeathsig KILL "${enter[@]}" bash "$0" "$@"
        exit
    fi
    unset PATHMINE_ISOLATED
    mount -t tmpfs -o mode=755 tmpfs /run
    mount -t tmpfs tmpfs /dev/shm
    export TMPDIR=/run/tmp
    mkdir -m 1777 "$TMPDIR"
    ip link set lo up
}
