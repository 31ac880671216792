"""The whole `distances` command under each further measure, on distinct sequences of 52 periods and 4 states, on one
core. Ours reads and writes files; TraMineR starts and ends in memory. The suite `sequences` has LCS and Hamming."""

from collections.abc import Iterator
from dataclasses import dataclass

from cohorts import check_distances, distinct_cohort, traminer
from harness import Bench, Row

PEERS = ["r-traminer", "h5py"]
DEFAULT = True


@dataclass(frozen=True)
class Case:
    name: str  # For the peer's script, and for --metric unless `flags` has one.
    at_least: float
    peer_size: int  # Costs that grow with the sequences alone must be a small part of the peer's time on so many.
    flags: str = ""


CASES = [
    Case("om", 40, 1_500),
    Case("indelslog", 10, 600, "--metric om --costs indelslog"),
    Case("omspell", 10, 4_000),
    Case("omloc", 10, 600, "--metric omloc --expcost 0.1"),
    Case("omslen", 10, 800),
    Case("omstran", 10, 600),
    Case("twed", 10, 700),
    Case("lcp", 5, 5_000),
    Case("rlcp", 5, 5_000),
    Case("chi2", 5, 5_000),
    Case("euclid", 5, 5_000),
    Case("nms", 5, 300),
    Case("svrspell", 5, 2_000),
]


def rows(bench: Bench) -> Iterator[Row]:
    cohort = distinct_cohort(bench, bench.size(5_000))
    for case in CASES:
        peer = traminer(bench, cohort, case.name, bench.size(case.peer_size))
        ours = bench.pathmine("distances", cohort.path, *(case.flags.split() or ["--metric", case.name]))
        check_distances(bench, case.name, peer)
        yield Row(f"{case.name}, {cohort.size:,}", ours.seconds, peer.label, peer.run.seconds, case.at_least)
