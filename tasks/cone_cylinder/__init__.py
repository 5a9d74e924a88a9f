"""Cone or cylinder from a series of returns, after "Classification of radar targets using machine learning and
deep learning"."""

from pathlib import Path
from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from radarbench.data.members import Member
    from radarbench.data.meta import Meta

SPEC = rb.Spec((701,), ("cone", "cylinder"), (rb.Axis("time"),), units="dB", flips=("time",), positive="cone")


def export(dataset: "rb.Dataset", folder: Path) -> list[str]:
    from .reader import write_series

    return write_series(dataset, folder)


rb.task(
    rb.Task(
        name="cone-cylinder",
        kind="classification",
        summary="Cone or cylinder, from the echo of a body that rocks before the radar.",
        spec=SPEC,
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=12_000),
            "standard": rb.Budget(samples=60_000),
            "full": rb.Budget(epochs=30),
        },
        export=export,
        reported=(
            rb.Report(
                source="Classification of radar targets using machine learning and deep learning",
                data="its own 200 simulated series",
                rows={"squeezenet": {"accuracy": 1.0}, "lstm": {"accuracy": 0.84}},
                notes=("One run, on 50 test series. Its text gives no figure for the wavelet SVM.",),
            ),
        ),
    )
)


@rb.simulator(task="cone-cylinder", version=1)
def simulated(
    bodies: int = 300, histories: int = 10, snr_db: tuple[float, ...] = (-20, -10, 0, 10, 20, 30), seed: int = 0
) -> "rb.Dataset":
    """Physical-optics echoes at 850 MHz of bodies of many sizes, each rocking in several ways."""
    from .simulator import simulate

    return simulate(bodies, histories, snr_db, seed)


def read(
    path: "Path | Member",
    like: rb.Spec | None = None,
    meta: "Meta | None" = None,
    x: str = "",
    label: str = "",
    group: str = "",
) -> "rb.Dataset":
    from radarbench.data.found import Wanted

    from .reader import read_series

    return read_series(path, Wanted(x, label, group, like, meta))


rb.card(rb.Card("files", "cone-cylinder", "Your own series: laid out as gen_data.csv, or as any samples.", read=read))
