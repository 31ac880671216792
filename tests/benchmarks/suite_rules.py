"""The whole commands `rules --itemsets-only` and `mapper` on one core.

Baskets are simulated with 1,000 codes, skewed frequencies and 11 codes each, unless the row says otherwise. PyFIM's
time is the least of its apriori, eclat and fpgrowth calls, with Python's garbage collector off; on large inputs a trial
on 100,000 baskets rules out the slow calls. Chess and mushroom need the public data sets. The suite stops if the
itemsets or nodes differ from the peer's."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

from harness import HERE, Bench, BenchError, Row, Run

PEERS = ["pyfim", "scikit-learn", "numpy"]
DEFAULT = True

SHARED = Path(os.environ.get("PATHMINE_SHARED", HERE.parents[2] / "shared"))
BASKETS = ["--format", "baskets"]
INTERVALS = 10


def column(bench: Bench, table: str, name: str) -> list[int]:
    with (bench.out / f"{table}.csv").open(newline="") as file:
        return [int(row[name]) for row in csv.DictReader(file)]


def itemsets(bench: Bench, case: str, path: Path, min_count: int, at_least: float | None = None) -> Row:
    ours = bench.pathmine("rules", path, *BASKETS, "--itemsets-only", "--min-count", min_count)
    theirs = bench.peer("pyfim_itemsets.py", path, min_count)
    counts = column(bench, "itemsets", "count")
    if [len(counts), sum(counts)] != theirs.values:
        raise BenchError(f"{case}: {len(counts)} itemsets with {sum(counts)} in all, but PyFIM has {theirs.values}")
    return Row(f"{case}: {len(counts):,} itemsets", ours.seconds, "PyFIM", theirs.seconds, at_least)


def itemset_rows(bench: Bench) -> Iterator[Row]:
    patients = bench.size(1_000_000)
    path = bench.simulate("baskets", "--n", patients, *BASKETS) / "baskets.txt"
    for one_in, at_least in [(100, 3), (1000, 5), (10_000, 2)]:
        case = f"{patients:,} baskets, {100 / one_in:g}% support"
        row = itemsets(bench, case, path, max(patients // one_in, 20), at_least)
        yield row
        if one_in == 1000:
            full = bench.pathmine("rules", path, *BASKETS, "--min-count", patients // one_in)
            yield Row(f"{case}, with rules, tests and Mapper", full.seconds, "PyFIM, itemsets only", row.theirs)
    command = ["rules", str(path), *BASKETS, "--itemsets-only", "--min-count", str(max(patients // 10_000, 20))]
    yield from bench.scaling(f"counting, {case}", "count", *command, at_least=None)
    # The target is for work of at least 10 s.
    dense = bench.simulate("baskets", "--n", patients, *BASKETS, "--codes", 100, "--mean-size", 30) / "baskets.txt"
    command = ["rules", str(dense), *BASKETS, "--itemsets-only", "--min-support", "0.3" if bench.quick else "0.08"]
    yield from bench.scaling(f"counting, {patients:,} dense baskets, 8% support", "count", *command, at_least=1.7)

    patients = bench.size(200_000)
    for kind, min_count, flags in [
        ("sparse baskets (20,000 codes)", 20, ["--codes", "20000", "--skew", "0.7"]),
        ("dense baskets (30 of 100 codes)", patients // 5, ["--codes", "100", "--mean-size", "30"]),
    ]:
        path = bench.simulate("baskets", "--n", patients, *BASKETS, *flags) / "baskets.txt"
        yield itemsets(bench, f"{patients:,} {kind}", path, min_count)

    for name, min_count in [("chess", 2000), ("mushroom", 1000)]:
        path = SHARED / f"data/baskets/{name}.dat.gz"
        if path.exists():
            yield itemsets(bench, f"{name}, count {min_count:,}", path, min_count, 2)


def map_points(bench: Bench, count: int, dimensions: int, cut: float) -> tuple[Path, Run]:
    """Five overlapping bell-shaped groups."""
    import numpy as np

    random = np.random.default_rng(1)
    centres = 3 * random.normal(size=(5, dimensions))
    points = centres[random.integers(5, size=count)] + random.normal(size=(count, dimensions))
    path = bench.folder / "points.csv"
    header = ",".join(["id", *(f"x{x + 1}" for x in range(dimensions))])
    np.savetxt(path, np.column_stack([np.arange(count), points]), "%.8g", ",", header=header, comments="")
    flags = ["--filter", "x1", "--scale", "none", "--cut", str(cut), "--intervals", str(INTERVALS)]
    return path, bench.pathmine("mapper", path, *flags)


def mapper_rows(bench: Bench) -> Iterator[Row]:
    peaks = []
    for count, dimensions, cut, at_least in [(bench.size(100_000), 3, 0.5, 3), (bench.size(30_000), 20, 5.0, None)]:
        path, ours = map_points(bench, count, dimensions, cut)
        theirs = bench.peer("sklearn_mapper.py", path, INTERVALS, str(cut))
        if [nodes := len(column(bench, "nodes", "node"))] != theirs.values:
            raise BenchError(f"Mapper has {nodes} nodes, but scikit-learn has {theirs.values}")
        peaks.append(ours.peak_mib)
        case = f"Mapper, {count:,} points in {dimensions} dimensions"
        yield Row(case, ours.seconds, "scikit-learn", theirs.seconds, at_least)
    count = 4 * bench.size(100_000)
    larger = map_points(bench, count, 3, 0.5)[1].peak_mib
    yield Row(
        f"Mapper's peak memory, {count:,} points", larger, "4 times that of a quarter", 4 * peaks[0], 1, unit="MiB"
    )


def rows(bench: Bench) -> Iterator[Row]:
    yield from itemset_rows(bench)
    yield from mapper_rows(bench)
