# shellcheck shell=bash
# Sourced by the other scripts. Leaves them at the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export PYTHONDONTWRITEBYTECODE=1
if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# build [TARGET]: the release build, by default of everything.
build() {
    cmake --preset release --log-level=WARNING
    cmake --build --preset release --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${1:-all}"
}

# conda_install PREFIX PACKAGE...: adds from conda-forge the packages that PREFIX lacks.
conda_install() {
    local prefix=$1 package verb=create missing=()
    shift
    for package; do
        compgen -G "$prefix/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Installing ${missing[*]} takes micromamba, which is not on PATH." \
            "See \"Micromamba Installation\" at mamba.readthedocs.io." >&2
        return 1
    fi
    [[ ! -d $prefix/conda-meta ]] || verb=install
    micromamba "$verb" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "${missing[@]}" >&2
}
