"""The YOLOv7 network: an ELAN backbone, a two-way feature pyramid and three predictors.

From "YOLOv7: Trainable bag-of-freebies sets new state-of-the-art for real-time object detectors".
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn

from radarbench import Spec

from ..yolo.blocks import LEAKY, Activation, Conv, Elan, PoolStrideDown, SppCsp, TinySpp
from ..yolo.detector import AnchorDetector, input_channels
from ..yolo.head import Predictor
from ..yolo.loss import Gains

STRIDES = (8, 16, 32)
Block = Callable[[int, int], nn.Module]


@dataclass(frozen=True)
class Variant:
    """The widths and depths of one member of the family. A `Block` takes its input and output widths."""

    stem: tuple[tuple[int, int], ...]  # (width, stride) of each 3x3 convolution
    stages: tuple[tuple[int, int], ...]  # (hidden, output) widths at strides 4 to 32
    neck: tuple[tuple[int, int], ...]  # (hidden, output) widths at strides 8 to 32
    depth: int  # convolutions in an ELAN's chain
    tap: int  # every tap-th of them is concatenated
    act: Activation
    stage_down: Block
    neck_down: Block
    spp: Block
    anchors: tuple[tuple[int, int], ...]  # as published, for 640 pixels
    gains: Gains


TINY = Variant(
    stem=((32, 2), (64, 2)),
    stages=((32, 64), (64, 128), (128, 256), (256, 512)),
    neck=((32, 64), (64, 128), (128, 256)),
    depth=2,
    tap=1,
    act=LEAKY,
    stage_down=lambda c_in, c_out: nn.MaxPool2d(2),
    neck_down=partial(Conv, kernel=3, stride=2, act=LEAKY),
    spp=partial(TinySpp, act=LEAKY),
    anchors=((10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119), (116, 90), (156, 198), (373, 326)),
    gains=Gains(box=0.05, classes=0.5, objectness=1.0),
)
X = Variant(
    stem=((40, 1), (80, 2), (80, 1), (160, 2)),
    stages=((64, 320), (128, 640), (256, 1280), (256, 1280)),
    neck=((128, 160), (256, 320), (512, 640)),
    depth=6,
    tap=2,
    act=nn.SiLU,
    stage_down=PoolStrideDown,
    neck_down=PoolStrideDown,
    spp=SppCsp,
    anchors=((12, 16), (19, 36), (40, 28), (36, 75), (76, 55), (72, 146), (142, 110), (192, 243), (459, 401)),
    gains=Gains(box=0.05, classes=0.3, objectness=0.7),
)


class TopDown(nn.Module):
    """Joins a backbone stage with the upsampled level above it."""

    def __init__(self, c_above: int, c_stage: int, width: int, elan: nn.Module, act: Activation):
        super().__init__()
        self.up = nn.Sequential(Conv(c_above, width, act=act), nn.Upsample(scale_factor=2))
        self.lateral = Conv(c_stage, width, act=act)
        self.elan = elan

    def forward(self, above: Tensor, stage: Tensor) -> Tensor:
        joined: Tensor = self.elan(torch.cat([self.lateral(stage), self.up(above)], 1))
        return joined


class BottomUp(nn.Module):
    """Joins a level of the top-down path with the downsampled level below it."""

    def __init__(self, down: nn.Module, elan: nn.Module):
        super().__init__()
        self.down, self.elan = down, elan

    def forward(self, below: Tensor, level: Tensor) -> Tensor:
        joined: Tensor = self.elan(torch.cat([self.down(below), level], 1))
        return joined


class YoloV7(nn.Module):
    """Maps (batch, channels, H, W) images, sides a multiple of 32, to a `Predictor`'s logits."""

    def __init__(self, variant: Variant, channels: int, classes: int):
        super().__init__()
        act = variant.act
        elan = partial(Elan, depth=variant.depth, tap=variant.tap, act=act)

        self.stem = nn.Sequential()
        for width, stride in variant.stem:
            self.stem.append(Conv(channels, width, 3, stride, act))
            channels = width
        self.stages = nn.ModuleList()
        for hidden, width in variant.stages:
            down = variant.stage_down(channels, channels) if self.stages else nn.Identity()
            self.stages.append(nn.Sequential(down, elan(channels, hidden, width)))
            channels = width

        c8, c16, c32 = (width for _, width in variant.stages[1:])
        (h8, w8), (h16, w16), (h32, w32) = variant.neck
        self.spp = variant.spp(c32, w32)
        self.top_down16 = TopDown(w32, c16, w16, elan(2 * w16, h16, w16), act)
        self.top_down8 = TopDown(w16, c8, w8, elan(2 * w8, h8, w8), act)
        self.bottom_up16 = BottomUp(variant.neck_down(w8, w16), elan(2 * w16, h16, w16))
        self.bottom_up32 = BottomUp(variant.neck_down(w16, w32), elan(2 * w32, h32, w32))
        self.heads = nn.ModuleList(Conv(width, 2 * width, 3, act=act) for width in (w8, w16, w32))
        self.predictor = Predictor((2 * w8, 2 * w16, 2 * w32), STRIDES, classes)

    def forward(self, images: Tensor) -> list[Tensor]:
        stage8 = self.stages[1](self.stages[0](self.stem(images)))
        stage16 = self.stages[2](stage8)
        top32 = self.spp(self.stages[3](stage16))
        top16 = self.top_down16(top32, stage16)
        out8 = self.top_down8(top16, stage8)
        out16 = self.bottom_up16(out8, top16)
        out32 = self.bottom_up32(out16, top32)
        features = [head(x) for head, x in zip(self.heads, (out8, out16, out32), strict=True)]
        levels: list[Tensor] = self.predictor(features)
        return levels


def detector(variant: Variant, spec: Spec, refit_anchors: bool = False) -> AnchorDetector:
    """A variant, sized for `spec`. Its published anchors are scaled from 640 pixels to the input size."""
    scale = max(spec.shape[1:]) / 640
    anchors = [(width * scale, height * scale) for width, height in variant.anchors]
    network = YoloV7(variant, input_channels(spec.shape[0]), len(spec.classes))
    return AnchorDetector(network, STRIDES, anchors, variant.gains, refit_anchors)
