"""YOLOv3 and YOLOv4."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("yolov3", kind="detection", batch=16, lr=0.002)
def yolov3(spec: rb.Spec) -> "nn.Module":
    """The YOLOv3 network, with YOLOv5's decoding and loss."""
    from .network import YoloV3, detector

    return detector(YoloV3, spec)


@rb.model("yolov4", kind="detection", batch=16, lr=0.002)
def yolov4(spec: rb.Spec) -> "nn.Module":
    """The YOLOv4 network, with YOLOv5's decoding and loss."""
    from .network import YoloV4, detector

    return detector(YoloV4, spec)
