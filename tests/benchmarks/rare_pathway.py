"""What clustering everyone gains over a 10% sample, on simulated patients with a rare pathway.

Usage: python3 tests/benchmarks/rare_pathway.py build/release/bin/pathmine
"""

import csv
import math
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

PATIENTS = 40_000
SAMPLES = 10  # Disjoint, so together they hold everyone.
MOST_CLUSTERS = 30
COMMON_GROUPS = 5


def read(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def cut(merges: list[tuple[int, int]], k: int) -> list[int]:
    leaves = len(merges) + 1
    top = list(range(2 * leaves - k))
    for m in reversed(range(leaves - k)):
        left, right = merges[m]
        top[left] = top[right] = top[leaves + m]
    return top[:leaves]


def adjusted_rand(pairs: Counter[tuple[int, str]]) -> float:
    def together(side: int) -> int:
        sizes: Counter[object] = Counter()
        for pair, count in pairs.items():
            sizes[pair[side]] += count
        return sum(math.comb(size, 2) for size in sizes.values())

    chance = together(0) * together(1) / math.comb(pairs.total(), 2)
    both = sum(math.comb(count, 2) for count in pairs.values())
    return (both - chance) / ((together(0) + together(1)) / 2 - chance)


def judge(program: str, table: Path, truth: dict[str, str]) -> tuple[int | None, int, float]:
    """The least k with a mostly rare cluster that holds most of the rare; their number; the overall agreement."""
    out = table.with_suffix("")
    subprocess.run([program, "cluster", table, "--k", "2", "--quiet", "--out", out], check=True, capture_output=True)
    merges = [(int(row["left"]), int(row["right"])) for row in read(out / "tree.csv")]
    patients = [(int(row["leaf"]), truth[row["id"]]) for row in read(out / "clusters.csv")]
    rare = sum(group == "rare" for _, group in patients)

    def crossed(k: int) -> Counter[tuple[int, str]]:
        labels = cut(merges, k)
        return Counter((labels[leaf], group) for leaf, group in patients)

    def isolates_rare(k: int) -> bool:
        pairs = crossed(k)
        return any(
            2 * count > max(rare, sum(size for (other, _), size in pairs.items() if other == cluster))
            for (cluster, group), count in pairs.items()
            if group == "rare"
        )

    first = next((k for k in range(2, MOST_CLUSTERS + 1) if isolates_rare(k)), None)
    return first, rare, adjusted_rand(crossed(COMMON_GROUPS))


def main(program: str) -> None:
    print("| rare share | clustered | rare patients | found | first k | adjusted Rand |\n|---|---|---|---|---|---|")
    for share in (0.002, 0.005, 0.01):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name) / "simulated"
            simulate = [program, "simulate", "sequences", "--n", str(PATIENTS), "--rare", str(share)]
            subprocess.run([*simulate, "--out", str(folder)], check=True, capture_output=True)
            truth = {row["id"]: row["group"] for row in read(folder / "truth.csv")}
            header, *lines = (folder / "sequences.csv").read_text().splitlines(keepends=True)
            for label, parts in (("everyone", 1), (f"{SAMPLES} samples", SAMPLES)):
                verdicts = []
                for part in range(parts):
                    table = Path(name) / f"{part}-of-{parts}.csv"
                    table.write_text(header + "".join(lines[part::parts]))
                    verdicts.append(judge(program, table, truth))
                ks = [k for k, _, _ in verdicts if k is not None]
                rare = [count for _, count, _ in verdicts]
                rand = [value for _, _, value in verdicts]
                cells = [
                    f"{share:.1%}",
                    label,
                    " to ".join(map(str, sorted({min(rare), max(rare)}))),
                    f"{len(ks)} of {parts}",
                    " to ".join(map(str, sorted({min(ks), max(ks)}))) if ks else "",
                    f"{statistics.mean(rand):.2f}" + (f" ({min(rand):.2f} to {max(rand):.2f})" if parts > 1 else ""),
                ]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
