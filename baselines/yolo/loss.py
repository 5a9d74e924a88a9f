"""The loss of YOLOv5 and YOLOv7: box, objectness and class terms over the assigned predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench.training.targets import Targets

from .assignment import BEST_OVERLAPS, Candidates, assign_all, assign_by_cost, find_candidates
from .overlap import complete_iou

LEVEL_WEIGHTS = {3: (4.0, 1.0, 0.4), 4: (4.0, 1.0, 0.25, 0.06)}
AUXILIARY_WEIGHT = 0.25
SATURATED = 3.0
SPARSE_SCENES = 8.0
"""Raises the objectness gain. The box term is a mean over objects and this one a mean over cells, and the
published gains balance them for mosaics of some thirty objects, where a radar image has a few."""


@dataclass(frozen=True)
class AnchorLoss:
    """The gain of each term is as published for 80 classes at 640 pixels; it is rescaled here.

    Attributes:
        by_cost: Choose among the candidates as YOLOv7 does. YOLOv5 takes them all.
    """

    box: float = 0.05
    classes: float = 0.5
    objectness: float = 1.0
    by_cost: bool = False

    def __call__(self, levels: Sequence[Tensor], strides: Sequence[int], anchors: Tensor, targets: Targets) -> Tensor:
        """The loss of one batch, from a `Predictor`'s logits and (levels, 3, 2) anchors in pixels."""
        lead, auxiliary = levels[: len(strides)], levels[len(strides) :]
        best = BEST_OVERLAPS * (2 if auxiliary else 1)
        near = find_candidates(lead, strides, anchors, targets)
        assigned = assign_by_cost(near, targets, best) if self.by_cost else assign_all(near, targets)
        loss = self._terms(lead, strides, near, assigned, targets)
        if auxiliary:  # the lead predictions choose for the auxiliary heads too, from more cells
            guide, own = (find_candidates(each, strides, anchors, targets, wide=True) for each in (lead, auxiliary))
            assigned = assign_by_cost(guide, targets, best)
            loss = loss + AUXILIARY_WEIGHT * self._terms(auxiliary, strides, own, assigned, targets)
        return loss * len(targets.labels) * 3 / len(strides)

    def _terms(
        self,
        levels: Sequence[Tensor],
        strides: Sequence[int],
        candidates: Candidates,
        assigned: tuple[Tensor, Tensor],
        targets: Targets,
    ) -> Tensor:
        positive, owner = assigned
        image = torch.arange(len(owner), device=owner.device)[:, None, None]
        share = positive / positive.sum((0, 2), keepdim=True).clamp(min=1)  # a mean within each level

        fit = complete_iou(candidates.xyxy, targets.xyxy[image, owner])
        loss = self.box * ((1 - fit) * share).sum()

        # A saturated box has no gradient, so it would stay wrong for good, and its object be learned as background.
        excess = (candidates.logits[..., :4].abs() - SATURATED).clamp(min=0).sum(-1) * candidates.valid
        loss = loss + self.box * excess.sum() / candidates.valid.sum().clamp(min=1)

        class_logits = candidates.logits[..., 5:]
        if (classes := class_logits.shape[-1]) > 1:
            one_hot = targets.labels[image, owner][..., None] == torch.arange(classes, device=owner.device)
            error = cross_entropy(class_logits, one_hot.float(), reduction="none").mean(-1)
            loss = loss + self.classes * classes / 80 * (error * share).sum()

        quality = fit.detach().clamp(min=0) * positive
        area = levels[0].shape[1] * levels[0].shape[2] * strides[0] ** 2
        for level, (logits, weight) in enumerate(zip(levels, LEVEL_WEIGHTS[len(levels)], strict=True)):
            objectness = logits[..., 4].flatten(1)
            wanted = torch.zeros_like(objectness)
            wanted.scatter_reduce_(1, candidates.index[:, level], quality[:, level], "amax")
            gain = SPARSE_SCENES * self.objectness * area / 640**2 * weight
            loss = loss + gain * cross_entropy(objectness, wanted)
        return loss
