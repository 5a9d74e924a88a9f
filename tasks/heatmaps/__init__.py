"""Object detection in radar images, after "New Approach Based on Pix2Pix-YOLOv7 mmWave Radar for Target
Detection and Classification"."""

import radarbench as rb
from radarbench.spec import IMAGE_AXES

from .reported import TABLE_3

CLASSES = ("human", "bicycle", "motorcycle", "car", "wall")

rb.task(
    rb.Task(
        name="heatmaps",
        kind="detection",
        summary="Find and classify objects in radar heatmaps and images.",
        # A radar image looks the same mirrored about its boresight, but not about a line of equal range.
        spec=rb.Spec((1, 128, 128), CLASSES, IMAGE_AXES, "uint8", flips=("x",), zoom=0.25, shift=0.1),
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=8000),
            "standard": rb.Budget(samples=60_000),
            "full": rb.Budget(epochs=300),
        },
        reported=(TABLE_3,),
    )
)


@rb.simulator(task="heatmaps", version=1)
def simulated(
    recordings: int = 275,
    snr_db: float = 32.5,
    clutter_dbsm: float = -28.0,
    bounce_loss_db: float = 6.0,
    seed: int = 0,
) -> "rb.Dataset":
    """People, vehicles and walls before a simulated 77 GHz FMCW radar, 15 frames a recording."""
    from .simulator import simulate

    return simulate(recordings, snr_db, clutter_dbsm, bounce_loss_db, seed)


rb.card(
    rb.Card(
        name="ssdd",
        task="heatmaps",
        summary="SAR Ship Detection Dataset: 1,160 satellite images of ships.",
        credit=(
            'Zhang et al., "SAR Ship Detection Dataset (SSDD): Official Release and Comprehensive Data Analysis", '
            "Remote Sensing 13(18):3690, 2021."
        ),
        source=(
            "Get it from https://github.com/TianwenZhang0825/Official-SSDD and keep it in YOLO format, "
            "with the official test images as the second of two splits."
        ),
        classes=("ship",),
        official_test=232,
        size=256,
        traits={"flips": ("x", "y")},  # seen from above, on ascending and descending passes alike
    )
)
