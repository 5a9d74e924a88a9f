"""People in aligned visible and infrared images, after "Lightweight multi-modal pedestrian detection algorithm
based on YOLO" and the KAIST benchmark."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import radarbench as rb
from radarbench.spec import IMAGE_AXES

from .reported import KAIST, PAPER

if TYPE_CHECKING:
    from radarbench.contract import Array
    from radarbench.data.detection.reader import Reading
    from radarbench.outside.boxes import Claims

SPEC = rb.Spec((4, 128, 128), ("person",), IMAGE_AXES, "uint8", flips=("x",), zoom=0.25, shift=0.1)
"""The channels are red, green, blue and infrared."""


def read(path: Path, reading: "Reading", format: Literal["auto", "yolo", "coco", "voc"] = "auto") -> "rb.Dataset":
    from .pairs import read_pairs

    return read_pairs(path, reading, format)


def results(path: Path) -> "Claims | None":
    from .kaist import read_results

    return read_results(path)


def export(dataset: "rb.Dataset", folder: Path) -> Iterable[str]:
    from .pairs import write_pairs

    return write_pairs(dataset, folder)


def unlabelled(path: Path) -> Mapping[str, Callable[[], "Array"]]:
    from .pairs import unlabelled_pairs

    return unlabelled_pairs(path)


rb.task(
    rb.Task(
        name="pedestrians",
        kind="detection",
        summary="Find people by day and night, in pairs of visible and infrared images.",
        spec=SPEC,
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=8000),
            "standard": rb.Budget(samples=60_000),
            "full": rb.Budget(epochs=100),
        },
        rank_by="miss_rate",
        reported=(PAPER, KAIST),
        export=export,
        results=results,
        unlabelled=unlabelled,
    )
)


@rb.simulator(task="pedestrians", version=1)
def simulated(
    scenes: int = 260, night: float = 0.4, fog: float = 0.2, crossover: float = 0.35, seed: int = 0
) -> "rb.Dataset":
    """Drawn street scenes, five frames of each, in which darkness, fog or a warm background blinds one sensor."""
    from .simulator import simulate

    return simulate(scenes, night, fog, crossover, seed)


rb.card(rb.Card("files", "pedestrians", "Your own visible/ and infrared/ folders, or KAIST's files.", read=read))
rb.card(
    rb.Card(
        name="kaist",
        task="pedestrians",
        summary="KAIST multispectral pedestrian benchmark, by its 'reasonable' protocol.",
        credit='Hwang et al., "Multispectral pedestrian detection: benchmark dataset and baseline", CVPR 2015 '
        "(CC BY-NC-SA 4.0). The improved test labels are by Liu et al., BMVC 2016.",
        source="Get it through https://soonminhwang.github.io/rgbt-ped-detection/ and keep its folders and lists.",
        official_test=2252,
        size=512,
        read=read,
        cite=(
            rb.Citation(
                "Multispectral pedestrian detection: benchmark dataset and baseline", "Hwang, Soonmin and others", 2015
            ),
        ),
    )
)
