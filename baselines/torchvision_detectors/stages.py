"""The losses of Faster R-CNN's two stages. They take torchvision's modules and settings, and equal its own."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss
from torchvision.ops import roi_align

from radarbench.dsp.arrays import beside
from radarbench.training.targets import Targets

from .assignment import decoded, encoded, overlaps, picked, sampled, survivors

POOLED_LEVELS = (2, 3, 4, 5)
"""Each has a stride of 2 to this power."""


def proposal_loss(
    rpn: Any, maps: Sequence[Tensor], anchors: Tensor, targets: Targets, sides: Sequence[int]
) -> tuple[Tensor, Tensor, Tensor]:
    """The first stage's loss, its (batch, n, 4) proposals, and which of those are not padding."""
    by_level = [[level.permute(0, 2, 3, 1).flatten(1) for level in own] for own in rpn.head(maps)]
    logits, changes = torch.cat(by_level[0], 1), torch.cat(by_level[1], 1).unflatten(1, (-1, 4))
    overlap = overlaps(targets, anchors)
    fit, owner = overlap.max(1)
    favourite = ((overlap == overlap.amax(2, keepdim=True)) & targets.present[..., None]).any(1)
    positive = (fit >= rpn.proposal_matcher.high_threshold) | favourite
    index, counted = _sample(rpn, positive, (fit < rpn.proposal_matcher.low_threshold) & ~positive)
    is_object = positive.gather(1, index)
    wanted = encoded(picked(targets.xyxy, owner.gather(1, index)), picked(anchors, index), rpn.box_coder.weights)
    error = binary_cross_entropy_with_logits(logits.gather(1, index), is_object.float(), reduction="none")
    loss = _mean(error + _box_error(picked(changes, index), wanted) * is_object, counted)

    with torch.no_grad(), torch.autocast(logits.device.type, enabled=False):
        boxes = decoded(changes, anchors).clamp(min=0).minimum(beside(logits, [sides[1], sides[0]] * 2))
        counts, kept = [level.shape[1] for level in by_level[0]], []
        for own_logits, own_boxes in zip(logits.split(counts, 1), boxes.split(counts, 1), strict=True):
            scores, best = own_logits.topk(min(rpn.pre_nms_top_n(), own_logits.shape[1]))
            ranked = picked(own_boxes, best)
            alive = survivors(ranked, rpn.nms_thresh) & (ranked[..., 2:] - ranked[..., :2] >= rpn.min_size).all(-1)
            kept.append((scores.masked_fill(~alive, -torch.inf), ranked))
        scores, boxes = (torch.cat(parts, 1) for parts in zip(*kept, strict=True))
        scores, best = scores.topk(min(rpn.post_nms_top_n(), scores.shape[1]))
    return loss, picked(boxes, best), scores > -torch.inf


def region_loss(heads: Any, maps: Sequence[Tensor], proposals: Tensor, real: Tensor, targets: Targets) -> Tensor:
    boxes, real = torch.cat([proposals, targets.xyxy], 1), torch.cat([real, targets.present], 1)
    fit, owner = overlaps(targets, boxes).max(1)
    positive = fit >= heads.proposal_matcher.high_threshold
    index, counted = _sample(heads, positive & real, ~positive & real)
    boxes, owner, positive = picked(boxes, index), owner.gather(1, index), positive.gather(1, index)
    logits, changes = heads.box_predictor(heads.box_head(_pooled(heads.box_roi_pool, maps, boxes)))
    labels = ((targets.labels.gather(1, owner) + 1) * positive).flatten()
    own_class = picked(changes.unflatten(1, (-1, 4)), labels[:, None]).view_as(boxes)
    wanted = encoded(picked(targets.xyxy, owner), boxes, heads.box_coder.weights)
    error = cross_entropy(logits, labels, reduction="none").view_as(positive)
    return _mean(error + _box_error(own_class, wanted) * positive, counted)


def _pooled(pool: Any, maps: Sequence[Tensor], boxes: Tensor) -> Tensor:
    """Every box is pooled from every level, and keeps the one that suits its size."""
    side = (boxes[..., 2:] - boxes[..., :2]).prod(-1).sqrt().view(-1, 1, 1, 1)
    level = (pool.canonical_level + (side / pool.canonical_scale).log2() + 1e-6).floor()
    level = level.clamp(POOLED_LEVELS[0], POOLED_LEVELS[-1])
    image = torch.arange(len(boxes), device=boxes.device)[:, None, None].expand_as(boxes[..., :1])
    regions = torch.cat([image, boxes], -1).flatten(0, 1)
    each = [
        roi_align(own, regions, pool.output_size, 0.5**power, pool.sampling_ratio) * (level == power)
        for own, power in zip(maps, POOLED_LEVELS, strict=False)
    ]
    pooled: Tensor = sum(each[1:], each[0])
    return pooled


def _sample(stage: Any, positive: Tensor, negative: Tensor) -> tuple[Tensor, Tensor]:
    return sampled(positive, negative, stage.fg_bg_sampler.batch_size_per_image, stage.fg_bg_sampler.positive_fraction)


def _box_error(changes: Tensor, wanted: Tensor) -> Tensor:
    return smooth_l1_loss(changes, wanted, reduction="none", beta=1 / 9).sum(-1)


def _mean(values: Tensor, counted: Tensor) -> Tensor:
    return (values * counted).sum() / counted.sum().clamp(min=1)
