"""Building blocks of YOLO networks.

Every block creates its layers, and concatenates its branches, in the order of the published models,
so that their weights line up with ours tensor by tensor.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

Activation = Callable[[], nn.Module]
LEAKY: Activation = partial(nn.LeakyReLU, 0.1, inplace=True)


class Conv(nn.Sequential):
    """Convolution, batch normalisation and activation."""

    def __init__(self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1, act: Activation = nn.SiLU):
        super().__init__(
            nn.Conv2d(c_in, c_out, kernel, stride, kernel // 2, bias=False),
            # The published momentum, 0.03, leaves the statistics far behind on a short schedule.
            nn.BatchNorm2d(c_out, eps=1e-3, momentum=0.1),
            act(),
        )


class Elan(nn.Module):
    """Two 1x1 branches, one of which feeds a chain of 3x3 convolutions; every `tap`-th link is kept."""

    def __init__(self, c_in: int, hidden: int, c_out: int, depth: int, tap: int, act: Activation = nn.SiLU):
        super().__init__()
        self.tap = tap
        self.bypass = Conv(c_in, hidden, act=act)
        self.entry = Conv(c_in, hidden, act=act)
        self.chain = nn.ModuleList(Conv(hidden, hidden, 3, act=act) for _ in range(depth))
        self.merge = Conv((2 + depth // tap) * hidden, c_out, act=act)

    def forward(self, x: Tensor) -> Tensor:
        kept = [self.bypass(x), self.entry(x)]
        x = kept[-1]
        for number, link in enumerate(self.chain, 1):
            x = link(x)
            if number % self.tap == 0:
                kept.append(x)
        merged: Tensor = self.merge(torch.cat(kept[::-1], 1))
        return merged


class PoolStrideDown(nn.Module):
    """Halves the resolution twice over, by a strided convolution and by max-pooling, side by side."""

    def __init__(self, c_in: int, c_out: int, act: Activation = nn.SiLU):
        super().__init__()
        half = c_out // 2
        self.pooled = nn.Sequential(nn.MaxPool2d(2), Conv(c_in, half, act=act))
        self.strided = nn.Sequential(Conv(c_in, half, act=act), Conv(half, half, 3, 2, act))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.strided(x), self.pooled(x)], 1)


def pool_pyramid(x: Tensor) -> list[Tensor]:
    """`x` and its stride-1 max-pools of size 5, 9 and 13, each made from the one before."""
    levels = [x]
    for _ in range(3):
        levels.append(nn.functional.max_pool2d(levels[-1], 5, 1, 2))
    return levels


class SppCsp(nn.Module):
    """Spatial pyramid pooling between two groups of convolutions, with a bypass (SPPCSPC)."""

    def __init__(self, c_in: int, width: int, act: Activation = nn.SiLU):
        super().__init__()
        self.entry = Conv(c_in, width, act=act)
        self.bypass = Conv(c_in, width, act=act)
        self.before = nn.Sequential(Conv(width, width, 3, act=act), Conv(width, width, act=act))
        self.after = nn.Sequential(Conv(4 * width, width, act=act), Conv(width, width, 3, act=act))
        self.merge = Conv(2 * width, width, act=act)

    def forward(self, x: Tensor) -> Tensor:
        main = self.after(torch.cat(pool_pyramid(self.before(self.entry(x))), 1))
        merged: Tensor = self.merge(torch.cat([main, self.bypass(x)], 1))
        return merged


class TinySpp(nn.Module):
    """`SppCsp` without its 3x3 convolutions, and with the widest pool first."""

    def __init__(self, c_in: int, width: int, act: Activation = nn.SiLU):
        super().__init__()
        self.bypass = Conv(c_in, width, act=act)
        self.entry = Conv(c_in, width, act=act)
        self.after = Conv(4 * width, width, act=act)
        self.merge = Conv(2 * width, width, act=act)

    def forward(self, x: Tensor) -> Tensor:
        main = self.after(torch.cat(pool_pyramid(self.entry(x))[::-1], 1))
        merged: Tensor = self.merge(torch.cat([main, self.bypass(x)], 1))
        return merged
