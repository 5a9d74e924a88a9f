"""A general-purpose image network, for any classification dataset."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

PAPER = rb.Citation(
    "Deep Residual Learning for Image Recognition", "He, Kaiming and others", 2016, "https://arxiv.org/abs/1512.03385"
)


@rb.model("resnet18", kind="classification", batch=64, lr=0.001, cite=PAPER)
def resnet18(spec: rb.Spec) -> "nn.Module":
    """torchvision's ResNet-18, with 1-D kernels for 1-D samples."""
    from .network import classifier

    return classifier(spec)
