"""Timing a call or a whole command, and the lines of the table."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HEADER = "| Work | Ours | Peer | Peer / ours | Target |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class Timing:
    seconds: list[float]
    megabytes: float

    @property
    def usual(self) -> float:
        return median(self.seconds)

    def each(self, count: int) -> "Timing":
        return Timing([own / count for own in self.seconds], self.megabytes)

    def __str__(self) -> str:
        spread = f" ({min(self.seconds):.3g} to {max(self.seconds):.3g})" * (len(self.seconds) > 1)
        return f"{self.usual:.3g} s{spread}" + f", {self.megabytes:,.0f} MB" * bool(self.megabytes)


def call(work: Callable[[], object], times: int = 3, traced: bool = True) -> Timing:
    """The memory is what Python and NumPy allocate in a first call, which is not timed. Slow peers go without."""
    peak, seconds = 0, []
    if traced:
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return Timing(seconds, peak / 1e6)


def command(*arguments: object, times: int = 3, **environment: str) -> Timing:
    """Python with these arguments, from its start to its end. The memory is the process's peak."""
    line = [sys.executable, str(Path(__file__).with_name("stopwatch.py")), sys.executable, *map(str, arguments)]
    figures = []
    for _ in range(times):
        done = subprocess.run(line, capture_output=True, encoding="utf-8", env=os.environ | environment)
        if done.returncode:
            raise SystemExit(f"{line[2:]} failed:\n{done.stderr[-3000:]}")
        figures.append([*map(float, done.stdout.split())])
    return Timing([seconds for seconds, _ in figures], max(megabytes for _, megabytes in figures))


def ours(*arguments: object, times: int = 3) -> Timing:
    return command("-m", "radarbench", *arguments, times=times)


def against(work: str, own: Timing, peer: Timing, target: float, remark: str = "") -> str:
    ratio, low, high = (
        peer.usual / own.usual,
        min(peer.seconds) / max(own.seconds),
        max(peer.seconds) / min(own.seconds),
    )
    spread = f" ({low:.3g} to {high:.3g})" * (low < high)
    return f"| {work} | {own} | {peer} | {ratio:.3g}{spread} | {target:.3g}: {_met(ratio >= target)}{remark} |"


def within(work: str, own: Timing, seconds: float | None = None) -> str:
    return f"| {work} | {own} | | | {f'{seconds:.3g} s: {_met(own.usual <= seconds)}' if seconds else ''} |"


def real_data(name: str) -> Path | None:
    path = Path(os.environ["RADARBENCH_DATA"]) / name
    return path if path.exists() else print(f"| {name} | skipped: it is not in $RADARBENCH_DATA | | | |")


def _met(holds: bool) -> str:
    return "met" if holds else "MISSED"
