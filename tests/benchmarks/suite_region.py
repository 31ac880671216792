"""The whole `cluster` command on 52 periods with LCS, `--k 2:10` and `--memory 4G`, on two cores.

RapidFuzz computes the distances alone, on one core."""

from collections.abc import Iterator

from cohorts import distinct_rows, estimate, rapidfuzz
from harness import CORES, Bench, Row, Run

PEERS = ["rapidfuzz", "numpy"]
DEFAULT = False

PATIENTS = [25_000, 50_000, 100_000, 250_000]
BUDGET_MIB = 4096


def rows(bench: Bench) -> Iterator[Row]:
    threads = min(2, len(CORES))
    sizes = [bench.size(patients) for patients in PATIENTS]
    runs: list[Run] = []
    for patients in sizes:
        path = bench.simulate("sequences", "--n", patients, "--seed", 1) / "sequences.csv"
        command = ["cluster", str(path), "--k", "2:10", "--memory", f"{BUDGET_MIB}M"]
        dry_run = bench.pathmine(*command, "--dry-run", threads=threads)
        run = bench.pathmine(*command, threads=threads)
        runs.append(run)

        cohort = distinct_rows(bench, path)
        time = f"{patients:,} patients, {cohort.size:,} distinct"
        memory = f"peak memory, {patients:,} patients"
        for peer in rapidfuzz(bench, cohort, "lcs", bench.size(10_000)):
            yield Row(time, run.seconds, peer.label, peer.run.seconds, 4 if patients == sizes[-1] else None)
        yield Row(time, run.seconds, "the dry run's estimate", estimate(dry_run, "time"), 0.5, 2)
        yield Row(memory, run.peak_mib, "the dry run's estimate", estimate(dry_run, "memory"), 0.5, 2, unit="MiB")
        yield Row(memory, run.peak_mib, "the budget", BUDGET_MIB, 1, unit="MiB")

    first, last, growth = runs[0], runs[-1], sizes[-1] / sizes[0]
    span = f"from {sizes[0]:,} to {sizes[-1]:,} patients"
    yield Row(f"time {span}", last.seconds, "quadratic growth", first.seconds * growth**2, 1)
    yield Row(f"peak memory {span}", last.peak_mib, "linear growth", first.peak_mib * growth, 1, unit="MiB")
