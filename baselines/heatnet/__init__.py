"""Our own small detector, made for radar images of low resolution."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("heatnet", kind="detection", batch=8, lr=0.0015)
def heatnet(spec: rb.Spec, width: int = 16) -> "nn.Module":
    """A small position-aware network with one fine output map, and no anchors."""
    from .detector import HeatNet

    if not 1 <= width <= 256:
        raise rb.InputError(f"heatnet[width={width}]: give 1 to 256.")
    return HeatNet(spec, width)
