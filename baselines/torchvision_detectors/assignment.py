"""What torchvision does image by image, with filtering, done for a whole batch with masks."""

import math

import torch
from torch import Tensor

from radarbench.training.targets import Targets

from ..yolo.overlap import iou

LARGEST_LOG_SIZE = math.log(1000 / 16)
ROUNDS = 16


def overlaps(targets: Targets, boxes: Tensor) -> Tensor:
    """(batch, true boxes, n) for (batch or 1, n, 4) boxes; -1 with padding."""
    return iou(targets.xyxy[:, :, None], boxes[:, None]).masked_fill(~targets.present[..., None], -1)


def picked(values: Tensor, index: Tensor) -> Tensor:
    """The rows of (batch, n, k) values at each image's own (batch, m) places."""
    return values.expand(len(index), -1, -1).gather(1, index[..., None].expand(-1, -1, values.shape[2]))


def sampled(positive: Tensor, negative: Tensor, count: int, share: float) -> tuple[Tensor, Tensor]:
    """`count` random places in each row, up to `share` of them positive; and which of the places are either."""
    draw, count = 1 - torch.rand(positive.shape, device=positive.device), min(count, positive.shape[1])
    chosen = torch.zeros_like(positive).scatter(1, (draw * positive).topk(int(count * share)).indices, True) & positive
    priority, index = (2 * chosen + draw * negative).topk(count)
    return index, priority > 0


def survivors(ranked: Tensor, limit: float) -> Tensor:
    """Which of (batch, n, 4) boxes, best first, no better survivor overlaps by more than `limit`.

    Each round settles one more link in a chain of overlaps. What is unsettled after the last round survives.
    """
    beaten_by = (iou(ranked[:, :, None], ranked[:, None]) > limit).tril(-1).float()
    alive = torch.ones_like(ranked[..., :1])
    for _ in range(ROUNDS):
        alive = (beaten_by @ alive == 0).float()
    return alive[..., 0] > 0


def encoded(true: Tensor, boxes: Tensor, gains: tuple[float, ...]) -> Tensor:
    """The shift and the log of the zoom that turn `boxes` into `true`, times torchvision's four gains."""
    (true_centre, true_size), (centre, size) = _centred(true), _centred(boxes)
    return torch.cat([gains[0] * (true_centre - centre) / size, gains[2] * (true_size / size).log()], -1)


def decoded(changes: Tensor, boxes: Tensor) -> Tensor:
    """The inverse of `encoded`, for gains of 1."""
    centre, size = _centred(boxes)
    centre, half = centre + changes[..., :2] * size, changes[..., 2:].clamp(max=LARGEST_LOG_SIZE).exp() * size / 2
    return torch.cat([centre - half, centre + half], -1)


def _centred(xyxy: Tensor) -> tuple[Tensor, Tensor]:
    return (xyxy[..., :2] + xyxy[..., 2:]) / 2, (xyxy[..., 2:] - xyxy[..., :2]).clamp(min=1e-3)
