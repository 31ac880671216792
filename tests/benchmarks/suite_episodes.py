"""One EM iteration on one core. Ours skips the gaps and smooths the means; the peer has a full matrix of that shape."""

from collections.abc import Iterator

from harness import Argument, Bench, Row

PEERS = ["scikit-learn"]
DEFAULT = True

ITERATIONS = 100


def compare(
    bench: Bench, size: int, variables: int, hours: int, observed: float, k: int, at_least: float | None = None
) -> Iterator[Row]:
    size = bench.size(size)
    shape: list[Argument] = ["--hours", hours, "--k", k]
    folder = bench.simulate("episodes", "--n", size, "--variables", variables, "--observed", str(observed), *shape)
    command: list[Argument] = ["episodes", folder / "measurements.csv", *shape]
    command += ["--restarts", 1, "--iterations", ITERATIONS, "--tolerance", 0]
    case = f"{size:,} x {variables} x {hours} h, {observed:.0%} observed, k = {k}"
    ours = bench.pathmine(*command)
    theirs = bench.peer("sklearn_mixture.py", size, variables * hours, k)
    yield Row(f"EM iteration, {case}", ours.phases["mixture"] / ITERATIONS, "scikit-learn", theirs.seconds, at_least)
    yield Row(f"peak memory, {case}", ours.peak_mib, "scikit-learn", theirs.peak_mib, unit="MiB")
    if at_least is not None:
        yield from bench.scaling(f"{ITERATIONS} EM iterations, {case}", "mixture", *command, at_least=1.7)


def rows(bench: Bench) -> Iterator[Row]:
    yield from compare(bench, 50_000, 13, 24, 0.38, 10, at_least=5)
    yield from compare(bench, 4_000, 13, 24, 0.38, 20)
    yield from compare(bench, 10_000, 40, 48, 0.05, 5)
