"""PAM and discrepancy analysis under LCS, on one core. Ours are whole commands; the peers start and end in memory."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

from cohorts import distinct_cohort, peer_time, write_arms
from harness import Bench, BenchError, Row

PEERS = ["r-traminer", "r-cluster", "h5py"]
DEFAULT = True

SCRIPT = "traminer_medoids.R"
CLUSTERS = 6


def first_number(table: Path, column: str) -> float:
    with table.open() as lines:
        return float(next(csv.DictReader(lines))[column])


def pam(bench: Bench) -> Iterator[Row]:
    import h5py  # Not yet installed when PEERS is read.

    cohort = distinct_cohort(bench, bench.size(10_000))
    bench.pathmine("distances", cohort.path)
    matrix = bench.folder / "matrix"
    with h5py.File(bench.out / "results.h5") as results:
        results["distances"][:].astype("uint8").tofile(matrix)
    peer = bench.peer(SCRIPT, matrix, cohort.size, "pam", CLUSTERS)
    label = "cluster::pam, faster, given its matrix"
    case = f"PAM, k = {CLUSTERS}, {cohort.size:,} x 52"
    flags = ["--method", "pam", "--k", str(CLUSTERS)]
    yield Row(
        f"{case}, one start",
        bench.pathmine("cluster", cohort.path, *flags, "--starts", 1).seconds,
        label,
        peer.seconds,
        3,
    )
    yield Row(
        f"{case}, six starts",
        bench.pathmine("cluster", cohort.path, *flags).seconds,
        label + ", one start",
        peer.seconds,
    )
    total = first_number(bench.out / "quality.csv", "total_distance")
    if total > 1.02 * peer.values[0]:  # Both are local optima.
        raise BenchError(f"PAM: cluster::pam reaches {peer.values[0]}, but we reach {total}")


def compare(bench: Bench) -> Iterator[Row]:
    cohort = distinct_cohort(bench, bench.size(5_000))
    header, *lines = cohort.path.read_text().splitlines(keepends=True)
    arms = write_arms(bench, cohort.path)
    timed = bench.size(2_500)
    peer = peer_time(bench, "TraMineR seqdist + dissassoc", SCRIPT, cohort, timed, "compare", str(arms))

    subset = bench.folder / "subset.csv"
    subset.write_text(header + "".join(lines[:timed]))
    bench.pathmine("compare", subset, "--covariates", arms, "--by", "arm", "--permutations", 1)
    pseudo_f = first_number(bench.out / "discrepancy.csv", "pseudo_f")
    if not math.isclose(pseudo_f, peer.run.values[0], rel_tol=1e-6):
        raise BenchError(f"pseudo-F: TraMineR gives {peer.run.values[0]}, but we give {pseudo_f}")
    ours = bench.pathmine("compare", cohort.path, "--covariates", arms, "--by", "arm", "--permutations", 1000)
    case = f"compare, 3 groups, 1,000 permutations, {cohort.size:,} x 52"
    yield Row(case, ours.seconds, peer.label, peer.run.seconds, 10)


def rows(bench: Bench) -> Iterator[Row]:
    yield from pam(bench)
    yield from compare(bench)
