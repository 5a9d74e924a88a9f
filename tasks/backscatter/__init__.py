"""Objects from their frequency response, after "One-Dimensional Convolutional Neural Network for Object
Recognition Through Electromagnetic Backscattering in the Frequency Domain"."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import radarbench as rb

if TYPE_CHECKING:
    from radarbench.data.members import Member
    from radarbench.data.meta import Meta

Question = Literal["recognition", "detection"]
Values = Literal["db", "magnitude", "complex"]

rb.task(
    rb.Task(
        name="backscatter",
        kind="classification",
        summary="Which object, or whether there is one, from a frequency sweep of its echo.",
        spec=rb.Spec((25,), ("mug", "screws"), (rb.Axis("frequency"),), units="dB", positive="mug"),
        budgets={
            "smoke": rb.Budget(samples=256),
            "quick": rb.Budget(samples=4000),
            "standard": rb.Budget(samples=20_000),
            "full": rb.Budget(epochs=100),
        },
        reported=(
            rb.Report(
                source=(
                    "One-Dimensional Convolutional Neural Network for Object Recognition Through Electromagnetic "
                    "Backscattering in the Frequency Domain"
                ),
                data="its own 135 measured sweeps",
                rows={
                    "cnn1d, recognition": {
                        "accuracy": 0.84,
                        "precision": 0.82,
                        "recall": 0.86,
                        "f1": 0.84,
                        "roc_auc": 0.85,
                    },
                    "cnn1d, detection": {"accuracy": 1.0, "precision": 1.0, "recall": 1.0, "f1": 1.0, "roc_auc": 1.0},
                    "cnn1d, 80 MHz step": {"accuracy": 0.80},
                },
                notes=(
                    "Its settings were chosen on the test set, so its figures are optimistic. It does not say that "
                    "repeated sweeps of one object stayed on one side of its 80/20 split. The last figure is "
                    "approximate, and it reports a similar one for a 250 MHz band.",
                ),
            ),
        ),
    )
)


@rb.simulator(task="backscatter", version=1)
def simulated(
    question: Question = "recognition",
    step_mhz: float | None = None,
    bandwidth_mhz: float | None = None,
    values: Values = "db",
    normalise: bool = True,
    objects: int = 18,
    seed: int = 0,
) -> "rb.Dataset":
    """Ceramic mugs, boxes of screws and an empty table, swept around 38 GHz from 40 cm."""
    from .simulator import simulate
    from .sweeps import Treatment

    return Treatment(question, step_mhz, bandwidth_mhz, values, normalise).apply(simulate(objects, seed), None)


def read(
    path: "Path | Member",
    like: rb.Spec | None = None,
    meta: "Meta | None" = None,
    question: Question = "recognition",
    step_mhz: float | None = None,
    bandwidth_mhz: float | None = None,
    values: Values = "db",
    normalise: bool = True,
    parameter: str = "S11",
    x: str = "",
    label: str = "",
    group: str = "",
) -> "rb.Dataset":
    from radarbench.data.found import Wanted

    from .reader import read_sweeps
    from .sweeps import Treatment

    found = read_sweeps(path, Wanted(x, label, group, like, meta), parameter)
    return Treatment(question, step_mhz, bandwidth_mhz, values, normalise).apply(found, like)


def read_burgos(path: Path) -> "rb.Dataset":
    from .burgos import read_table

    return read_table(path)


rb.card(rb.Card("files", "backscatter", "Your own sweeps: a table, or Touchstone files in class folders.", read=read))
rb.card(
    rb.Card(
        name="burgos",
        task="backscatter",
        summary="60 GHz returns of 30 objects of cardboard, plastic or glass, ten views each.",
        credit="Encabo Contreras, Universidad de Burgos, 2023 (GPL-3.0).",
        source="Get scripts/conjunto_datos.npy from https://github.com/mecyc/TFG_RADAR_60GHZ.",
        read=read_burgos,
        download=(
            "https://raw.githubusercontent.com/mecyc/TFG_RADAR_60GHZ/a577646568ec2f49f4fd0ed3479dc9d1363e99a5"
            "/scripts/conjunto_datos.npy",
            "204f4113c0925685f3ef3599fe5b54b3e0c687516b097d645aa2f9f8c8c1ba3d",
        ),
        cite=(rb.Citation("TFG_RADAR_60GHZ", "Encabo Contreras,", 2023, "https://github.com/mecyc/TFG_RADAR_60GHZ"),),
    )
)


@rb.analysis("correlation", task="backscatter")
def correlation(study: "rb.Study") -> list[dict[str, Any]]:
    """The mean Pearson correlation of sweeps, within and between classes."""
    from .analyses import mean_correlations

    return mean_correlations(study)


@rb.analysis("step", task="backscatter")
def step(study: "rb.Study") -> list[dict[str, Any]]:
    """Accuracy against the frequency step."""
    from .analyses import accuracy_by_step

    return accuracy_by_step(study)


@rb.analysis("bandwidth", task="backscatter")
def bandwidth(study: "rb.Study") -> list[dict[str, Any]]:
    """Accuracy against the bandwidth."""
    from .analyses import accuracy_by_bandwidth

    return accuracy_by_bandwidth(study)
