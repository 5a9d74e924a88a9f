"""The YOLOv7 network: an ELAN backbone, a two-way feature pyramid and a predictor on each level.

From "YOLOv7: Trainable bag-of-freebies sets new state-of-the-art for real-time object detectors".
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import torch
from torch import Tensor, nn

from ..yolo.anchors import Stock
from ..yolo.blocks import Activation, Conv, Elan, SpaceToDepth, SppCsp
from ..yolo.head import Predictor
from ..yolo.loss import AnchorLoss

Block = Callable[[int, int], nn.Module]
"""Built from its input and output widths."""

Chain = Callable[..., Elan]
"""An `Elan` with its depth set: built from its input, hidden and output widths."""


@dataclass(frozen=True, kw_only=True)
class Variant:
    """The widths and blocks of one member of the family. With five stages it has four levels, else three."""

    stem: tuple[tuple[int, int], ...]  # (width, stride) of each 3x3 convolution
    stages: tuple[tuple[int, int], ...]  # (hidden, output) widths from stride 4 up
    neck: tuple[tuple[int, int], ...]  # (hidden, output) widths from stride 8 up
    stage_elan: Chain
    neck_elan: Chain
    stage_down: Block
    neck_down: Block
    anchors: Stock
    loss: AnchorLoss
    spp: Block = SppCsp
    head: Block = field(default=partial(Conv, kernel=3))
    act: Activation = nn.SiLU
    branches: int = 1  # E-ELAN adds up two
    auxiliary: tuple[int, ...] = ()  # the widths of the heads that only training has

    @property
    def strides(self) -> tuple[int, ...]:
        return (8, 16, 32, 64)[: len(self.neck)]


class Branches(nn.Module):
    """ELANs on the same input, added up."""

    def __init__(self, count: int, elan: Chain, c_in: int, hidden: int, c_out: int):
        super().__init__()
        self.elans = nn.ModuleList(elan(c_in, hidden, c_out) for _ in range(count))

    def sum_and_last(self, x: Tensor) -> tuple[Tensor, Tensor]:
        first, *others = (elan(x) for elan in self.elans)
        return sum(others, first), others[-1] if others else first

    def forward(self, x: Tensor) -> Tensor:
        return self.sum_and_last(x)[0]


class TopDown(nn.Module):
    """Joins a backbone stage with the upsampled level above it. Also gives what an auxiliary head reads."""

    def __init__(self, c_above: int, c_stage: int, width: int, elan: Branches, act: Activation):
        super().__init__()
        self.up = nn.Sequential(Conv(c_above, width, act=act), nn.Upsample(scale_factor=2))
        self.lateral = Conv(c_stage, width, act=act)
        self.elan = elan

    def forward(self, above: Tensor, stage: Tensor) -> tuple[Tensor, Tensor]:
        return self.elan.sum_and_last(torch.cat([self.lateral(stage), self.up(above)], 1))


class BottomUp(nn.Module):
    """Joins a level of the top-down path with the downsampled level below it."""

    def __init__(self, down: nn.Module, elan: Branches):
        super().__init__()
        self.down, self.elan = down, elan

    def forward(self, below: Tensor, level: Tensor) -> Tensor:
        joined: Tensor = self.elan(torch.cat([self.down(below), level], 1))
        return joined


class YoloV7(nn.Module):
    """Maps (batch, channels, H, W) images, sides a multiple of the largest stride, to a `Predictor`'s logits."""

    def __init__(self, variant: Variant, channels: int, classes: int):
        super().__init__()
        act, four_levels = variant.act, len(variant.neck) == 4
        self.stem = nn.Sequential(*[SpaceToDepth()] * four_levels)
        channels *= 4 if four_levels else 1
        for width, stride in variant.stem:
            self.stem.append(Conv(channels, width, 3, stride, act))
            channels = width
        self.stages = nn.ModuleList()
        for hidden, width in variant.stages:
            entering = width if four_levels else channels
            down = variant.stage_down(channels, entering) if self.stages or four_levels else nn.Identity()
            self.stages.append(
                nn.Sequential(down, Branches(variant.branches, variant.stage_elan, entering, hidden, width))
            )
            channels = width

        def elan(level: int) -> Branches:
            return Branches(variant.branches, variant.neck_elan, 2 * widths[level], *variant.neck[level])

        widths, upper = [width for _, width in variant.neck], range(1, len(variant.neck))
        self.spp = variant.spp(channels, widths[-1])
        self.top_down = nn.ModuleList(
            TopDown(widths[n], variant.stages[n][1], widths[n - 1], elan(n - 1), act) for n in reversed(upper)
        )
        self.bottom_up = nn.ModuleList(BottomUp(variant.neck_down(widths[n - 1], widths[n]), elan(n)) for n in upper)
        self.heads = nn.ModuleList(variant.head(width, 2 * width) for width in widths)
        self.auxiliary = nn.ModuleList(Conv(*pair, 3) for pair in zip(widths, variant.auxiliary, strict=False))
        features = [*(2 * width for width in widths), *variant.auxiliary]
        self.predictor = Predictor(features, variant.strides, classes, implicit=True)

    def forward(self, images: Tensor) -> list[Tensor]:
        stages = [self.stem(images)]
        for stage in self.stages:
            stages.append(stage(stages[-1]))
        tops = [self.spp(stages.pop())]
        taps = tops.copy()
        for join in self.top_down:
            top, tap = join(tops[0], stages.pop())
            tops, taps = [top, *tops], [tap, *taps]
        outputs = tops[:1]
        for join, top in zip(self.bottom_up, tops[1:], strict=True):
            outputs.append(join(outputs[-1], top))
        features = [head(x) for head, x in zip(self.heads, outputs, strict=True)]
        if self.training:
            features += [head(x) for head, x in zip(self.auxiliary, taps, strict=False)]
        levels: list[Tensor] = self.predictor(features)
        return levels

    def fused(self) -> "YoloV7":
        self.auxiliary = nn.ModuleList()
        return self
