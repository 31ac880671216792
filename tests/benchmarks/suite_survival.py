"""The whole `survival` command with 10 terms on one core: reading, 11 models, their checks, curves and the report.

R's coxph fits the adjusted model alone, and starts and ends in memory."""

import csv
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, BenchError, Row

PEERS = ["r-survival", "r-data.table", "numpy"]
DEFAULT = True

TERMS = [f"x{number}" for number in range(10)]


def write_patients(path: Path, count: int, decimals: int) -> None:
    """Five measurements and five yes-or-no terms; about 40% have the event."""
    import numpy as np  # Not yet installed when PEERS is read.

    random = np.random.default_rng(1)
    terms = np.hstack([random.normal(size=(count, 5)), random.random((count, 5)) < 0.3])
    outcome = random.exponential(3000 / np.exp(terms @ np.linspace(-0.4, 0.4, len(TERMS))))
    censoring = random.uniform(0, 3000, count)
    cells = np.column_stack([np.arange(count), np.minimum(outcome, censoring), outcome <= censoring, terms])
    formats = ["%d", f"%.{decimals}f", "%d", *["%.3f"] * 5, *["%d"] * 5]
    np.savetxt(path, cells, formats, ",", header=",".join(["id", "time", "event", *TERMS]), comments="")


def rows(bench: Bench) -> Iterator[Row]:
    path = bench.folder / "patients.csv"
    for full, decimals, times in [(1_000_000, 0, "whole days"), (1_000_000, 3, "few ties")]:
        count = bench.size(full)
        write_patients(path, count, decimals)
        run = bench.pathmine("survival", path, "--terms", ",".join(TERMS))
        peer = bench.peer("survival_cox.R", path)
        with (bench.out / "cox.csv").open() as table:
            ours = [float(row["coef"]) for row in csv.DictReader(table) if row["model"] == "adjusted"]
        if max(abs(a - b) for a, b in zip(ours, peer.values, strict=True)) > 1e-5:
            raise BenchError(f"coxph gives {peer.values}, but we give {ours}")
        yield Row(f"Cox, {count:,} patients, {times}", run.seconds, "R's coxph", peer.seconds, 3)
