"""The permutation test of `trends` on one core, with `--noise independent --basis 3`.

NumPy permutes the basis, multiplies matrices and sorts each batch of statistics. Our time is that of the phases `fit`
and `permutations`, unless the row says otherwise."""

import csv
from collections.abc import Iterator

from harness import Bench, BenchError, Row, Run

PEERS = ["numpy"]
DEFAULT = True

PLAIN_TEST = ["--noise", "independent", "--basis", "3"]
PERMUTATIONS = 10_000


def check_p(bench: Bench, theirs: Run, draws: int) -> None:
    with (bench.out / "tests.csv").open(newline="") as file:
        ours = [float(row["p"]) for row in csv.DictReader(file)][-len(theirs.values) :]
    if any(abs(a - b) > 0.002 + 5 / draws**0.5 for a, b in zip(ours, theirs.values, strict=True)):
        raise BenchError(f"our p-values {ours} differ from NumPy's {theirs.values}")


def rows(bench: Bench) -> Iterator[Row]:
    for full, periods, at_least in [(900, 52, 8), (3000, 15, None), (900, 365, None)]:
        areas = bench.size(full)
        path = bench.simulate("trends", "--n", areas, "--periods", periods) / "trends.csv"
        ours = bench.pathmine("trends", path, *PLAIN_TEST)
        theirs = bench.peer("numpy_trends.py", path, PERMUTATIONS)
        check_p(bench, theirs, areas * PERMUTATIONS)
        case = f"{areas:,} areas, {periods} periods"
        yield Row(case, ours.phases["fit"] + ours.phases["permutations"], "NumPy", theirs.seconds, at_least)
        if at_least:
            yield Row(f"{case}, whole command", ours.seconds, "NumPy", theirs.seconds)

    areas = bench.size(30_000)
    path = bench.simulate("trends", "--n", areas) / "trends.csv"
    many = bench.size(25 * PERMUTATIONS)
    command = ["trends", str(path), *PLAIN_TEST, "--permutations", str(many)]
    yield from bench.scaling(f"{areas:,} areas, 52 periods, {many:,} permutations", "permutations", *command)
    region = bench.pathmine("trends", path)
    yield Row(f"peak memory, {areas:,} areas, default settings", region.peak_mib, "the target", 2048, 1, unit="MiB")
