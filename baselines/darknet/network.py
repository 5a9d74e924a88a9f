"""The networks of "YOLOv3: An Incremental Improvement" and "YOLOv4: Optimal Speed and Accuracy of Object Detection"."""

from functools import partial

import torch
from torch import Tensor, nn

from radarbench import Spec
from radarbench.training.detection import input_channels

from ..yolo import anchors
from ..yolo.blocks import LEAKY, Bottleneck, Conv
from ..yolo.detector import AnchorDetector
from ..yolo.head import Predictor
from ..yolo.loss import AnchorLoss
from ..yolo.panet import STRIDES, Panet, alternating, upward

STAGES = ((64, 1), (128, 2), (256, 8), (512, 8), (1024, 4))
"""The width of each, and its number of residual units."""

Leaky, Mish = partial(Conv, act=LEAKY), partial(Conv, act=nn.Mish)


class Darknet(nn.Module):
    """What the two share: five stages, and a 3x3 convolution and a predictor on each level of a neck."""

    stock: anchors.Stock

    def __init__(self, stem: nn.Module, stages: list[nn.Module], classes: int):
        super().__init__()
        self.stem, self.stages = stem, nn.ModuleList(stages)
        self.heads = nn.ModuleList(Leaky(width, 2 * width, 3) for width in (128, 256, 512))
        self.predictor = Predictor((256, 512, 1024), STRIDES, classes)

    def neck(self, stage8: Tensor, stage16: Tensor, stage32: Tensor) -> list[Tensor]:
        raise NotImplementedError

    def forward(self, images: Tensor) -> list[Tensor]:
        stages = [self.stem(images)]
        for stage in self.stages:
            stages.append(stage(stages[-1]))
        levels: list[Tensor] = self.predictor([h(x) for h, x in zip(self.heads, self.neck(*stages[-3:]), strict=True)])
        return levels


class YoloV3(Darknet):
    stock = anchors.Stock(416, anchors.V3.sizes)

    def __init__(self, channels: int, classes: int):
        stages: list[nn.Module] = [
            nn.Sequential(Leaky(w // 2, w, 3, 2), *(Bottleneck(w, w // 2, act=LEAKY) for _ in range(units)))
            for w, units in STAGES
        ]
        super().__init__(Leaky(channels, 32, 3), stages, classes)
        self.out32 = alternating(1024, 512, 5)
        self.up32, self.out16 = upward(256), alternating(768, 256, 5)
        self.up16, self.out8 = upward(128), alternating(384, 128, 5)

    def neck(self, stage8: Tensor, stage16: Tensor, stage32: Tensor) -> list[Tensor]:
        out32 = self.out32(stage32)
        out16 = self.out16(torch.cat([self.up32(out32), stage16], 1))
        return [self.out8(torch.cat([self.up16(out16), stage8], 1)), out16, out32]


class CspStage(nn.Module):
    """A strided convolution, then residual units on half of the channels. The first stage keeps them all."""

    def __init__(self, width: int, units: int):
        super().__init__()
        branch = width if units == 1 else width // 2
        self.down, self.bypass = Mish(width // 2, width, 3, 2), Mish(width, branch)
        residuals = (Bottleneck(branch, width // 2, act=nn.Mish) for _ in range(units))
        self.main = nn.Sequential(Mish(width, branch), *residuals, Mish(branch, branch))
        self.merge = Mish(2 * branch, width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x)
        merged: Tensor = self.merge(torch.cat([self.main(x), self.bypass(x)], 1))
        return merged


class YoloV4(Darknet):
    stock = anchors.Stock(608, anchors.V4.sizes)

    def __init__(self, channels: int, classes: int):
        super().__init__(Mish(channels, 32, 3), [CspStage(*stage) for stage in STAGES], classes)
        self.panet = Panet((256, 512, 1024), 128)

    def neck(self, stage8: Tensor, stage16: Tensor, stage32: Tensor) -> list[Tensor]:
        levels: list[Tensor] = self.panet([stage8, stage16, stage32])
        return levels


class DarknetDetector(AnchorDetector):
    in_published_order = False  # Darknet has no state dicts


def detector(sort: type[YoloV3 | YoloV4], spec: Spec) -> AnchorDetector:
    network = sort(input_channels(spec.shape[0]), len(spec.classes))
    return DarknetDetector(network, STRIDES, sort.stock.scaled(spec), AnchorLoss())
