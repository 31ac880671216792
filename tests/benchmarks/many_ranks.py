"""Runs `cluster` on 1, 16 and 64 ranks of this machine, and models a million patients on a cluster from the figures.

Usage: python3 tests/benchmarks/many_ranks.py build/release/bin/pathmine RUN.json

RUN.json is that of `cluster` on a million simulated patients, on one rank.
The ranks share the machine's cores, so only their traffic and their results mean anything, and not their times.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PATIENTS = 50_000
MODELLED = 1_000_000
CORES_PER_NODE = 32
BYTES_PER_SECOND = 1e9
SECONDS_PER_MESSAGE = 20e-6
TILE_PHASES = ("pass", "sums on demand", "gather sums", "quality")
Phases = list[dict[str, Any]]


def cluster(program: str, table: Path, ranks: int) -> tuple[Phases, bytes]:
    out = table.parent / f"ranks-{ranks}"
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]
    # The budget is too small to keep many tiles, as it would be for a million patients.
    options = ["--threads", "1", "--memory", "250M", "--quiet", "--out", str(out)]
    subprocess.run([*launch, program, "cluster", str(table), *options], check=True, capture_output=True, timeout=900)
    phases: Phases = json.loads((out / "run.json").read_text())["phases"]
    return phases, (out / "results.h5").read_bytes()


def total(phases: Iterable[dict[str, Any]], *keys: str) -> float:
    return float(sum(phase[key] for phase in phases for key in keys))


def passes(phases: Phases) -> int:
    return sum(phase["name"].startswith("pass") for phase in phases)


def model(million: dict[str, Any], many: Phases, cores: int) -> float:
    """Seconds for a million patients, with one rank on each node."""
    phases: Phases = million["phases"]
    tiled = [phase for phase in phases if phase["name"].startswith(TILE_PHASES)]
    # On a cluster the run ends before its first checkpoint.
    others = [phase for phase in phases if phase not in tiled and phase["name"] != "checkpoints"]
    threaded = total(others, "coordinator_seconds") - total(others, "serial_seconds")
    serial = total(others, "seconds") - threaded
    network = total(many, "bytes_sent", "bytes_received") / BYTES_PER_SECOND
    network += total(many, "messages") * SECONDS_PER_MESSAGE
    spread = total(tiled, "seconds") / cores + threaded / min(cores, CORES_PER_NODE)
    return spread * int(million["threads"]) + serial + (network * MODELLED / PATIENTS if cores > 1 else 0)


def main(program: str, run_json: str) -> None:
    million = json.loads(Path(run_json).read_text())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "simulated"
        simulate = [program, "simulate", "sequences", "--n", str(PATIENTS), "--out", str(folder)]
        subprocess.run(simulate, check=True, capture_output=True)
        runs = {ranks: cluster(program, folder / "sequences.csv", ranks) for ranks in (1, 16, 64)}
    if len({results for _, results in runs.values()}) != 1:
        sys.exit("The results depend on the number of ranks.")

    print("| ranks | passes | sent, MB | received, MB | messages |\n|---|---|---|---|---|")
    for ranks, (phases, _) in runs.items():
        sent, received, messages = (total(phases, key) for key in ("bytes_sent", "bytes_received", "messages"))
        print(f"| {ranks} | {passes(phases)} | {sent / 1e6:,.0f} | {received / 1e6:,.0f} | {messages:,.0f} |")
    print("\n| phase of the million | seconds | coordinator alone | on one thread |\n|---|---|---|---|")
    for phase in million["phases"]:
        figures = (f"{abs(phase[key]):.1f}" for key in ("seconds", "coordinator_seconds", "serial_seconds"))
        print(f"| {phase['name']} | {' | '.join(figures)} |")
    print("\n| cores | modelled seconds | efficiency |\n|---|---|---|")
    for cores in (64, 128, 256, 512, 1024):
        many = runs[16 if cores <= 16 * CORES_PER_NODE else 64][0]
        seconds = model(million, many, cores)
        print(f"| {cores:,} | {seconds:.0f} | {model(million, many, 1) / cores / seconds:.0%} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
