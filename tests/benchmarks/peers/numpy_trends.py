"""Usage: numpy_trends.py FILE PERMUTATIONS

The pooled permutation test of a cubic trend. Prints its seconds, and the last areas' p-values.
"""

import sys
import time

import numpy as np

STATISTICS_PER_BATCH = 200_000
SAMPLE = 20


def pooled_p(series: np.ndarray, permutations: int) -> np.ndarray:
    areas, periods = series.shape
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, periods), 4, increasing=True))[0][:, 1:].T
    rows = series - series.mean(axis=1, keepdims=True)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    observed = np.square(basis @ rows.T).sum(axis=0) * (1 - 1e-9)

    random = np.random.default_rng(1)
    batch = max(1, STATISTICS_PER_BATCH // areas)
    reached = np.zeros(areas, dtype=np.int64)
    for first in range(0, permutations, batch):
        orders = random.permuted(np.tile(np.arange(periods), (min(batch, permutations - first), 1)), axis=1)
        products = (basis[:, orders].reshape(-1, periods) @ rows.T).reshape(3, -1)
        shares = np.einsum("ij,ij->j", products, products)
        shares.sort()  # Several times faster than looking each one up among the observed values.
        reached += shares.size - np.searchsorted(shares, observed)
    return (1 + reached) / (1 + areas * permutations)


if __name__ == "__main__":
    table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, converters={0: len})[:, 1:]
    start = time.perf_counter()
    p = pooled_p(table, int(sys.argv[2]))
    print(time.perf_counter() - start, *p[-SAMPLE:])
