"""Which predictions answer for which true boxes.

Every tensor has a shape that is known beforehand, with masks in place of filtering, so that a GPU never
waits for the host.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from radarbench.training.targets import Targets

from .anchors import SUITS_WITHIN
from .head import ANCHORS_PER_CELL, decode
from .overlap import iou

BEST_OVERLAPS = 10
FAR_COST = 1e6
MOST_PAIRS = 2**24
"""Box-candidate pairs costed at once; crowded batches are worked through a few images at a time."""


@dataclass(frozen=True)
class Candidates:
    """The predictions near each true box. Tensors are (batch, levels, slots, ...), three slots for each box and cell.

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


def find_candidates(
    levels: Sequence[Tensor], strides: Sequence[int], anchors: Tensor, targets: Targets, wide: bool = False
) -> Candidates:
    """Each suitable anchor, in the cell of a box's centre and its nearer neighbours; if `wide`, all four."""
    centre = (targets.xyxy[..., :2] + targets.xyxy[..., 2:]) / 2
    size = targets.xyxy[..., 2:] - targets.xyxy[..., :2]
    moves = torch.eye(3, device=centre.device)[:, 1:]  # stay, along x, along y
    moves = torch.cat([moves, -moves[1:]]) if wide else moves
    numbers = torch.arange(ANCHORS_PER_CELL, device=centre.device)
    found = []
    for logits, stride, sizes in zip(levels, strides, anchors, strict=True):
        rows, columns = logits.shape[1:3]
        ratio = size[:, :, None] / sizes
        suits = (torch.maximum(ratio, 1 / ratio).amax(-1) < SUITS_WITHIN) & targets.present[..., None]

        position = (centre / stride)[:, :, None]
        cells = position.floor() + moves * torch.where(position % 1 < 0.5, -1, 1)  # (batch, boxes, cells, 2)
        column, row = cells.long().unbind(-1)
        inside = (column >= 0) & (column < columns) & (row >= 0) & (row < rows)
        index = ((row * columns + column) * inside)[..., None] * ANCHORS_PER_CELL + numbers

        flat = logits.flatten(1, 3)
        picked = flat.gather(1, index.flatten(1)[..., None].expand(-1, -1, flat.shape[-1]))
        xyxy = decode(picked.unflatten(1, index.shape[1:]), cells[:, :, :, None], stride, sizes)
        valid = inside[..., None] & suits[:, :, None]
        found.append((picked, xyxy.flatten(1, 3), index.flatten(1), valid.flatten(1)))
    return Candidates(*(torch.stack(parts, 1) for parts in zip(*found, strict=True)))


def assign_all(candidates: Candidates, targets: Targets) -> tuple[Tensor, Tensor]:
    """YOLOv5's assignment: every candidate answers for its own box. Gives what `assign_by_cost` does."""
    slots = candidates.valid.shape[2]
    owner = torch.arange(slots, device=candidates.valid.device) // (slots // targets.labels.shape[1])
    return candidates.valid, owner.expand_as(candidates.valid)


def assign_by_cost(candidates: Candidates, targets: Targets, best: int = BEST_OVERLAPS) -> tuple[Tensor, Tensor]:
    """YOLOv7's assignment, over all levels at once: whether each slot is a positive, and its box's index."""
    logits, xyxy, valid = (part.flatten(1, 2) for part in (candidates.logits, candidates.xyxy, candidates.valid))
    positive, owner = cheapest(logits, xyxy, valid[:, None], targets, best)
    return positive.view_as(candidates.valid), owner.view_as(candidates.valid)


@torch.no_grad()
def cheapest(logits: Tensor, xyxy: Tensor, near: Tensor, targets: Targets, best: int) -> tuple[Tensor, Tensor]:
    """Simplified optimal transport: a box takes as many predictions as its `best` overlaps add up to.

    `logits` and `xyxy` are (batch, predictions, ...), and `near` is (batch, boxes or 1, predictions). A
    prediction that is near no box is out; one that is near only other boxes is a last resort.
    """
    images = max(1, MOST_PAIRS // (targets.labels.shape[1] * xyxy.shape[1]))
    parts = (part.split(images) for part in (logits, xyxy, near, targets.xyxy, targets.labels, targets.present))
    positive, owner = zip(*map(partial(_assign, best=best), *parts), strict=True)
    return torch.cat(positive), torch.cat(owner)


def _assign(
    logits: Tensor, xyxy: Tensor, near: Tensor, true_xyxy: Tensor, labels: Tensor, present: Tensor, best: int
) -> tuple[Tensor, Tensor]:
    allowed = present[:, :, None] & near.any(1, keepdim=True)  # (batch, boxes, candidates)
    overlap = iou(true_xyxy[:, :, None], xyxy[:, None]) * allowed

    # Cross-entropy against a one-hot label is that against all zeros, less the true class's logit.
    belief = (logits[..., 4:5].sigmoid() * logits[..., 5:].sigmoid()).sqrt().clamp(1e-7, 1 - 1e-7).mT
    of_true_class = belief.logit().gather(1, labels[..., None].expand_as(overlap))
    class_cost = -(-belief).log1p().sum(1, keepdim=True) - of_true_class
    cost = (class_cost - 3 * (overlap + 1e-8).log() + FAR_COST * ~near).masked_fill(~allowed, torch.inf)

    most = min(best, cost.shape[2])
    wanted = overlap.topk(most).values.sum(2, keepdim=True).floor().clamp(min=1)
    chosen = cost.topk(most, largest=False).indices
    taken = torch.arange(most, device=cost.device) < wanted
    claims = torch.zeros_like(allowed).scatter(2, chosen, taken) & allowed
    claimants = claims.sum(1)
    return claimants > 0, torch.where(claimants > 1, cost.argmin(1), claims.float().argmax(1))
