"""The YOLOv7 family."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("yolov7-pm", kind="detection", batch=16, lr=0.001)
def yolov7_pm(spec: rb.Spec) -> "nn.Module":
    """The heatmap paper's model, as we interpret it: YOLOv7-X with anchors fitted to the data."""
    from .network import X, detector

    return detector(X, spec, refit_anchors=True)


@rb.model("yolov7-x", kind="detection", batch=16, lr=0.001)
def yolov7_x(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-X with its stock anchors scaled to the input size."""
    from .network import X, detector

    return detector(X, spec)


@rb.model("yolov7-tiny", kind="detection", batch=8, lr=0.002)
def yolov7_tiny(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-tiny with its stock anchors scaled to the input size."""
    from .network import TINY, detector

    return detector(TINY, spec)
