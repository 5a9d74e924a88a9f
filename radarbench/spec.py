"""What a sample is: its shape, axes and classes, and the changes to it that stay physical."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["detection", "classification"]
MOST_CLASSES = 2000


@dataclass(frozen=True)
class Axis:
    """One axis of a sample.

    Attributes:
        span: From the start of its first cell to the end of its last, in `unit`.
        points: Where each value was measured, in `unit`. A model refuses samples on another grid.
    """

    name: str
    unit: str = ""
    span: tuple[float, float] | None = None
    points: tuple[float, ...] = ()


IMAGE_AXES = (Axis("channel"), Axis("y"), Axis("x"))
COMPLEX = Axis("re, im")
"""The last axis of complex samples."""

PULSES = Axis("pulse")
"""The axis of complex samples along which an FFT gives the Doppler spectrum."""


@dataclass(frozen=True)
class Spec:
    """Describes the samples that a model is given.

    Attributes:
        shape: Of one sample; (channels, height, width) for detection.
        classes: Names, in the order of the class indices.
        axes: One for each entry of `shape`.
        dtype: Of the stored values.
        units: Of the values, where known.
        value_range: For uint8 samples, what 0 and 255 stand for, in `units`.
        flips: Names of the axes along which a mirrored sample is one that the sensor could record.
        zoom: Training may enlarge or shrink an image by up to a factor of 1 + `zoom`.
        shift: Training may move an image by up to this share of its side.
        positive: Of two classes, the one that precision, recall, F1 and detection probability are about.
        balance: Tags over whose values training is balanced, within each class.
        aux: The names of the `aux` arrays that come with the samples.
        columns: The headings of the values, where the samples were a table's rows.
    """

    shape: tuple[int, ...]
    classes: tuple[str, ...]
    axes: tuple[Axis, ...] = ()
    dtype: Literal["uint8", "float32"] = "float32"
    units: str = ""
    value_range: tuple[float, float] | None = None
    flips: tuple[str, ...] = ()
    zoom: float = 0.0
    shift: float = 0.0
    positive: str = ""
    balance: tuple[str, ...] = ()
    aux: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    @property
    def is_complex(self) -> bool:
        return self.axes[-1:] == (COMPLEX,)

    @property
    def shape_as_read(self) -> tuple[int, ...]:
        """Of one sample as a file holds it, where a complex number is one value."""
        return self.shape[:-1] if self.is_complex else self.shape

    @property
    def positive_index(self) -> int | None:
        return self.classes.index(self.positive) if len(self.classes) == 2 and self.positive in self.classes else None
