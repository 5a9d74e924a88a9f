"""Building blocks of YOLO networks.

Every block creates its layers, and concatenates its branches, in the order of the published models,
so that their weights line up with ours tensor by tensor.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from radarbench.training.fusing import fused

Activation = Callable[[], nn.Module]
LEAKY: Activation = partial(nn.LeakyReLU, 0.1, inplace=True)


class Conv(nn.Sequential):
    """Convolution, batch normalisation and activation."""

    def __init__(
        self, c_in: int, c_out: int, kernel: int = 1, stride: int = 1, act: Activation = nn.SiLU, groups: int = 1
    ):
        super().__init__(
            nn.Conv2d(c_in, c_out, kernel, stride, (kernel - 1) // 2, groups=groups, bias=False),
            # The published momentum, 0.03, leaves the statistics far behind on a short schedule.
            nn.BatchNorm2d(c_out, eps=1e-3, momentum=0.1),
            act(),
        )


class Elan(nn.Module):
    """Two 1x1 branches, one of which feeds a chain of 3x3 convolutions; every `tap`-th link is kept."""

    def __init__(
        self, c_in: int, hidden: int, c_out: int, depth: int, tap: int, act: Activation = nn.SiLU, narrowing: int = 1
    ):
        super().__init__()
        self.tap, link = tap, hidden // narrowing
        self.bypass = Conv(c_in, hidden, act=act)
        self.entry = Conv(c_in, hidden, act=act)
        self.chain = nn.ModuleList(Conv(link if n else hidden, link, 3, act=act) for n in range(depth))
        self.merge = Conv(2 * hidden + depth // tap * link, c_out, act=act)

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
    """Halves the resolution twice over, by a strided convolution and by max-pooling, side by side.

    If `wide` (DownC), the strided branch keeps the input's width until it strides.
    """

    def __init__(self, c_in: int, c_out: int, act: Activation = nn.SiLU, wide: bool = False):
        super().__init__()
        half, before = c_out // 2, c_in if wide else c_out // 2
        pooled = nn.Sequential(nn.MaxPool2d(2), Conv(c_in, half, act=act))
        strided = nn.Sequential(Conv(c_in, before, act=act), Conv(before, half, 3, 2, act))
        if wide:
            self.strided, self.pooled = strided, pooled
        else:
            self.pooled, self.strided = pooled, strided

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


class Spp(nn.Module):
    """A 1x1 convolution to half the width, the pool pyramid, and one back (SPPF, and YOLOX's SPP)."""

    def __init__(self, width: int):
        super().__init__()
        self.entry, self.merge = Conv(width, width // 2), Conv(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        merged: Tensor = self.merge(torch.cat(pool_pyramid(self.entry(x)), 1))
        return merged


class Bottleneck(nn.Module):
    """A 1x1 convolution to `hidden` and a 3x3 back, added to the input if `residual`."""

    def __init__(self, width: int, hidden: int, residual: bool = True, act: Activation = nn.SiLU):
        super().__init__()
        self.residual = residual
        self.convs = nn.Sequential(Conv(width, hidden, act=act), Conv(hidden, width, 3, act=act))

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.convs(x)
        return x + change if self.residual else change


class Csp(nn.Module):
    """Two 1x1 branches of half the width, one of which goes through bottlenecks (YOLOv5's C3)."""

    def __init__(self, c_in: int, c_out: int, repeats: int, residual: bool = True):
        super().__init__()
        half = c_out // 2
        self.entry, self.bypass, self.merge = Conv(c_in, half), Conv(c_in, half), Conv(c_out, c_out)
        self.chain = nn.Sequential(*(Bottleneck(half, half, residual) for _ in range(repeats)))

    def forward(self, x: Tensor) -> Tensor:
        merged: Tensor = self.merge(torch.cat([self.chain(self.entry(x)), self.bypass(x)], 1))
        return merged


class SpaceToDepth(nn.Module):
    """Halves the resolution by moving each 2x2 block of pixels into the channels (ReOrg, Focus)."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x[..., row::2, column::2] for column in (0, 1) for row in (0, 1)], 1)


class RepConv(nn.Module):
    """A 3x3 and a 1x1 convolution side by side, which deploy as one 3x3."""

    def __init__(self, c_in: int, c_out: int):
        super().__init__()
        self.dense, self.point = Conv(c_in, c_out, 3, act=nn.Identity), Conv(c_in, c_out, act=nn.Identity)

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.silu(self.dense(x) + self.point(x))

    @torch.no_grad()
    def fused(self) -> nn.Sequential:
        dense, point = (fused(branch)[0] for branch in (self.dense, self.point))
        dense.get_parameter("weight")[..., 1:2, 1:2] += point.get_parameter("weight")
        dense.get_parameter("bias").add_(point.get_parameter("bias"))
        return nn.Sequential(dense, nn.SiLU())
