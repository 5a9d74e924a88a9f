"""The anchor-free YOLOX family."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn


@rb.model("yolox-s", kind="detection", batch=8, lr=0.002)
def yolox_s(spec: rb.Spec) -> "nn.Module":
    """YOLOX-S: anchor-free, with separate towers for class and box."""
    from .detector import YoloX

    return YoloX("s", spec)


@rb.model("yolox-x", kind="detection", batch=16, lr=0.002)
def yolox_x(spec: rb.Spec) -> "nn.Module":
    """YOLOX-X: anchor-free, with separate towers for class and box."""
    from .detector import YoloX

    return YoloX("x", spec)
