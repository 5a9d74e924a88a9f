import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from .measuring import HEADER

SUITES = ("commands", "scoring", "signals", "scaling", "training")


def main(wanted: list[str]) -> None:
    """Each name is a suite, or `suite.function` for one of its cases."""
    if unknown := [name for name in wanted if name.partition(".")[0] not in SUITES]:
        sys.exit(f"There is no suite '{unknown[0]}'. Choose from: {', '.join(SUITES)}.")
    os.environ["RADARBENCH_DATA"] = str(Path(os.environ.get("RADARBENCH_DATA", "data")).absolute())
    print(HEADER)
    for suite, _, only in (name.partition(".") for name in wanted or SUITES):
        for case in import_module(f"benchmarks.{suite}").CASES:
            if only in ("", case.__name__):
                with tempfile.TemporaryDirectory() as folder:
                    os.environ |= {"RADARBENCH_CACHE": f"{folder}/cache", "RADARBENCH_RUNS": f"{folder}/runs"}
                    for line in case(Path(folder)):
                        print(line, flush=True)


main(sys.argv[1:])
