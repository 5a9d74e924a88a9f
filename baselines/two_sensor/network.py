"""EF-DEM-YOLO and the rungs that lead to it, as settings of one network."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from radarbench import Spec
from radarbench.training.detection import input_channels

from ..yolo import anchors
from ..yolo.blocks import LEAKY, Conv
from ..yolo.detector import AnchorDetector
from ..yolo.head import Predictor
from ..yolo.loss import AnchorLoss
from ..yolo.panet import STRIDES, Panet, leaky
from .backbone import WIDTHS, Depthwise, MobileNet
from .sensors import INFRARED, VISIBLE, check_paired

NECK_WIDTH = 72
"""At stride 8. YOLOv4's own 128 would make m-yolo three times the size that the paper reports."""

GREY_LEVELS = 256


@dataclass(frozen=True)
class Rung:
    efficient: bool = True
    separable: bool = True
    fusion: Literal["plain", "entropy"] | None = None


RUNGS = {
    "m-yolo": Rung(efficient=False, separable=False),
    "em-yolo": Rung(separable=False),
    "dem-yolo": Rung(),
    "f-dem-yolo": Rung(fusion="plain"),
    "ef-dem-yolo": Rung(fusion="entropy"),
}


def separable(c_in: int, c_out: int, stride: int = 1) -> nn.Module:
    """The paper's DBL: a 3x3 filter on each channel, and then a 1x1 across them."""
    return nn.Sequential(Depthwise(c_in, 3, stride, LEAKY), Conv(c_in, c_out, act=LEAKY))


def entropy(images: Tensor) -> Tensor:
    """(batch,) in bits, of each image's grey levels. Black is left out, since padding is black."""
    levels = (images.float().mean(1).flatten(1).clamp(0, 1) * (GREY_LEVELS - 1)).round().long()
    counts = torch.zeros(len(levels), GREY_LEVELS, device=levels.device).scatter_add(1, levels, (levels > 0).float())
    shares = counts / counts.sum(1, keepdim=True).clamp(min=1)
    return -(shares * shares.clamp(min=1e-12).log2()).sum(1)


def infrared_weight(pairs: Tensor) -> Tensor:
    """(batch,) the infrared image's share of the two images' entropy."""
    visible, infrared = entropy(pairs[:, VISIBLE]), entropy(pairs[:, INFRARED])
    return (infrared + 1e-6) / (visible + infrared + 2e-6)


class TwoSensorYolo(nn.Module):
    def __init__(self, rung: Rung, channels: int, classes: int):
        super().__init__()
        self.fusion, spatial = rung.fusion, separable if rung.separable else leaky
        self.visible = MobileNet(min(channels, VISIBLE.stop), rung.efficient)
        self.infrared = MobileNet(1, rung.efficient) if rung.fusion else nn.Identity()
        self.merges = nn.ModuleList(Conv(2 * width, width, act=LEAKY) for width in WIDTHS if rung.fusion == "plain")
        self.neck, widths = Panet(WIDTHS, NECK_WIDTH, spatial), [NECK_WIDTH << level for level in range(3)]
        self.heads = nn.ModuleList(spatial(width, 2 * width) for width in widths)
        self.predictor = Predictor([2 * width for width in widths], STRIDES, classes)

    def features(self, images: Tensor) -> list[Tensor]:
        seen: list[Tensor] = self.visible(images[:, VISIBLE].contiguous(memory_format=torch.channels_last))
        if not self.fusion:
            return seen
        pairs = zip(seen, self.infrared(images[:, INFRARED].contiguous(memory_format=torch.channels_last)), strict=True)
        if self.fusion == "plain":
            return [merge(torch.cat(pair, 1)) for merge, pair in zip(self.merges, pairs, strict=True)]
        weight = infrared_weight(images)[:, None, None, None].to(seen[0].dtype)
        return [(1 - weight) * visible + weight * infrared for visible, infrared in pairs]

    def forward(self, images: Tensor) -> list[Tensor]:
        levels: list[Tensor] = self.predictor(
            [h(x) for h, x in zip(self.heads, self.neck(self.features(images)), strict=True)]
        )
        return levels


class TwoSensorDetector(AnchorDetector):
    in_published_order = False


def detector(name: str, spec: Spec) -> AnchorDetector:
    if RUNGS[name].fusion:
        check_paired(spec, name)
    network = TwoSensorYolo(RUNGS[name], input_channels(spec.shape[0]), len(spec.classes))
    return TwoSensorDetector(network, STRIDES, anchors.V4.scaled(spec), AnchorLoss(), refit=True)
