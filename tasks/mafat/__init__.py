"""Human or animal from pulse-Doppler I/Q, after the MAFAT Radar Challenge."""

from pathlib import Path
from typing import TYPE_CHECKING

import radarbench as rb
from radarbench.spec import COMPLEX, PULSES

if TYPE_CHECKING:
    from radarbench.data.members import Member
    from radarbench.data.meta import Meta

SPEC = rb.Spec(
    shape=(128, 32, 2),
    classes=("animal", "human"),
    axes=(PULSES, rb.Axis("burst"), COMPLEX),
    positive="human",
    balance=("snr", "site"),
    aux=("snr", "doppler_burst"),
)


def export(dataset: "rb.Dataset", folder: Path) -> list[str]:
    from .writer import write_sets

    return write_sets(dataset, folder)


rb.task(
    rb.Task(
        name="mafat",
        kind="classification",
        summary="Human or animal, from a 128x32 segment of pulse-Doppler I/Q.",
        spec=SPEC,
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=24_000),
            "standard": rb.Budget(samples=120_000),
            "full": rb.Budget(epochs=10),
        },
        rank_by="roc_auc",
        export=export,
        reported=(
            rb.Report(
                source="Radar Target Classification (Competition)",
                data="the challenge's measured test sets",
                rows={"mafat-fusion, full public": {"roc_auc": 0.90}, "mafat-fusion, private": {"roc_auc": 0.80}},
                notes=("Both figures are approximate. It gives no layer sizes, so ours are an interpretation.",),
            ),
            rb.Report(
                source="MAFAT Radar Challenge: the organisers' baseline notebook",
                data="the challenge's measured data",
                rows={"mafat-cnn, public": {"roc_auc": 0.73}, "mafat-cnn, validation": {"roc_auc": 0.937}},
                notes=("Its validation segments share tracks with its training segments.",),
            ),
        ),
    )
)


@rb.simulator(task="mafat", version=1)
def simulated(tracks: int = 1200, snr_db: float = 30.0, clutter_db: float = 30.0, seed: int = 0) -> "rb.Dataset":
    """Walking people and four-legged animals at ten sites, of which four are kept for the test."""
    from .simulator import simulate

    return simulate(tracks, snr_db, clutter_db, seed)


def read(
    path: "Path | Member",
    like: rb.Spec | None = None,
    meta: "Meta | None" = None,
    experiment: bool = False,
    synthetic: bool = False,
    background: bool = False,
    x: str = "",
    label: str = "",
    group: str = "",
) -> "rb.Dataset":
    from radarbench.data.found import Wanted

    from .reader import read_sets

    chosen = {"experiment": experiment, "synthetic": synthetic, "background": background}
    return read_sets(path, [name for name, on in chosen.items() if on], Wanted(x, label, group, like, meta))


rb.card(
    rb.Card(
        "files",
        "mafat",
        "Your own segments: in the challenge's format, or as any samples.",
        read=read,
        companions=(".pkl",),
    )
)
rb.card(
    rb.Card(
        name="mafat",
        task="mafat",
        summary="The challenge's own sets, as CSV and pickle pairs.",
        credit="MAFAT Radar Challenge, 2020.",
        source="Access is by application to its organisers (CodaLab competition 25389). Keep the files' names.",
        read=read,
        companions=(".pkl",),
    )
)
