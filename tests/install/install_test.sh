#!/usr/bin/env bash
# Usage: install_test.sh TEST BUILD_FOLDER
# shellcheck source=../../scripts/checks.sh
source "$(dirname "$0")/../../scripts/checks.sh"

build=$(realpath "$2")
as_user=()

# expect_working PREFIX: the program there gives the build's results, alone and on two ranks, and has its manual.
expect_working() {
    local program=$1/bin/pathmine
    [[ $(ldd "$program") != *"$checkout"* ]] || fail "$program loads a library from the checkout"
    "${as_user[@]}" "$program" simulate claims --n 3000 --out region
    local analysis=(run region/study.toml)
    "$PATHMINE" "${analysis[@]}" --out expected
    "${as_user[@]}" "$program" "${analysis[@]}" --out alone
    same_results expected alone
    "${as_user[@]}" "${local_mpirun[@]}" -n 2 "$program" "${analysis[@]}" --out ranks
    same_results expected ranks
    diff -r "$checkout/slurm" "$1/share/doc/pathmine/slurm"
    diff -r "$checkout/docs" "$1/share/doc/pathmine/docs"
}

test_prefix() {
    cmake --install "$build" --prefix "$PWD/first" >/dev/null
    mv first "moved prefix"
    expect_working "$PWD/moved prefix"
}

test_outside_program() {
    cmake --install "$build" --prefix "$PWD/first" --component development >/dev/null
    mv first moved
    if grep -rF -e "$checkout" -e "$PWD/first" --include='*.cmake' moved; then fail "the package is tied to a folder"; fi
    cp -r "$checkout/tests/install/outside" .
    cmake -S outside -B outside/build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved"
    cmake --build outside/build
    "${local_mpirun[@]}" -n 2 outside/build/outside >printed
    expect_text "2 rank(s): 0 0 0 1 1" printed
}

test_debian_package() {
    need dpkg-deb dpkg-shlibdeps file
    cpack --config "$build/CPackConfig.cmake" -G DEB -B packages
    dpkg-deb --field packages/pathmine_*.deb Depends >depends
    expect_text libopenmpi depends
    expect_text libhdf5 depends
    dpkg-deb --extract packages/pathmine_*.deb root
    expect_working "$PWD/root/usr"
    dpkg-deb --contents packages/pathmine-dev_*.deb >contents
    expect_text " ./usr/include/pathmine/parallel/executor.hpp" contents
    expect_text /cmake/pathmine/pathmine-config.cmake contents
}

test_tarball() {
    need dpkg-query
    cpack --config "$build/CPackConfig.cmake" -G TGZ -B packages
    if ((EUID == 0)); then
        chown -R nobody .
        as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env HOME="$PWD")
    fi
    "${as_user[@]}" mkdir "my programs"
    "${as_user[@]}" tar -xf packages/pathmine-*.tar.gz -C "my programs" --strip-components=1
    expect_working "$PWD/my programs"

    # The system supplies only what the manual says it must, and whatever those libraries load in turn.
    local system='lib(c|m|dl|pthread|gcc_s|stdc\+\+|[au]+b?san|z|zstd|curl|crypto|mpi)\.so|ld-linux' library
    ldd "my programs/bin/pathmine" >loaded
    for library in $(readelf --dynamic my*/bin/pathmine my*/lib/pathmine/*.so* | sed -n 's/.*NEEDED.*\[\(.*\)]/\1/p'); do
        [[ $library =~ ^($system) ]] || expect_text "$library => $PWD/my programs/" loaded
    done
    expect_text "HDF" my*/lib/pathmine/libhdf5*.copyright
}

enter_scratch
"test_$1"
