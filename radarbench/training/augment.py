"""Augmentation of whole batches, on their device, within what the dataset calls physical.

Values are never changed: there is no hue, contrast or gain jitter, since a radar image's level is a measurement.
"""

import math

import torch
from torch import Tensor, nn

from ..dsp.arrays import beside
from ..spec import Spec
from .targets import Targets

LEAST_IN_VIEW = 0.4
"""A box with less of its area left in the image stops being a target."""


def flip_samples(x: Tensor, spec: Spec) -> Tensor:
    """Mirror half of the samples along each axis in `spec.flips`."""
    for number, axis in enumerate(spec.axes, 1):
        if axis.name in spec.flips:
            chosen = torch.rand(len(x), device=x.device).view(-1, *[1] * (x.ndim - 1)) < 0.5
            x = torch.where(chosen, x.flip(number), x)
    return x


def warp_images(images: Tensor, targets: Targets, spec: Spec) -> tuple[Tensor, Targets]:
    """Flip, zoom and shift each (C, H, W) image and its boxes. What comes into view is zero: no echo."""
    count, _, height, width = images.shape
    flippable = [axis.name in spec.flips for axis in spec.axes[:0:-1]] or [False, False]
    draws = 2 * torch.rand(count, 5, device=images.device) - 1
    # In coordinates from -1 to 1 across the image: new = old * factor + offset, each as (x, y).
    sign = torch.where(beside(images, flippable) & (draws[:, :2] < 0), -1, 1)
    factor = sign * (draws[:, 2:3] * math.log1p(spec.zoom)).exp()
    size = beside(images, [width, height])
    offset = 2 * (draws[:, 3:] * spec.shift * size).round() / size  # whole pixels, which blur nothing
    factor, offset = factor[:, None], offset[:, None]

    with torch.autocast(images.device.type, enabled=False):
        back = torch.cat([torch.diag_embed(1 / factor[:, 0]), (-offset / factor).mT], 2)
        grid = nn.functional.affine_grid(back, list(images.shape), align_corners=False)
        warped = nn.functional.grid_sample(images, grid, align_corners=False)

    a, b = (((2 * corner / size - 1) * factor + offset + 1) * size / 2 for corner in targets.xyxy.split(2, -1))
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    seen_low, seen_high = (corner.clamp(min=0).minimum(size) for corner in (low, high))
    present = targets.present & ((seen_high - seen_low).prod(-1) > LEAST_IN_VIEW * (high - low).prod(-1))
    xyxy = torch.where(present[..., None], torch.cat([seen_low, seen_high], -1), targets.xyxy)
    return warped, Targets(xyxy, targets.labels, present)
