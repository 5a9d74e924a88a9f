"""YOLOv4's neck: a pool pyramid and a two-way feature pyramid of plain convolutions."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from .blocks import LEAKY, Conv, pool_pyramid

STRIDES = (8, 16, 32)
Spatial = Callable[..., nn.Module]
"""Makes what stands for a 3x3 convolution, from its input and output widths and perhaps a stride."""


def leaky(c_in: int, c_out: int, stride: int = 1) -> nn.Module:
    return Conv(c_in, c_out, 3, stride, LEAKY)


def alternating(c_in: int, width: int, count: int, spatial: Spatial = leaky) -> nn.Sequential:
    """1x1 convolutions to `width`, with 3x3 ones to twice that between them."""
    rest = (Conv(2 * width, width, act=LEAKY) if n % 2 else spatial(width, 2 * width) for n in range(count - 1))
    return nn.Sequential(Conv(c_in, width, act=LEAKY), *rest)


def upward(width: int) -> nn.Sequential:
    return nn.Sequential(Conv(2 * width, width, act=LEAKY), nn.Upsample(scale_factor=2))


class Panet(nn.Module):
    """Maps features of these `inputs` widths, at `STRIDES`, to ones of 1, 2 and 4 times `width`."""

    def __init__(self, inputs: Sequence[int], width: int, spatial: Spatial = leaky):
        super().__init__()
        w8, w16, w32 = width, 2 * width, 4 * width
        self.before_pools, self.top32 = (alternating(c_in, w32, 3, spatial) for c_in in (inputs[2], 4 * w32))
        self.up32, self.lateral16, self.top16 = (
            upward(w16),
            Conv(inputs[1], w16, act=LEAKY),
            alternating(w32, w16, 5, spatial),
        )
        self.up16, self.lateral8, self.out8 = (
            upward(w8),
            Conv(inputs[0], w8, act=LEAKY),
            alternating(w16, w8, 5, spatial),
        )
        self.down8, self.out16 = spatial(w8, w16, 2), alternating(w32, w16, 5, spatial)
        self.down16, self.out32 = spatial(w16, w32, 2), alternating(2 * w32, w32, 5, spatial)

    def forward(self, stages: Sequence[Tensor]) -> list[Tensor]:
        stage8, stage16, stage32 = stages
        top32 = self.top32(torch.cat(pool_pyramid(self.before_pools(stage32))[::-1], 1))
        top16 = self.top16(torch.cat([self.lateral16(stage16), self.up32(top32)], 1))
        out8 = self.out8(torch.cat([self.lateral8(stage8), self.up16(top16)], 1))
        out16 = self.out16(torch.cat([self.down8(out8), top16], 1))
        return [out8, out16, self.out32(torch.cat([self.down16(out16), top32], 1))]
