"""Usage: pyfim_itemsets.py FILE MIN_COUNT

The frequent itemsets of a basket file, by the fastest of PyFIM's apriori, eclat and fpgrowth. Prints its seconds, the
number of itemsets and the sum of their counts.
"""

import gc
import gzip
import sys
import time
from collections.abc import Callable
from pathlib import Path

import fim

Baskets = list[list[int]]
Miner = Callable[..., list[tuple[tuple[int, ...], int]]]

TRIAL_BASKETS = 100_000


def read(path: str) -> Baskets:
    numbers: dict[str, int] = {}
    with gzip.open(path, "rt") if path.endswith(".gz") else Path(path).open() as file:
        return [[numbers.setdefault(code, len(numbers)) for code in line.split()] for line in file]


def mine(miner: Miner, baskets: Baskets, min_count: int) -> tuple[float, int, int]:
    start = time.perf_counter()
    # Without this filter, which passes everything, PyFIM leaves out some itemsets.
    found = miner(baskets, target="s", supp=-min_count, zmin=1, report="a", eval="b", thresh=-1e30)
    return time.perf_counter() - start, len(found), sum(count for _, count in found)


if __name__ == "__main__":
    gc.disable()  # It would walk all the baskets again and again while the answer is built.
    baskets, min_count = read(sys.argv[1]), int(sys.argv[2])
    miners: list[Miner] = [fim.apriori, fim.eclat, fim.fpgrowth]
    step = len(baskets) // TRIAL_BASKETS
    if step > 1:
        trials = [mine(miner, baskets[::step], min_count // step)[0] for miner in miners]
        miners = [miner for miner, seconds in zip(miners, trials, strict=True) if seconds < 1.4 * min(trials)]
    print(*min(mine(miner, baskets, min_count) for miner in miners))
