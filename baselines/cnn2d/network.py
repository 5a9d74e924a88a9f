"""Convolutions over a map, and a dense layer that still knows where things are: a cell's place is its speed."""

from functools import partial

from torch import nn

from radarbench import InputError, Spec
from radarbench.dsp.views import real_view, view_shape
from radarbench.training.classification import Standardised

LARGEST_GRID = (4, 8)
"""The last map is pooled down to this, so that large samples need no large dense layer."""


def block(c_in: int, c_out: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(c_in, c_out, 3, stride, 1, bias=False), nn.BatchNorm2d(c_out), nn.ReLU(inplace=True))


def classifier(spec: Spec, width: int) -> Standardised:
    channels, *sides = view_shape(spec)
    if len(sides) != 2 or width < 1:
        raise InputError(f"'cnn2d' takes 2-D samples and a width from 1; got {spec.shape_as_read} and {width}.")
    reduced = [-(-side // 4) for side in sides]
    window = tuple(-(-side // most) for side, most in zip(reduced, LARGEST_GRID, strict=True))
    rows, columns = (-(-side // own) for side, own in zip(reduced, window, strict=True))
    network = nn.Sequential(
        block(channels, width),
        block(width, 2 * width, 2),
        block(2 * width, 2 * width),
        block(2 * width, 4 * width, 2),
        block(4 * width, 4 * width),
        nn.MaxPool2d(window, ceil_mode=True),
        nn.Flatten(),
        nn.Dropout(0.2),
        nn.Linear(4 * width * rows * columns, 4 * width),
        nn.ReLU(),
        nn.Linear(4 * width, len(spec.classes)),
    )
    return Standardised(network, partial(real_view, spec=spec))
