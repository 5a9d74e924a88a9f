"""What a sample is: its shape, axes and classes, and the changes to it that stay physical."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["detection", "classification"]


@dataclass(frozen=True)
class Axis:
    """One axis of a sample. `span` runs from the start of its first cell to the end of its last, in `unit`."""

    name: str
    unit: str = ""
    span: tuple[float, float] | None = None


IMAGE_AXES = (Axis("channel"), Axis("y"), Axis("x"))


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
