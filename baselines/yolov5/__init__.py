"""The anchor-based YOLOv5 family, version 6.0 and later."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

SOFTWARE = rb.Citation("YOLOv5", "Jocher, Glenn and others", 2020, "https://github.com/ultralytics/yolov5")


def _register(size: str, batch: int, lr: float) -> None:
    def yolov5(spec: rb.Spec) -> "nn.Module":
        from .network import detector

        return detector(size, spec)

    yolov5.__doc__ = f"Anchor-based YOLOv5{size}, with its stock anchors scaled to the input size."
    rb.model(f"yolov5-{size}", kind="detection", batch=batch, lr=lr, cite=SOFTWARE)(yolov5)


_register("n", 8, 0.004)
_register("s", 8, 0.002)
_register("m", 16, 0.002)
_register("l", 16, 0.002)
_register("x", 16, 0.002)
