"""A residual pyramid down to stride 32, gathered back into one map at stride 4."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from ..yolo.blocks import Conv

STRIDE, COARSEST = 4, 32
WIDTHS, DEPTHS = (2, 4, 6, 8), (1, 2, 2, 2)
"""Of the stages at strides 4 to 32; the widths in multiples of the stem's."""

FIRST_SCORE = 0.01
RAMP = 0.25
"""The position channels run from minus this to this, which is about the spread of an image's values."""


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        for layer in self:
            x = x + layer(x)
        return x


class Pyramid(nn.Module):
    """Maps images to (batch, rows, columns, 4 + classes): log(1 + cells) to a box's sides, and class logits."""

    def __init__(self, channels: int, classes: int, width: int):
        super().__init__()
        widths = [width * multiple for multiple in WIDTHS]
        self.stem = Conv(channels + 2, width, 3, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(Conv(c_in, c_out, 3, 2), Residual(*(Conv(c_out, c_out, 3) for _ in range(depth))))
            for c_in, c_out, depth in zip([width, *widths], widths, DEPTHS, strict=False)
        )
        self.narrow = nn.ModuleList(Conv(above, own) for own, above in pairwise(widths))
        self.blend = nn.ModuleList(Conv(own, own, 3) for own in widths[:-1])
        self.towers = nn.ModuleList(Conv(widths[0], widths[0], 3) for _ in range(2))
        self.predictor = nn.ModuleList(nn.Conv2d(widths[0], outputs, 1) for outputs in (4, classes))
        for conv, start in zip(self.predictor, (1.0, math.log(FIRST_SCORE)), strict=True):
            nn.init.constant_(conv.get_parameter("bias"), start)
            nn.init.normal_(conv.get_parameter("weight"), std=0.01)

    def forward(self, images: Tensor) -> list[Tensor]:
        # Blur and level depend on range and angle, so the network is told where each pixel is.
        ramps = (torch.linspace(-RAMP, RAMP, side, device=images.device) for side in images.shape[2:])
        place = torch.stack(torch.meshgrid(*ramps, indexing="ij")).expand(images.shape[0], -1, -1, -1)
        stages = [self.stem(torch.cat([images, place], 1).contiguous(memory_format=torch.channels_last))]
        for stage in self.stages:
            stages.append(stage(stages[-1]))
        x = stages.pop()
        for narrow, blend in zip(reversed(self.narrow), reversed(self.blend), strict=True):
            x = blend(stages.pop() + nn.functional.interpolate(narrow(x), scale_factor=2))
        towers = [tower(x) for tower in self.towers]
        with torch.autocast(images.device.type, enabled=False):
            maps = [conv(own.float()) for conv, own in zip(self.predictor, towers, strict=True)]
        return [torch.cat(maps, 1).permute(0, 2, 3, 1)]
