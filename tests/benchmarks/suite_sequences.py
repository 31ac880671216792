"""Whole commands on distinct sequences, on one core. Ours read and write files; the peers start and end in memory."""

import math
from collections.abc import Iterator

from cohorts import Cohort, PeerTime, check_distances, distinct_cohort, rapidfuzz, traminer
from harness import Bench, Row, Run

PEERS = ["rapidfuzz", "fastcluster", "scipy", "r-traminer", "h5py"]
DEFAULT = True

NAMES = {"lcs": "LCS", "om": "optimal matching", "hamming": "Hamming", "dhd": "dynamic Hamming"}
SCALING_SECONDS = 14  # Leaves a margin over the 10 s that a scaling figure needs.


def flags(metric: str) -> list[str]:
    return ["--metric", metric, *(["--costs", "trate"] if metric == "om" else [])]


def distances(bench: Bench, cohort: Cohort, metric: str, peers: list[PeerTime]) -> Run:
    """Times our command, and checks that it computed the same distances as the peers."""
    run = bench.pathmine("distances", cohort.path, *flags(metric))
    for peer in peers:
        check_distances(bench, NAMES[metric], peer)
    return run


def headline(bench: Bench) -> Iterator[Row]:
    cohort = distinct_cohort(bench, bench.size(20_000))
    shape = f"{cohort.size:,} x 52, 4 states"
    peers = rapidfuzz(bench, cohort, "lcs")
    ours = distances(bench, cohort, "lcs", peers)
    for peer in peers:
        yield Row(f"distances, LCS, {shape}", ours.seconds, peer.label, peer.run.seconds, 8)
    for peer in peers:
        yield Row(f"LCS kernel alone, {shape}", ours.phases["distances"], peer.label, peer.run.seconds, 12)

    ours = bench.pathmine("cluster", cohort.path)
    for peer in rapidfuzz(bench, cohort, "ward"):
        yield Row(f"cluster, LCS, {shape}", ours.seconds, peer.label, peer.run.seconds, 5)
        yield Row(f"cluster's peak memory, {shape}", ours.peak_mib, peer.label, peer.run.peak_mib, 4, unit="MiB")


def metrics(
    bench: Bench, size: int, periods: int, states: int, limits: dict[str, float], at_least: float | None = None
) -> Iterator[Row]:
    """A row for each metric in `limits`, which says on how many sequences its peer is timed."""
    cohort = distinct_cohort(bench, bench.size(size), periods, states)
    for metric, full_limit in limits.items():
        limit = bench.size(int(min(full_limit, size)))
        peers = [traminer(bench, cohort, metric, limit)] if metric != "lcs" else []
        if metric in ("lcs", "hamming"):
            peers.append(rapidfuzz(bench, cohort, metric, limit)[0])
        ours = distances(bench, cohort, metric, peers)
        case = f"distances, {NAMES[metric]}, {cohort.size:,} x {periods}, {states} states"
        for peer in peers:
            yield Row(case, ours.seconds, peer.label, peer.run.seconds, at_least if peer is peers[0] else None)


def scaling(bench: Bench) -> list[Row]:
    """Long sequences under optimal matching give enough work without a matrix of many gigabytes."""
    probe = distinct_cohort(bench, bench.size(1_500), periods=365)
    seconds = bench.pathmine("distances", probe.path, *flags("om")).phases["distances"]
    size = probe.size if bench.quick else int(round(probe.size * math.sqrt(SCALING_SECONDS / seconds), -1))
    cohort = distinct_cohort(bench, size, periods=365)
    case = f"tiles, optimal matching, {size:,} x 365, 4 states"
    return bench.scaling(case, "distances", "distances", cohort.path, *flags("om"))


def rows(bench: Bench) -> Iterator[Row]:
    # TraMineR's Hamming measures have a large cost per sequence, which scaling by pairs would overstate.
    whole = {"hamming": math.inf, "dhd": math.inf}
    yield from headline(bench)
    yield from metrics(bench, 10_000, 52, 4, {"om": 1_500, **whole}, at_least=20)
    yield from metrics(bench, 2_500, 365, 4, {"lcs": 1_500, "om": 200, **whole})
    yield from metrics(bench, 6_000, 52, 20, {"lcs": math.inf, "om": 1_200, **whole})
    yield from scaling(bench)
