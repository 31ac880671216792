"""Whole commands with default settings on other shapes of input, on one core, against themselves.

Growth compares ten times the rows with what the method needs: ten times the time and memory, or a hundred times the
time where all pairs of rows are compared. The other rows compare a variant with the plain case.
"""

import gzip
import random
from collections.abc import Iterator
from pathlib import Path

from harness import CORES, Argument, Bench, Row

PEERS: list[str] = []
DEFAULT = False

# The command, its flags, the simulation with its flags and file, the smaller size, and the power of time.
GROWTH: list[tuple[str, list[Argument], list[Argument], str, int, int]] = [
    ("describe", [], ["sequences"], "sequences.csv", 50_000, 1),
    ("describe", [], ["sequences", "--periods", 730, "--states", 100], "sequences.csv", 3_000, 1),
    ("cluster", [], ["sequences", "--periods", 12, "--states", 2], "sequences.csv", 50_000, 1),
    ("cluster", [], ["sequences", "--periods", 730], "sequences.csv", 500, 2),
    ("cluster", [], ["sequences", "--states", 100], "sequences.csv", 2_000, 2),
    ("cluster", ["--metric", "om"], ["sequences", "--states", 12], "sequences.csv", 1_000, 2),
    ("cluster", ["--method", "average"], ["sequences"], "sequences.csv", 3_000, 2),
    ("cluster", ["--method", "single"], ["sequences"], "sequences.csv", 3_000, 2),
    ("rules", [], ["baskets"], "baskets.csv", 100_000, 1),
    ("trends", [], ["trends"], "trends.csv", 900, 1),
    ("trends", [], ["trends", "--periods", 365], "trends.csv", 300, 1),
    ("episodes", [], ["episodes"], "measurements.csv", 1_000, 1),
    ("run", [], ["claims"], "study.toml", 20_000, 2),
]


def words(*arguments: Argument) -> str:
    return " ".join(map(str, arguments))


def growth(bench: Bench) -> Iterator[Row]:
    for command, flags, (kind, *shape), file, full_size, power in GROWTH:
        size = bench.size(full_size)
        small, large = (
            bench.pathmine(command, bench.simulate(str(kind), *shape, "--n", n, "--seed", 77) / file, *flags)
            for n in (size, 10 * size)
        )
        case = f"`{words(command, *flags)}` on `{words(kind, *shape)}`, {10 * size:,}"
        yield Row(case, large.seconds, f"{10**power} x a tenth's time", small.seconds * 10**power, 1)
        yield Row(case, large.peak_mib, "10 x a tenth's memory", small.peak_mib * 10, 1, unit="MiB")


def variants(bench: Bench) -> Iterator[Row]:
    size = bench.size(20_000)
    path = bench.simulate("sequences", "--n", size, "--seed", 78) / "sequences.csv"
    header, *lines = path.read_text().splitlines()
    draw = random.Random(1)

    def table(name: str, head: str, body: list[str]) -> Path:
        path.with_name(name).write_text("\n".join([head, *body, ""]))
        return path.with_name(name)

    def shorten(line: str) -> str:
        cut = draw.randrange(40)
        return line.rsplit(",", cut)[0] + "," * cut

    weighted = table("weighted.csv", f"{header},weight", [f"{line},{draw.lognormvariate(0, 1)}" for line in lines])
    path.with_suffix(".csv.gz").write_bytes(gzip.compress(path.read_bytes(), 1))
    plain = bench.pathmine("cluster", path).seconds
    runs = {
        "gzip": bench.pathmine("cluster", path.with_suffix(".csv.gz")),
        "through a study file": bench.pathmine("run", table("study.toml", "[cluster]", [f'input = "{path.name}"'])),
        "unequal lengths": bench.pathmine("cluster", table("unequal.csv", header, list(map(shorten, lines)))),
        "real weights": bench.pathmine("cluster", weighted, "--weight", "weight", "--weight-type", "sampling"),
        "normalised": bench.pathmine("cluster", path, "--normalize"),
    }
    if len(CORES) > 1:
        runs["two threads"] = bench.pathmine("cluster", path, threads=2)
        runs["two ranks"] = bench.pathmine("cluster", path, ranks=2)
    for name, run in runs.items():
        yield Row(f"`cluster`, {size:,} patients, {name}", run.seconds, "the plain case", plain)


def rows(bench: Bench) -> Iterator[Row]:
    yield from growth(bench)
    yield from variants(bench)
