"""The YOLOv7 family."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

PAPER = rb.Citation(
    "YOLOv7: Trainable bag-of-freebies sets new state-of-the-art for real-time object detectors",
    "Wang, Chien-Yao and others",
    2022,
    "https://arxiv.org/abs/2207.02696",
)
HEATMAP_PAPER = rb.Citation("New Approach Based on Pix2Pix-YOLOv7 mmWave Radar for Target Detection and Classification")


@rb.model("yolov7-pm", kind="detection", batch=16, lr=0.002, cite=HEATMAP_PAPER)
def yolov7_pm(spec: rb.Spec) -> "nn.Module":
    """The heatmap paper's model, as we interpret it: YOLOv7-X with anchors fitted to the data."""
    from .variants import X, detector

    return detector(X, spec, refit_anchors=True)


@rb.model("yolov7-x", kind="detection", batch=16, lr=0.002, cite=PAPER)
def yolov7_x(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-X with its stock anchors scaled to the input size."""
    from .variants import X, detector

    return detector(X, spec)


@rb.model("yolov7-tiny", kind="detection", batch=8, lr=0.003, cite=PAPER)
def yolov7_tiny(spec: rb.Spec, fit_anchors: bool = False) -> "nn.Module":
    """YOLOv7-tiny with its stock anchors scaled to the input size, or else fitted as yolov7-pm's are."""
    from .variants import TINY, detector

    return detector(TINY, spec, fit_anchors)


@rb.model("yolov7", kind="detection", batch=16, lr=0.002, cite=PAPER)
def yolov7(spec: rb.Spec) -> "nn.Module":
    """YOLOv7 with its stock anchors scaled to the input size."""
    from .variants import BASE, detector

    return detector(BASE, spec)


@rb.model("yolov7-w6", kind="detection", batch=16, lr=0.002, cite=PAPER)
def yolov7_w6(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-W6: four levels, with auxiliary heads in training."""
    from .variants import W6, detector

    return detector(W6, spec)


@rb.model("yolov7-e6e", kind="detection", batch=16, lr=0.002, cite=PAPER)
def yolov7_e6e(spec: rb.Spec) -> "nn.Module":
    """YOLOv7-E6E: four levels of E-ELAN, with auxiliary heads in training."""
    from .variants import E6E, detector

    return detector(E6E, spec)
