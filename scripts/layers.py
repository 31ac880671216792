"""Checks that each module includes only from the layers below it, and that only `parallel` sees MPI."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from includes import ROOT, includes

LAYERS = [
    "core",
    "parallel",
    "table stats",
    "data cluster",
    "records sequences rules mapper trends episodes simulate",
    "output",
    "analysis",
    "drivers",
]
LAYER = {module: number for number, row in enumerate(LAYERS, start=1) for module in row.split()}


def module_of(file: Path) -> str:
    parts = file.relative_to(ROOT).parts
    return parts[{"include": 2, "src": 1}.get(parts[0], 0)]


def faults(file: Path) -> Iterator[str]:
    module, name = module_of(file), file.relative_to(ROOT)
    if module not in LAYER:
        if name.parts[0] in ("include", "src"):
            yield f"{name}: the module {module} has no layer; give it one in scripts/layers.py"
        return
    for include in includes(file):
        if include.path:
            other = module_of(include.path)
            if other != module and LAYER.get(other, len(LAYERS)) >= LAYER[module]:
                yield f"{name}:{include.line}: {module} (layer {LAYER[module]}) may not include from {other}"
        elif module != "parallel" and re.match(r"(mpi|omp)\.h$|boost/mpi\b", include.name):
            yield f"{name}:{include.line}: only the module parallel may include {include.name}"


if __name__ == "__main__":
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name).resolve())]
    sys.exit("\n".join(found) or None)
