"""What the benchmark suites share: timing our commands and the peers, and the rows of the table."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

HERE = Path(__file__).resolve().parent
PATHMINE = HERE.parents[1] / "build/release/bin/pathmine"
PEER_PREFIX = Path(sys.prefix)  # scripts/bench runs us with the peers' Python.
CORES = sorted(os.sched_getaffinity(0))
MIB = 2**20

Argument = str | int | Path


class BenchError(Exception):
    """A command failed, or a peer's answer differs from ours."""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float  # Of the largest process.
    output: str
    phases: dict[str, float] = field(default_factory=dict)  # Our seconds in each phase.
    values: list[float] = field(default_factory=list)  # A sample of a peer's answer.


@dataclass(frozen=True)
class Row:
    """One comparison. Its ratio is theirs over ours, so more is better."""

    case: str
    ours: float
    peer: str
    theirs: float
    at_least: float | None = None
    at_most: float = math.inf
    unit: Literal["s", "MiB"] = "s"


def pairs(count: int) -> int:
    return count * (count - 1) // 2


def fastest(attempt: Callable[[], Run], patience_seconds: float) -> Run:
    """The best of up to three runs. Only short runs, which noise distorts most, are repeated."""
    runs = [attempt()]
    while len(runs) < 3 and sum(run.seconds for run in runs) < patience_seconds:
        runs.append(attempt())
    return min(runs, key=lambda run: run.seconds)


class Bench:
    def __init__(self, folder: Path, quick: bool) -> None:
        self.folder = folder  # For inputs; removed after the suite.
        self.out = folder / "out"  # The results of our latest command.
        self.quick = quick
        self.patience_seconds = 0 if quick else 2

    def size(self, full: int) -> int:
        return max(full // 25, 20) if self.quick else full

    def measure(self, command: Sequence[Argument], cores: int = 1) -> Run:
        """Times one whole command, pinned to so many cores."""
        words = [str(word) for word in command]
        usage = self.folder / "usage"
        # A direct child's peak memory would start at this process's own, so GNU time stands between.
        wrapper = ["taskset", "-c", ",".join(map(str, CORES[-cores:])), "time", "-f", "%M", "-o", str(usage)]
        start = time.perf_counter()
        done = subprocess.run([*wrapper, *words], capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            raise BenchError(f"{' '.join(words)} ended with status {done.returncode}:\n{done.stderr}")
        return Run(seconds, int(usage.read_text()) / 1024, done.stdout)

    def simulate(self, kind: str, *flags: Argument) -> Path:
        """The folder of a new simulation, which replaces the one before."""
        folder = self.folder / "simulated"
        shutil.rmtree(folder, ignore_errors=True)
        self.measure([PATHMINE, "simulate", kind, *flags, "--out", folder], len(CORES))
        return folder

    def pathmine(self, *arguments: Argument, threads: int = 1, ranks: int | None = None) -> Run:
        """Times a command of ours, with no launcher unless `ranks` is given."""
        launcher = ["mpirun", "-n", str(ranks), "--oversubscribe", "--bind-to", "none"] if ranks else []
        command: list[Argument] = [*launcher, PATHMINE, *arguments, "--out", self.out, "--threads", threads, "--quiet"]

        def attempt() -> Run:
            shutil.rmtree(self.out, ignore_errors=True)
            run = self.measure(command, threads * (ranks or 1))
            if "--dry-run" in arguments:
                return run
            phases = json.loads((self.out / "run.json").read_text())["phases"]
            return replace(run, phases={phase["name"]: phase["seconds"] for phase in phases})

        return fastest(attempt, self.patience_seconds)

    def peer(self, script: str, *arguments: Argument) -> Run:
        """Runs a script of peers/ on one core. Its last line holds its own timing, then any values to check."""
        interpreter = PEER_PREFIX / "bin" / ("Rscript" if script.endswith(".R") else "python")

        def attempt() -> Run:
            run = self.measure([interpreter, HERE / "peers" / script, *arguments])
            seconds, *values = map(float, run.output.splitlines()[-1].split())
            return replace(run, seconds=seconds, values=values)

        return fastest(attempt, self.patience_seconds)

    def scaling(self, case: str, phase: str, *arguments: Argument, at_least: float | None = 1.8) -> list[Row]:
        """One phase on two ranks against one, with a thread each. Empty on a machine with one core."""
        if len(CORES) < 2:
            return []
        one, two = (self.pathmine(*arguments, ranks=ranks).phases[phase] for ranks in (1, 2))
        return [Row(f"{case}, 2 ranks", two, "pathmine, 1 rank", one, at_least)]
