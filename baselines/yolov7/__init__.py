"""The YOLOv7 family."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("yolov7-pm", kind="detection", batch=16, lr=0.002)
def yolov7_pm(spec: rb.Spec) -> "nn.Module":
    """The heatmap paper's model, as we interpret it: YOLOv7-X with anchors fitted to the data."""
    from .variants import X, detector

    return detector(X, spec, refit_anchors=True)


@rb.model("yolov7-x", kind="detection", batch=16, lr=0.002)
def yolov7_x(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-X with its stock anchors scaled to the input size."""
    from .variants import X, detector

    return detector(X, spec)


@rb.model("yolov7-tiny", kind="detection", batch=8, lr=0.003)
def yolov7_tiny(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-tiny with its stock anchors scaled to the input size."""
    from .variants import TINY, detector

    return detector(TINY, spec)


@rb.model("yolov7", kind="detection", batch=16, lr=0.002)
def yolov7(spec: rb.Spec) -> "nn.Module":
    """YOLOv7 with its stock anchors scaled to the input size."""
    from .variants import BASE, detector

    return detector(BASE, spec)


@rb.model("yolov7-w6", kind="detection", batch=16, lr=0.002)
def yolov7_w6(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-W6: four levels, with auxiliary heads in training."""
    from .variants import W6, detector

    return detector(W6, spec)


@rb.model("yolov7-e6e", kind="detection", batch=16, lr=0.002)
def yolov7_e6e(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-E6E: four levels of E-ELAN, with auxiliary heads in training."""
    from .variants import E6E, detector

    return detector(E6E, spec)
