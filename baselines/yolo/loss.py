"""YOLOv7's loss: box, objectness and class terms over the assigned predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench.training.targets import Targets

from .assignment import assign_by_cost, find_candidates
from .overlap import complete_iou

LEVEL_WEIGHTS = (4.0, 1.0, 0.4)


@dataclass(frozen=True)
class Gains:
    """The weight of each term, as published for 80 classes at 640 pixels. The loss rescales them."""

    box: float
    classes: float
    objectness: float


def anchor_loss(
    levels: Sequence[Tensor], strides: Sequence[int], anchors: Tensor, targets: Targets, gains: Gains
) -> Tensor:
    """The loss of one batch, from a `Predictor`'s logits and (levels, 3, 2) anchors in pixels."""
    candidates = find_candidates(levels, strides, anchors, targets)
    positive, owner = assign_by_cost(candidates, targets)
    image = torch.arange(len(owner), device=owner.device)[:, None, None]
    share = positive / positive.sum((0, 2), keepdim=True).clamp(min=1)  # a mean within each level

    fit = complete_iou(candidates.xyxy, targets.xyxy[image, owner])
    loss = gains.box * ((1 - fit) * share).sum()

    class_logits = candidates.logits[..., 5:]
    if (classes := class_logits.shape[-1]) > 1:
        one_hot = targets.labels[image, owner][..., None] == torch.arange(classes, device=owner.device)
        error = cross_entropy(class_logits, one_hot.float(), reduction="none").mean(-1)
        loss = loss + gains.classes * classes / 80 * (error * share).sum()

    quality = fit.detach().clamp(min=0) * positive
    area = levels[0].shape[1] * levels[0].shape[2] * strides[0] ** 2
    for level, (logits, weight) in enumerate(zip(levels, LEVEL_WEIGHTS, strict=True)):
        objectness = logits[..., 4].flatten(1)
        wanted = torch.zeros_like(objectness)
        wanted.scatter_reduce_(1, candidates.index[:, level], quality[:, level], "amax")
        loss = loss + gains.objectness * area / 640**2 * weight * cross_entropy(objectness, wanted)
    return loss * len(owner)
