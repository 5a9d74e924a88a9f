"""MobileNetV3-Large, and the paper's ES-MobileNet, which differs only in its attention."""

import math
from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from ..yolo.blocks import Activation, Conv

Attention = Callable[[int], nn.Module]
WIDTHS = (40, 112, 160)
"""At strides 8, 16 and 32."""

# Kernel, expanded width, output width, stride, and whether it has attention: the paper's layers 2 to 16.
STAGES = (
    (
        (3, 16, 16, 1, 0),
        (3, 64, 24, 2, 0),
        (3, 72, 24, 1, 0),
        (5, 72, 40, 2, 1),
        (5, 120, 40, 1, 1),
        (5, 120, 40, 1, 1),
    ),
    (
        (3, 240, 80, 2, 0),
        (3, 200, 80, 1, 0),
        (3, 184, 80, 1, 0),
        (3, 184, 80, 1, 0),
        (3, 480, 112, 1, 1),
        (3, 672, 112, 1, 1),
    ),
    ((5, 672, 160, 2, 1), (5, 960, 160, 1, 1), (5, 960, 160, 1, 1)),
)


class Depthwise(nn.Module):
    """A filter on each channel. On a CPU only the plain 3x3 is quick in bf16, so the others run in fp32."""

    def __init__(self, width: int, kernel: int, stride: int, act: Activation):
        super().__init__()
        self.conv, self.plain = Conv(width, width, kernel, stride, act, groups=width), (kernel, stride) == (3, 1)

    def forward(self, x: Tensor) -> Tensor:
        as_it_comes = self.plain or x.device.type != "cpu"
        with nullcontext() if as_it_comes else torch.autocast("cpu", enabled=False):
            filtered: Tensor = self.conv(x if as_it_comes else x.float())
        return filtered.to(x.dtype)


class Gate(nn.Module):
    """Scales each channel by what the `judges`, on average, make of all channels' means."""

    def __init__(self, *judges: nn.Module):
        super().__init__()
        self.judges = nn.ModuleList(judges)

    def forward(self, x: Tensor) -> Tensor:
        means = x.mean((2, 3))
        return x * torch.stack([judge(means) for judge in self.judges]).mean(0)[..., None, None]


def squeeze_excitation(width: int) -> nn.Module:
    hidden = math.ceil(width / 32) * 8
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width), nn.Hardsigmoid())


def efficient_channel_attention(width: int) -> nn.Module:
    kernel = int((math.log2(width) + 1) / 2) | 1
    across = nn.Conv1d(1, 1, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(nn.Unflatten(1, (1, width)), across, nn.Flatten(), nn.Sigmoid())


class Bneck(nn.Module):
    """Widen, filter each channel, attend, and narrow again."""

    def __init__(self, c_in: int, row: tuple[int, ...], act: Activation, judges: tuple[Attention, ...]):
        super().__init__()
        kernel, wide, c_out, stride, attends = row
        self.residual = stride == 1 and c_in == c_out
        self.layers = nn.Sequential(
            *([Conv(c_in, wide, act=act)] if wide != c_in else []),
            Depthwise(wide, kernel, stride, act),
            *([Gate(*(judge(wide) for judge in judges))] if attends else []),
            Conv(wide, c_out, act=nn.Identity),
        )

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.layers(x)
        return x + change if self.residual else change


class MobileNet(nn.Module):
    """Maps images to features of `WIDTHS`. If `efficient`, attention is SE-ECA in the first stage and then ECA."""

    def __init__(self, channels: int, efficient: bool):
        super().__init__()
        self.stem, self.stages, width = Conv(channels, 16, 3, 2, nn.Hardswish), nn.ModuleList(), 16
        for number, rows in enumerate(STAGES):
            judges = (squeeze_excitation,) * (not efficient or not number) + (efficient_channel_attention,) * efficient
            self.stages.append(stage := nn.Sequential())
            for row in rows:
                stage.append(Bneck(width, row, nn.Hardswish if number else nn.ReLU, judges))
                width = row[2]

    def forward(self, images: Tensor) -> list[Tensor]:
        features = [self.stem(images)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]
