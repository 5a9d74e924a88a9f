"""Object detection in radar images, after "New Approach Based on Pix2Pix-YOLOv7 mmWave Radar for Target
Detection and Classification"."""

from pathlib import Path

import radarbench as rb
from radarbench.spec import IMAGE_AXES

from .reported import TABLE_3

CLASSES = ("human", "bicycle", "motorcycle", "car", "wall")


def export(dataset: "rb.Dataset", folder: Path) -> list[str]:
    from .matrices import write_matrices

    return write_matrices(dataset, folder)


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
        export=export,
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
        cite=(
            rb.Citation(
                "SAR Ship Detection Dataset (SSDD): Official Release and Comprehensive Data Analysis",
                "Zhang, Tianwen and others",
                2021,
            ),
        ),
    )
)
rb.card(
    rb.Card(
        name="gpr",
        task="heatmaps",
        summary="Ground-penetrating radar: 2,239 images of cavities, utilities and intact ground, from 285 scans.",
        credit="Mojahid et al., Data in Brief 59:111338, 2025.",
        source="Get it from https://doi.org/10.17632/ww7fd9t325.1 and keep its three augmented_ folders.",
        classes=("cavity", "utility"),
        size=128,
        cite=(
            rb.Citation(
                "Ground-penetrating radar images, Data in Brief 59:111338",
                "Mojahid and others",
                2025,
                "https://doi.org/10.17632/ww7fd9t325.1",
            ),
        ),
    )
)
rb.card(
    rb.Card(
        name="awr2944",
        task="heatmaps",
        summary="The heatmap paper's 1,510 public frames. Untested: no copy has been at hand.",
        credit=f'The authors of "{TABLE_3.source}".',
        source=f'Get them through reference 23 of "{TABLE_3.source}", and keep them in YOLO format.',
        size=128,
        cite=(rb.Citation(TABLE_3.source),),
    )
)
