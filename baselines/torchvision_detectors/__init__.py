"""Detectors from torchvision, fitted to small images."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

FASTER_RCNN = rb.Citation(
    "Faster R-CNN: Towards Real-Time Object Detection with Region Proposal Networks",
    "Ren, Shaoqing and others",
    2015,
    "https://arxiv.org/abs/1506.01497",
)
SSD = rb.Citation("SSD: Single Shot MultiBox Detector", "Liu, Wei and others", 2016, "https://arxiv.org/abs/1512.02325")


@rb.model("faster-rcnn-r101", kind="detection", batch=8, lr=0.001, cite=FASTER_RCNN)
def faster_rcnn_r101(spec: rb.Spec) -> "nn.Module":
    """Faster R-CNN on ResNet-101 with a feature pyramid; anchors and proposal counts follow the input size."""
    from .faster_rcnn import FasterRcnn

    return FasterRcnn(spec)


@rb.model("ssd", kind="detection", batch=8, lr=0.001, cite=SSD)
def ssd(spec: rb.Spec, pretrained: bool) -> "nn.Module":
    """SSD on VGG-16, at the input size and, from scratch, with batch normalisation."""
    from .ssd import Ssd

    return Ssd(spec, batch_norm=not pretrained)
