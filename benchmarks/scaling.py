"""Ten times the data."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from .measuring import ours, within


def _folder(folder: Path, count: int) -> Path:
    random = np.random.RandomState(count)
    for sort in ("images", "labels"):
        (folder / sort).mkdir(parents=True)
    for number in range(count):
        Image.fromarray(random.randint(256, size=(32, 32), dtype=np.uint8)).save(
            folder / f"images/{number}.png", compress_level=0
        )
        (folder / f"labels/{number}.txt").write_text(f"{number % 3} 0.5 0.5 0.2 0.3\n", "utf-8")
    return folder


def audit(folder: Path) -> Iterator[str]:
    small, large = (
        ours("audit", "--task", "heatmaps", "--data", _folder(folder / str(n), n), times=1) for n in (10_000, 100_000)
    )
    yield within("`audit` of 10,000 small images, cold", small)
    yield within("`audit` of 100,000, cold", large, min(60, 15 * small.usual))


def run(folder: Path) -> Iterator[str]:
    line = ("run", "--task", "heatmaps", "--model", "heatnet", "--epochs", 1, "--dataset")
    small, large = (ours(*line, f"simulated[recordings={count}]", times=1) for count in (275, 2750))
    yield within("One epoch of `heatnet` on 4,125 heatmaps, cold", small)
    yield within("The same on 41,250", large, 10 * small.usual)


CASES = (audit, run)
