"""Runs `cluster` on 1, 16 and 64 ranks of this machine, and models a million patients on a cluster from the figures.

Usage: python3 tests/benchmarks/many_ranks.py build/release/bin/pathmine

The ranks share the machine's cores, so only their traffic and their results mean anything, and not their times.
"""

import json
import math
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
TILE_PHASES = ("pass", "gather sums", "quality")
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


def model(one: Phases, many: Phases, cores: int) -> float:
    """Seconds for the modelled cohort, with one rank on each node."""
    growth = MODELLED / PATIENTS
    tiled = [phase for phase in one if phase["name"].startswith(TILE_PHASES)]
    others = [phase for phase in one if phase not in tiled and phase["name"] != "merge densely"]
    # A pass leaves about two fifths of the clusters; further passes bring them down to the measured dense finish.
    sweeps = len(tiled) + math.ceil(math.log(growth) / math.log(2.5))
    tiles = total(tiled, "seconds") / len(tiled) * sweeps * growth**2
    threaded = total(others, "coordinator_seconds") - total(others, "serial_seconds")
    on_demand = total((phase for phase in others if phase["name"] == "sums on demand"), "seconds")
    serial = total(others, "seconds") - threaded - on_demand
    dense = total((phase for phase in one if phase["name"] == "merge densely"), "seconds")
    network = total(many, "bytes_sent", "bytes_received") / BYTES_PER_SECOND
    network += total(many, "messages") * SECONDS_PER_MESSAGE
    linear = serial + threaded / min(cores, CORES_PER_NODE) + on_demand / cores + (network if cores > 1 else 0)
    return tiles / cores + linear * growth + dense


def main(program: str) -> None:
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
    one = runs[1][0]
    print("\n| phase, on one core | seconds | coordinator alone | on one thread |\n|---|---|---|---|")
    for phase in one:
        figures = (f"{abs(phase[key]):.2f}" for key in ("seconds", "coordinator_seconds", "serial_seconds"))
        print(f"| {phase['name']} | {' | '.join(figures)} |")
    print("\n| cores | modelled seconds | efficiency |\n|---|---|---|")
    for cores in (64, 128, 256, 512, 1024):
        many = runs[16 if cores <= 16 * CORES_PER_NODE else 64][0]
        seconds = model(one, many, cores)
        print(f"| {cores:,} | {seconds:.0f} | {model(one, many, 1) / cores / seconds:.0%} |")


if __name__ == "__main__":
    main(sys.argv[1])
