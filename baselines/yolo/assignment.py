"""Which predictions answer for which true boxes.

Every tensor has a shape that is known beforehand, with masks in place of filtering, so that a GPU never
waits for the host.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from radarbench.training.targets import Targets

from .anchors import SUITS_WITHIN
from .head import ANCHORS_PER_CELL, decode
from .overlap import iou

BEST_OVERLAPS = 10
MOST_PAIRS = 2**24
"""Box-candidate pairs costed at once; crowded batches are worked through a few images at a time."""


@dataclass(frozen=True)
class Candidates:
    """The predictions near each true box. Tensors are (batch, levels, slots, ...), nine slots for each box.

    Attributes:
        logits: The prediction in each slot.
        xyxy: Its decoded box.
        index: Its place in its level's flattened (rows, columns, anchors).
        valid: Whether the box is real, the cell inside the map, and the anchor suits the box.
    """

    logits: Tensor
    xyxy: Tensor
    index: Tensor
    valid: Tensor


def find_candidates(levels: Sequence[Tensor], strides: Sequence[int], anchors: Tensor, targets: Targets) -> Candidates:
    """Each suitable anchor, in the cell of a box's centre and in its nearer neighbour on either axis."""
    centre = (targets.xyxy[..., :2] + targets.xyxy[..., 2:]) / 2
    size = targets.xyxy[..., 2:] - targets.xyxy[..., :2]
    moves = torch.eye(3, device=centre.device)[:, 1:]  # stay, along x, along y
    numbers = torch.arange(ANCHORS_PER_CELL, device=centre.device)
    found = []
    for logits, stride, sizes in zip(levels, strides, anchors, strict=True):
        rows, columns = logits.shape[1:3]
        ratio = size[:, :, None] / sizes
        suits = (torch.maximum(ratio, 1 / ratio).amax(-1) < SUITS_WITHIN) & targets.present[..., None]

        position = (centre / stride)[:, :, None]
        cells = position.floor() + moves * torch.where(position % 1 < 0.5, -1, 1)  # (batch, boxes, 3, 2)
        column, row = cells.long().unbind(-1)
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        index = ((row * columns + column) * inside)[..., None] * ANCHORS_PER_CELL + numbers

        flat = logits.flatten(1, 3)
        picked = flat.gather(1, index.flatten(1)[..., None].expand(-1, -1, flat.shape[-1]))
        xyxy = decode(picked.unflatten(1, index.shape[1:]), cells[:, :, :, None], stride, sizes)
        valid = inside[..., None] & suits[:, :, None]
        found.append((picked, xyxy.flatten(1, 3), index.flatten(1), valid.flatten(1)))
    return Candidates(*(torch.stack(parts, 1) for parts in zip(*found, strict=True)))


@torch.no_grad()
def assign_by_cost(candidates: Candidates, targets: Targets) -> tuple[Tensor, Tensor]:
    """YOLOv7's optimal-transport assignment: whether each slot is a positive, and its box's index."""
    shape = candidates.valid.shape
    pooled = [part.flatten(1, 2) for part in (candidates.logits, candidates.xyxy, candidates.valid)]
    images = max(1, MOST_PAIRS // (targets.labels.shape[1] * shape[1] * shape[2]))
    parts = (part.split(images) for part in (*pooled, targets.xyxy, targets.labels, targets.present))
    positive, owner = zip(*map(_assign, *parts), strict=True)
    return torch.cat(positive).view(shape), torch.cat(owner).view(shape)


def _assign(
    logits: Tensor, xyxy: Tensor, valid: Tensor, true_xyxy: Tensor, labels: Tensor, present: Tensor
) -> tuple[Tensor, Tensor]:
    allowed = present[:, :, None] & valid[:, None]  # (batch, boxes, candidates)
    overlap = iou(true_xyxy[:, :, None], xyxy[:, None]) * allowed

    # Cross-entropy against a one-hot label is that against all zeros, less the true class's logit.
    belief = (logits[..., 4:5].sigmoid() * logits[..., 5:].sigmoid()).sqrt().clamp(1e-7, 1 - 1e-7).mT
    of_true_class = belief.logit().gather(1, labels[..., None].expand_as(overlap))
    class_cost = -(-belief).log1p().sum(1, keepdim=True) - of_true_class
    cost = (class_cost - 3 * (overlap + 1e-8).log()).masked_fill(~allowed, torch.inf)

    most = min(BEST_OVERLAPS, cost.shape[2])
    wanted = overlap.topk(most).values.sum(2, keepdim=True).floor().clamp(min=1)
    cheapest = cost.topk(most, largest=False).indices
    taken = torch.arange(most, device=cost.device) < wanted
    claims = torch.zeros_like(allowed).scatter(2, cheapest, taken) & allowed
    claimants = claims.sum(1)
    return claimants > 0, torch.where(claimants > 1, cost.argmin(1), claims.float().argmax(1))
