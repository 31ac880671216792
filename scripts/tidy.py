"""Runs clang-tidy in parallel, and remembers which inputs were clean.

The key of a result holds no absolute path, so all checkouts on a machine share one cache.
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from includes import ROOT, closure

# Version 14 cannot parse C++20 ranges, nor a lambda that captures a structured binding.
TIDY = "clang-tidy-16"
BUILD = ROOT / "build/release"


@cache
def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True)


def compile_commands() -> dict[Path, str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def tidy_command(source: Path, compile_command: str) -> list[str]:
    _, *flags = shlex.split(compile_command)
    flags = flags[: flags.index("-o")]
    flags += ["-w"]  # Warnings are the build's job.
    # With modules on, clang-tidy preprocesses everything twice, the second time with warnings from system headers.
    flags += ["-Xclang", "-fno-cxx-modules"]
    # One vector target and the scalar one stand for all that Highway compiles.
    flags += ["-UHWY_DISABLED_TARGETS", "-DHWY_DISABLED_TARGETS=(HWY_AVX3|HWY_AVX3_DL|HWY_SSE4|HWY_SSSE3)"]
    options = ["--checks=-clang-analyzer-*"] if source.is_relative_to(ROOT / "tests") else []
    return [TIDY, "--quiet", *options, str(source), "--", *flags]


def cache_key(source: Path, command: list[str]) -> str:
    files = sorted(closure(source) | {ROOT / ".clang-tidy"})
    contents = [(str(file.relative_to(ROOT)), hashlib.sha256(file.read_bytes()).hexdigest()) for file in files]
    version = [line for line in output_of(TIDY, "--version").splitlines() if "version" in line]
    arguments = [argument.replace(str(ROOT), ".") for argument in command]
    return hashlib.sha256(json.dumps([version, arguments, contents]).encode()).hexdigest()


def sources_for(files: list[Path], sources: set[Path]) -> set[Path]:
    """The named sources, and for each header that none of them reaches, one source that does."""
    chosen = sources.intersection(files)
    for file in files:
        if any(file in closure(source) for source in chosen):
            continue
        users = [(source.stem != file.stem, source) for source in sources if file in closure(source)]
        if users:
            chosen.add(min(users)[1])
        else:
            print(f"{file.relative_to(ROOT)}: not checked, as the build does not use it")
    return chosen


def is_clean(source: Path, command: list[str], results: Path) -> bool:
    key = cache_key(source, command)
    if (results / key).exists():
        return True
    start = time.monotonic()
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    findings = run.stdout + run.stderr if run.returncode else ""
    print(f"{source.relative_to(ROOT)} ({time.monotonic() - start:.0f} s)\n{findings}", end="", flush=True)
    if run.returncode == 0 and key == cache_key(source, command):  # The files may have been edited meanwhile.
        (results / key).touch()
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)

    commands = compile_commands()
    sources = sorted(sources_for([file.resolve() for file in arguments.files], set(commands)))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda s: is_clean(s, tidy_command(s, commands[s]), arguments.cache), sources))
    print(f"{sum(clean)} of {len(sources)} sources are clean")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
