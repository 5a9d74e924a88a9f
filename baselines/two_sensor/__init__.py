"""The pedestrian paper's ladder of networks, and steps that give any other detector one sensor."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

    from .sensors import OneSensor

PAPER = rb.Citation(
    "Lightweight multi-modal pedestrian detection algorithm based on YOLO",
    "Yuan, Chao and others",
    2024,
    "https://doi.org/10.11996/JG.j.2095-302X.2024010035",
)
LADDER = {
    "m-yolo": "YOLOv4 on MobileNetV3, on the visible image.",
    "em-yolo": "m-yolo with ECA and SE-ECA attention (ES-MobileNet).",
    "dem-yolo": "em-yolo with a depthwise-separable neck.",
    "f-dem-yolo": "dem-yolo with a stream for each sensor, plainly fused.",
    "ef-dem-yolo": "dem-yolo with a stream for each sensor, weighted by each image's entropy.",
}


def _register(name: str) -> None:
    def rung(spec: rb.Spec) -> "nn.Module":
        from .network import detector

        return detector(name, spec)

    rung.__doc__ = LADDER[name]
    rb.model(name, kind="detection", batch=8, lr=0.002, cite=PAPER)(rung)


for _name in LADDER:
    _register(_name)


@rb.step("visible", kind="detection")
def visible(spec: rb.Spec) -> "OneSensor":
    """Keeps the visible image of each pair."""
    from .sensors import VISIBLE, OneSensor

    return OneSensor(spec, VISIBLE)


@rb.step("infrared", kind="detection")
def infrared(spec: rb.Spec) -> "OneSensor":
    """Keeps the infrared image of each pair."""
    from .sensors import INFRARED, OneSensor

    return OneSensor(spec, INFRARED)
