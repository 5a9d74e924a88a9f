"""The anchor-free YOLOX family."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

PAPER = rb.Citation(
    "YOLOX: Exceeding YOLO Series in 2021", "Ge, Zheng and others", 2021, "https://arxiv.org/abs/2107.08430"
)


@rb.model("yolox-s", kind="detection", batch=8, lr=0.002, cite=PAPER)
def yolox_s(spec: rb.Spec) -> "nn.Module":
    """YOLOX-S: anchor-free, with separate towers for class and box."""
    from .detector import YoloX

    return YoloX("s", spec)


@rb.model("yolox-x", kind="detection", batch=16, lr=0.002, cite=PAPER)
def yolox_x(spec: rb.Spec) -> "nn.Module":
    """YOLOX-X: anchor-free, with separate towers for class and box."""
    from .detector import YoloX

    return YoloX("x", spec)
