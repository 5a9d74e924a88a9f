"""True boxes as padded tensors, so that a batch is handled whole."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ..contract import Boxes
from .device import sent


@dataclass(frozen=True)
class Targets:
    """The boxes of a batch, padded to its most crowded image.

    Attributes:
        xyxy: (batch, boxes, 4) in pixels.
        labels: (batch, boxes) class indices.
        present: (batch, boxes), false for padding and for boxes marked `ignore`.
    """

    xyxy: Tensor
    labels: Tensor
    present: Tensor

    @classmethod
    def of(cls, images: Sequence[Boxes], device: str) -> "Targets":
        most = max(1, *map(len, images))
        if device.startswith("cuda"):  # each shape takes a CUDA graph of its own
            most = 8 * 4 ** max(0, math.ceil(math.log2(most / 8) / 2))
        shape = (len(images), most)
        xyxy = np.tile(np.array([0, 0, 1, 1], np.float32), (*shape, 1))  # padding that divides by no zero
        labels, present = np.zeros(shape, np.int64), np.zeros(shape, bool)
        for row, boxes in enumerate(images):
            count = len(boxes)
            xyxy[row, :count], labels[row, :count], present[row, :count] = (
                boxes.xyxy,
                boxes.labels,
                ~boxes.ignore,
            )
        return cls(*(sent(part, device) for part in (xyxy, labels, present)))
