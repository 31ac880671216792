"""Usage: sklearn_mixture.py ROWS COLUMNS K

Prints the seconds of one EM iteration of a diagonal Gaussian mixture on a full matrix.
"""

import sys
import time
import warnings

import numpy as np
from sklearn.mixture import GaussianMixture

ITERATIONS = 8


def main() -> None:
    rows, columns, k = map(int, sys.argv[1:])
    random = np.random.default_rng(1)
    matrix = random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(k, columns))[random.integers(k, size=rows)]
    warnings.simplefilter("ignore")  # It is not meant to converge.

    def seconds(iterations: int) -> float:
        model = GaussianMixture(
            k, covariance_type="diag", tol=0, max_iter=iterations, init_params="random_from_data", random_state=1
        )
        start = time.perf_counter()
        model.fit(matrix)
        return time.perf_counter() - start

    # The difference leaves out the checks and the start.
    print((seconds(1 + ITERATIONS) - min(seconds(1), seconds(1))) / ITERATIONS)


if __name__ == "__main__":
    main()
