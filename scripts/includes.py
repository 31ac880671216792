"""Finds what a C++ file includes, without a compiler. An include counts even if a condition hides it."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SEARCH_PATH = [ROOT / "include", ROOT / "src", ROOT / "tests"]


class Include(NamedTuple):
    line: int
    name: str
    path: Path | None  # None for a header from outside the project.


@cache
def includes(file: Path) -> list[Include]:
    found = []
    for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), start=1):
        if match := re.match(r'\s*#\s*include\s*["<]([^">]+)[">]', line):
            candidates = (folder / match[1] for folder in [file.parent, *SEARCH_PATH])
            found.append(Include(number, match[1], next((c.resolve() for c in candidates if c.is_file()), None)))
    return found


@cache
def closure(file: Path) -> frozenset[Path]:
    """The file and every project header that it reaches."""
    reached, pending = {file}, [file]
    while pending:
        new = {include.path for include in includes(pending.pop()) if include.path} - reached
        reached |= new
        pending += new
    return frozenset(reached)
