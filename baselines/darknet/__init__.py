"""YOLOv3 and YOLOv4."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

V3 = rb.Citation(
    "YOLOv3: An Incremental Improvement", "Redmon, Joseph and Farhadi, Ali", 2018, "https://arxiv.org/abs/1804.02767"
)
V4 = rb.Citation(
    "YOLOv4: Optimal Speed and Accuracy of Object Detection",
    "Bochkovskiy, Alexey and others",
    2020,
    "https://arxiv.org/abs/2004.10934",
)


@rb.model("yolov3", kind="detection", batch=16, lr=0.002, cite=V3)
def yolov3(spec: rb.Spec) -> "nn.Module":
    """The YOLOv3 network, with YOLOv5's decoding and loss."""
    from .network import YoloV3, detector

    return detector(YoloV3, spec)


@rb.model("yolov4", kind="detection", batch=16, lr=0.002, cite=V4)
def yolov4(spec: rb.Spec) -> "nn.Module":
    """The YOLOv4 network, with YOLOv5's decoding and loss."""
    from .network import YoloV4, detector

    return detector(YoloV4, spec)
