"""Usage: sklearn_mapper.py FILE INTERVALS CUT

Mapper's nodes by scikit-learn's single linkage, with the first column as the filter and half overlap. Prints its
seconds and the number of nodes.
"""

import sys
import time

import numpy as np
from sklearn.cluster import AgglomerativeClustering


def count_nodes(points: np.ndarray, intervals: int, cut: float) -> int:
    lens = points[:, 0]
    ends = np.linspace(lens.min(), lens.max(), intervals + 2)
    linkage = AgglomerativeClustering(n_clusters=None, linkage="single", distance_threshold=cut)
    cells = (points[(lens >= lower) & (lens <= upper)] for lower, upper in zip(ends, ends[2:], strict=False))
    return sum(linkage.fit(cell).n_clusters_ if len(cell) > 1 else len(cell) for cell in cells)


if __name__ == "__main__":
    table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1)[:, 1:]
    start = time.perf_counter()
    nodes = count_nodes(table, int(sys.argv[2]), float(sys.argv[3]))
    print(time.perf_counter() - start, nodes)
