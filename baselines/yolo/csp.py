"""The CSP backbone and path-aggregation neck of YOLOv5 and YOLOX."""

import torch
from torch import Tensor, nn

from .blocks import Conv, Csp

STRIDES = (8, 16, 32)
SIZES = {"n": (0.33, 16), "s": (0.33, 32), "m": (0.67, 48), "l": (1.0, 64), "x": (1.33, 80)}
"""The depth multiple and the stem's width."""


def repeats(published: int, depth: float) -> int:
    return max(round(published * depth), 1)


class CspBody(nn.Module):
    """Maps images to features of 4, 8 and 16 times the stem's `width`, at `STRIDES`.

    Args:
        stages: Each follows a strided convolution, which doubles the width.
    """

    def __init__(self, stem: nn.Module, stages: list[nn.Module], width: int, depth: float):
        super().__init__()
        self.stem = stem
        self.stages = nn.ModuleList(
            nn.Sequential(Conv(width << n, 2 * width << n, 3, 2), stage) for n, stage in enumerate(stages)
        )
        w8, w16, w32, count = 4 * width, 8 * width, 16 * width, repeats(3, depth)
        self.narrow32, self.top16 = Conv(w32, w16), Csp(w32, w16, count, residual=False)
        self.narrow16, self.out8 = Conv(w16, w8), Csp(w16, w8, count, residual=False)
        self.down8, self.out16 = Conv(w8, w8, 3, 2), Csp(w16, w16, count, residual=False)
        self.down16, self.out32 = Conv(w16, w16, 3, 2), Csp(w32, w32, count, residual=False)
        self.up, self.widths = nn.Upsample(scale_factor=2), (w8, w16, w32)

    def forward(self, images: Tensor) -> list[Tensor]:
        stage8 = self.stages[1](self.stages[0](self.stem(images)))
        stage16 = self.stages[2](stage8)
        top32 = self.narrow32(self.stages[3](stage16))
        top16 = self.narrow16(self.top16(torch.cat([self.up(top32), stage16], 1)))
        out8 = self.out8(torch.cat([self.up(top16), stage8], 1))
        out16 = self.out16(torch.cat([self.down8(out8), top16], 1))
        return [out8, out16, self.out32(torch.cat([self.down16(out16), top32], 1))]
