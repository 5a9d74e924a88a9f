"""A small network for small maps."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("cnn2d", kind="classification", batch=32, lr=0.003)
def cnn2d(spec: rb.Spec, width: int = 16) -> "nn.Module":
    """Five 3x3 convolutions and a dense layer, for maps such as range-Doppler."""
    from .network import classifier

    return classifier(spec, width)
