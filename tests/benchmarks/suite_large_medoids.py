"""PAM and `compare` on 100,000 patients of 52 periods, under LCS and `--memory 4G`, on two cores."""

from collections.abc import Iterator

from cohorts import estimate, write_arms
from harness import CORES, Argument, Bench, Row

PEERS: list[str] = []
DEFAULT = False

BUDGET_MIB = 4096


def rows(bench: Bench) -> Iterator[Row]:
    patients = bench.size(100_000)
    path = bench.simulate("sequences", "--n", patients, "--seed", 1) / "sequences.csv"
    arms = write_arms(bench, path)
    commands: dict[str, list[Argument]] = {
        "PAM, k = 6, one start": ["cluster", path, "--method", "pam", "--k", 6, "--starts", 1],
        "PAM, k = 2:10, six starts": ["cluster", path, "--method", "pam"],
        "compare, 3 groups, 999 permutations": ["compare", path, "--covariates", arms, "--by", "arm"],
    }
    for name, command in commands.items():
        command += ["--memory", f"{BUDGET_MIB}M"]
        dry_run = bench.pathmine(*command, "--dry-run", threads=min(2, len(CORES)))
        run = bench.pathmine(*command, threads=min(2, len(CORES)))
        case = f"{name}, {patients:,} patients"
        yield Row(case, run.seconds, "the dry run's estimate", estimate(dry_run, "time"), 0.5, 2)
        yield Row(f"peak memory, {case}", run.peak_mib, "the budget", BUDGET_MIB, 1, unit="MiB")
