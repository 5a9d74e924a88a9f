"""The two networks of "Image-to-Image Translation with Conditional Adversarial Networks" (Pix2Pix)."""

import torch
from torch import Tensor, nn

from radarbench import RunContext, Samples
from radarbench.training.network import ImageNetwork, some_of

DROPOUT = 0.5
HEADROOM = 1.1
"""The output's tanh is stretched by this, so that it can reach black, which most of a clean image is."""


def down(c_in: int, c_out: int, stride: int = 2, norm: bool = True, bias: bool = False) -> nn.Sequential:
    conv = nn.Conv2d(c_in, c_out, 4, stride, 1, bias=bias)
    return nn.Sequential(conv, *[nn.BatchNorm2d(c_out)] * norm, nn.LeakyReLU(0.2, inplace=True))


def up(c_in: int, c_out: int, dropout: bool) -> nn.Sequential:
    conv = nn.ConvTranspose2d(c_in, c_out, 4, 2, 1, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(c_out), nn.Dropout(DROPOUT * dropout), nn.ReLU())


class Generator(ImageNetwork):
    """A U-Net from images to images, both with values from 0 to 1. The published one has width 64 and 8 levels."""

    def __init__(self, channels: int, width: int, levels: int):
        super().__init__()
        self.width, widths = width, [channels, *(width * min(2**n, 8) for n in range(levels))]
        self.encoder = nn.ModuleList(down(widths[n], widths[n + 1], norm=0 < n < levels - 1) for n in range(levels))
        self.decoder = nn.ModuleList(
            up(widths[n + 1] * (1 if n == levels - 1 else 2), widths[n], dropout=4 <= n < levels - 1)
            for n in range(levels - 1, 0, -1)
        )
        self.last = nn.ConvTranspose2d(2 * width, channels, 4, 2, 1)

    def prepare(self, train: Samples, run: RunContext) -> None:
        super().prepare(train, run)
        if train.clean is not None and train.x.dtype != "uint8":  # the output must span the twins' values too
            twins = some_of(train.clean)
            low, high = self.value_range.tolist()
            self.value_range.copy_(torch.tensor([min(low, twins.min()), max(high, twins.max())]))

    def forward(self, images: Tensor) -> Tensor:
        (height, width), multiple = images.shape[2:], 2 ** len(self.encoder)
        x = nn.functional.pad(2 * images - 1, (0, -width % multiple, 0, -height % multiple), value=-1)
        skips = []
        for layer in self.encoder:
            skips.append(x := layer(x.contiguous(memory_format=torch.channels_last)))
        for layer, skip in zip(self.decoder, skips[-2::-1], strict=True):
            x = torch.cat([skip, layer(x)], 1)
        return (1 + HEADROOM * torch.tanh(self.last(x).float()))[..., :height, :width] / 2


def discriminator(channels: int, width: int) -> nn.Sequential:
    """From an image and its cleaned form, stacked, to a logit for each 70x70 patch: is it a true pair?"""
    return nn.Sequential(
        down(2 * channels, width, norm=False, bias=True),
        down(width, 2 * width),
        down(2 * width, 4 * width),
        down(4 * width, 8 * width, stride=1),
        nn.Conv2d(8 * width, 1, 4, 1, 1),
    )
