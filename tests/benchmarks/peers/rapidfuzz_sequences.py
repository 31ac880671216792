"""Usage: rapidfuzz_sequences.py FILE COUNT lcs|hamming|ward stripes|square

Prints the seconds for the first COUNT sequences and, except for ward, the first row's first distances.
"""

import csv
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Hamming, Indel
from rapidfuzz.process import cdist

STRIPE_ROWS = 128


def read_strings(path: Path, count: int) -> list[str]:
    letters: dict[str, str] = {}
    with path.open(newline="") as file:
        rows = islice(csv.reader(file), 1, count + 1)
        return ["".join(letters.setdefault(state, chr(len(letters) + 1)) for state in row[1:]) for row in rows]


def upper_rows(strings: list[str], scorer: Callable[..., int], call: str) -> Iterator[np.ndarray]:
    """Each sequence's distances to the later ones."""
    dtype = np.min_scalar_type(2 * len(strings[0]))
    if call == "square":
        blocks = iter([cdist(strings, strings, scorer=scorer, dtype=dtype)])
    else:
        starts = range(0, len(strings), STRIPE_ROWS)
        blocks = (cdist(strings[i : i + STRIPE_ROWS], strings[i:], scorer=scorer, dtype=dtype) for i in starts)
    for block in blocks:
        for i, row in enumerate(block):
            yield row[i + 1 :]


def time_distances(strings: list[str], scorer: Callable[..., int], call: str) -> None:
    start = time.perf_counter()
    rows = list(upper_rows(strings, scorer, call))
    print(time.perf_counter() - start, *rows[0][:100])


def time_ward(strings: list[str], call: str) -> None:
    import fastcluster  # Suites that time only distances do not install it.

    start = time.perf_counter()
    condensed = np.empty(len(strings) * (len(strings) - 1) // 2)
    filled = 0
    for row in upper_rows(strings, Indel.distance, call):
        condensed[filled : filled + len(row)] = row
        filled += len(row)
    fastcluster.linkage(condensed, method="ward", preserve_input=False)
    print(time.perf_counter() - start)


def main(path: str, count: str, job: str, call: str) -> None:
    strings = read_strings(Path(path), int(count))
    if job == "ward":
        time_ward(strings, call)
    else:
        time_distances(strings, {"lcs": Indel.distance, "hamming": Hamming.distance}[job], call)


if __name__ == "__main__":
    main(*sys.argv[1:])
