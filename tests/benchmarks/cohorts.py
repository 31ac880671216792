"""Simulated state sequences, and the peers' times on them."""

import math
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from harness import Bench, BenchError, Run, pairs

# RapidFuzz uses its vector kernels, for up to 64 periods, only when the two lists differ.
RAPIDFUZZ_CALLS = {"stripes": "RapidFuzz cdist in stripes", "square": "RapidFuzz cdist(x, x)"}


@dataclass(frozen=True)
class Cohort:
    path: Path
    size: int


@dataclass(frozen=True)
class PeerTime:
    label: str
    run: Run


def distinct_rows(bench: Bench, path: Path, limit: int | None = None) -> Cohort:
    """A file with the distinct sequences of `path`, shuffled so that its first rows are a fair sample."""
    header, *lines = path.read_text().splitlines(keepends=True)
    rows = list({line.partition(",")[2]: line for line in lines}.values())
    random.Random(1).shuffle(rows)
    rows = rows[:limit]
    kept = bench.folder / "distinct.csv"
    kept.write_text(header + "".join(rows))
    return Cohort(kept, len(rows))


def distinct_cohort(bench: Bench, size: int, periods: int = 52, states: int = 4) -> Cohort:
    """Exactly `size` distinct sequences, in a file that replaces the one before."""
    patients = size
    while True:
        patients *= 2
        folder = bench.simulate("sequences", "--n", patients, "--periods", periods, "--states", states, "--seed", 1)
        cohort = distinct_rows(bench, folder / "sequences.csv", size)
        if cohort.size == size:
            return cohort


def peer_time(bench: Bench, label: str, script: str, cohort: Cohort, limit: float, *arguments: str) -> PeerTime:
    """Times the peer on at most `limit` sequences, and scales by the number of pairs."""
    timed = int(min(cohort.size, limit))
    run = bench.peer(script, cohort.path, timed, *arguments)
    if timed < cohort.size:
        label += f", scaled from {timed:,}"
    return PeerTime(label, replace(run, seconds=run.seconds * pairs(cohort.size) / pairs(timed)))


def traminer(bench: Bench, cohort: Cohort, metric: str, limit: float = math.inf) -> PeerTime:
    return peer_time(bench, "TraMineR seqdist", "traminer_distances.R", cohort, limit, metric)


def rapidfuzz(bench: Bench, cohort: Cohort, job: str, limit: float = math.inf) -> list[PeerTime]:
    """The time of each way to call RapidFuzz, fastest first. `job` is lcs, hamming or ward."""
    suffix = " + fastcluster" if job == "ward" else ""
    times = [
        peer_time(bench, label + suffix, "rapidfuzz_sequences.py", cohort, limit, job, call)
        for call, label in RAPIDFUZZ_CALLS.items()
    ]
    return sorted(times, key=lambda time: time.run.seconds)


def check_distances(bench: Bench, name: str, peer: PeerTime) -> None:
    """Stops the suite unless our latest command computed the same distances as the peer."""
    import h5py  # Not yet installed when a suite's PEERS is read.

    theirs = peer.run.values
    with h5py.File(bench.out / "results.h5") as results:
        ours = results["distances"][: len(theirs)].tolist()
    if max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) > 1e-5 * max(theirs):
        raise BenchError(f"{name}: {peer.label} gives {theirs}, but we give {ours}")


def write_arms(bench: Bench, sequences: Path) -> Path:
    """A table that deals the patients into three groups."""
    ids = [line.partition(",")[0] for line in sequences.read_text().splitlines()[1:]]
    arms = bench.folder / "arms.csv"
    arms.write_text("id,arm\n" + "".join(f"{patient},{row % 3}\n" for row, patient in enumerate(ids)))
    return arms


def estimate(dry_run: Run, what: str) -> float:
    found = re.search(rf"Estimated {what}: ([\d.]+) ", dry_run.output)
    if found is None:
        raise BenchError(f"the dry run gave no estimate of {what}:\n{dry_run.output}")
    return float(found[1])
