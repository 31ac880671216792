"""`run` from uncompressed records to written sequences and their description, on one core.

The peer only reads the same files. The records are those of `simulate claims`, with 10% of people ill."""

import re
from collections.abc import Iterator

from harness import MIB, Bench, BenchError, Row

PEERS = ["r-data.table"]
DEFAULT = True

PEOPLE = 515_000  # They have 20 million rows.


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.simulate("claims", "--n", bench.size(PEOPLE), "--prevalence", "0.1", "--uncompressed")
    study = folder / "sequences.toml"
    study.write_text((folder / "study.toml").read_text().partition("[[covariates]]")[0])
    files = [folder / f"{name}.csv" for name in ("people", "diagnoses", "drugs-1", "drugs-2", "visits")]

    ours = bench.pathmine("run", study)
    theirs = bench.peer("fread_records.R", *files)
    count = f"{int(theirs.values[0]):,} rows"
    if not re.search(rf"^{count} were read", ours.output, re.MULTILINE):
        raise BenchError(f"fread found {count}, but pathmine says:\n{ours.output}")
    yield Row(f"{count} to sequences", ours.seconds, "data.table::fread, reading only", theirs.seconds, 1 / 3)
    size = sum(file.stat().st_size for file in files) / MIB
    yield Row(f"peak memory, {count}", ours.peak_mib, "the files' size", size, 1, unit="MiB")
    yield from bench.scaling(f"reading {count}", "read records", "run", study, at_least=1.7)
