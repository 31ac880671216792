"""Runs benchmark suites and prints a Markdown table for each. Start it through scripts/bench.

A suite is a file suite_NAME.py beside this one, with PEERS (conda-forge packages), DEFAULT (whether it runs when no
suite is named) and a generator rows(bench).
"""

import argparse
import importlib
import json
import math
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from harness import CORES, HERE, PEER_PREFIX, Bench, BenchError, Row


def hardware() -> str:
    processor = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", processor)
    vectors = [name.upper() for name in ("avx2", "avx512bw") if name in processor.split()]
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return ", ".join([model[1] if model else platform.machine(), *vectors, f"{len(CORES)} cores, {memory_gib:.0f} GiB"])


def peer_version(package: str) -> str:
    record = json.loads(next((PEER_PREFIX / "conda-meta").glob(f"{package}-[0-9]*.json")).read_text())
    return f"{package} {record['version']}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells(row: Row, quick: bool) -> list[str]:
    ratio = row.theirs / row.ours
    target = verdict = ""
    if row.at_least is not None:
        target = f"{row.at_least:.3g}x" + (f" to {row.at_most:.3g}x" if math.isfinite(row.at_most) else "")
        verdict = "not judged" if quick else "met" if row.at_least <= ratio <= row.at_most else "**missed**"
    ours, theirs = (f"{figure(value)} {row.unit}" for value in (row.ours, row.theirs))
    return [row.case, ours, row.peer, theirs, f"{figure(ratio)}x", target, verdict]


def print_table(name: str, suite: ModuleType, quick: bool) -> None:
    print(f"\n## {name}\n\n{suite.__doc__}\n\nPeers: {', '.join(map(peer_version, suite.PEERS))}.\n")
    print("| case | pathmine | against | theirs | ratio | target | result |")
    print("|---|--:|---|--:|--:|--:|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="pathmine-bench-") as folder:
        for row in suite.rows(Bench(Path(folder), quick)):
            print(f"| {' | '.join(cells(row, quick))} |", flush=True)


def main() -> None:
    suites = {
        path.stem.removeprefix("suite_"): importlib.import_module(path.stem) for path in sorted(HERE.glob("suite_*.py"))
    }
    defaults = [name for name, suite in suites.items() if suite.DEFAULT]
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Times pathmine against its peers.")
    parser.add_argument("suite", nargs="*", help=f"any of {', '.join(suites)} (default: {', '.join(defaults)})")
    parser.add_argument("--quick", action="store_true", help="small sizes, to check the suites themselves")
    parser.add_argument("--peers-to", type=Path, help=argparse.SUPPRESS)  # Only lists the packages to install.
    arguments = parser.parse_args()
    names = arguments.suite or defaults
    if unknown := [name for name in names if name not in suites]:
        parser.error(f"no suite is named {unknown[0]}; choose from {', '.join(suites)}")
    if arguments.peers_to:
        arguments.peers_to.write_text("".join(f"{package}\n" for name in names for package in suites[name].PEERS))
        return

    print(f"Machine: {hardware()}.")
    try:
        for name in names:
            print_table(name, suites[name], arguments.quick)
    except BenchError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
