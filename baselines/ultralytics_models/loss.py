"""The loss of the anchor-free YOLOs, for a whole batch with masks, so that a GPU never waits for the host.

Assignment is from "TOOD: Task-aligned One-stage Object Detection", and the distribution over each side's distance
from "Generalized Focal Loss". The exponents and gains are ultralytics' documented defaults.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench.training.targets import Targets

from ..yolo.overlap import complete_iou

BOX_GAIN, CLASS_GAIN, SIDE_GAIN = 7.5, 0.5, 1.5
SCORE_POWER, OVERLAP_POWER, CELLS_PER_BOX = 0.5, 6, 10


def aligned_loss(sides: Tensor, logits: Tensor, centres: Tensor, strides: Tensor, targets: Targets) -> Tensor:
    """From (batch, 4, bins, cells) and (batch, classes, cells) logits, (cells, 2) pixels and (cells, 1) strides."""
    bins, shares = torch.arange(sides.shape[2], device=sides.device)[:, None], sides.log_softmax(2)
    reach = (shares.exp() * bins).sum(2).mT * strides
    xyxy = torch.cat([centres - reach[..., :2], centres + reach[..., 2:]], -1)
    owner, quality = _assign(logits.detach(), xyxy.detach(), centres, strides.min(), targets)

    true = targets.xyxy.gather(1, owner[..., None].expand(-1, -1, 4))
    distance = (torch.cat([centres - true[..., :2], true[..., 2:] - centres], -1) / strides).clamp(0, len(bins) - 1.01)
    side_error = -((1 - (distance.mT[:, :, None] - bins).abs()).clamp(min=0) * shares).sum(2).mean(1)
    box_error = BOX_GAIN * (1 - complete_iou(xyxy, true)) + SIDE_GAIN * side_error
    one_hot = targets.labels.gather(1, owner)[:, None] == torch.arange(logits.shape[1], device=owner.device)[:, None]
    class_error = cross_entropy(logits, one_hot * quality[:, None], reduction="sum")
    return ((box_error * quality).sum() + CLASS_GAIN * class_error) / quality.sum().clamp(min=1) * len(logits)


def _assign(logits: Tensor, xyxy: Tensor, centres: Tensor, finest: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
    """(batch, cells) each cell's true box, and the score that it should give it: zero for the background."""
    true = targets.xyxy[:, :, None]
    middle, size = (true[..., :2] + true[..., 2:]) / 2, true[..., 2:] - true[..., :2]
    size = torch.where(size < finest, 2 * finest, size)  # or it might hold no cell's centre
    inside = ((centres - middle).abs() < size / 2).all(-1) & targets.present[..., None]
    overlap = complete_iou(true, xyxy[:, None]).clamp(min=0) * inside
    score = logits.sigmoid().gather(1, targets.labels[..., None].expand_as(overlap))
    alignment = score**SCORE_POWER * overlap**OVERLAP_POWER

    best = alignment.masked_fill(~inside, -1).topk(min(CELLS_PER_BOX, len(centres))).indices
    claims = torch.zeros_like(inside).scatter(2, best, True) & inside
    owner = torch.where(claims.sum(1) > 1, overlap.argmax(1), claims.float().argmax(1))
    owns = (owner[:, None] == torch.arange(true.shape[1], device=owner.device)[:, None]) & claims.any(1, keepdim=True)
    alignment = alignment * owns
    quality = alignment * (overlap * owns).amax(2, keepdim=True) / (alignment.amax(2, keepdim=True) + 1e-9)
    return owner, quality.amax(1)
