"""heatnet's decoding and loss."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench import Spec
from radarbench.training.detection import input_channels
from radarbench.training.targets import Targets

from ..yolo.detector import Yolo
from ..yolo.head import cell_grid
from ..yolo.overlap import complete_iou, iou
from .network import COARSEST, STRIDE, Pyramid

REACH = 5
"""Cells this far from a box's centre may answer for it."""

SPREAD, NARROWEST = 0.17, 0.4
"""Their say falls off as a bell, whose deviation is this share of the box's side, but at least so many cells."""

LARGEST_LOG_SIZE = 8.0


class HeatNet(Yolo):
    """Every cell near a centre learns the box, so that each sample teaches much, and no assignment has to settle."""

    in_published_order = False
    score_floor = 0.05  # its loss hardly presses the background below 0.02

    def __init__(self, spec: Spec, width: int):
        super().__init__(Pyramid(input_channels(spec.shape[0]), len(spec.classes), width), (STRIDE, COARSEST))

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        (logits,) = self(images)
        return _decode(logits, cell_grid(logits)).flatten(1, 2), logits[..., 4:].sigmoid().flatten(1, 2)

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        (logits,) = self(images)
        flat, true = logits.flatten(1, 2), targets.xyxy[:, :, None]
        cells, index, nearness = _near_centres(targets, *logits.shape[1:3])
        picked = flat.gather(1, index.flatten(1)[..., None].expand(-1, -1, flat.shape[-1]))
        boxes = _decode(picked.unflatten(1, index.shape[1:]), cells)
        share = nearness / nearness.sum(-1, keepdim=True).clamp(min=1e-9)
        box_loss = ((1 - complete_iou(boxes, true)) * share).sum() / targets.present.sum().clamp(min=1)

        # A score learns how good its cell's box is, so that suppression keeps the best.
        quality, scores = nearness * iou(boxes.detach(), true).sqrt(), flat[..., 4:].flatten(1)
        slot = index * (flat.shape[-1] - 4) + targets.labels[..., None]
        wanted = torch.zeros_like(scores).scatter_reduce(1, slot.flatten(1), quality.flatten(1), "amax")
        error = cross_entropy(scores, wanted, reduction="none") * (scores.sigmoid() - wanted).square()
        loss: Tensor = box_loss + error.sum() / nearness.sum().clamp(min=1)
        return loss


def _near_centres(targets: Targets, rows: int, columns: int) -> tuple[Tensor, Tensor, Tensor]:
    """(batch, boxes, cells, ...) each cell's column and row, its place in the flat map, and its nearness, 0 to 1."""
    low, high = (targets.xyxy[:, :, None] / STRIDE).split(2, -1)
    centre, steps = (low + high - 1) / 2, torch.arange(-REACH, REACH + 1, device=low.device)
    cells = centre.round() + torch.cartesian_prod(steps, steps)
    column, row = cells.long().unbind(-1)
    valid = (column >= 0) & (column < columns) & (row >= 0) & (row < rows) & targets.present[..., None]
    deviation = (SPREAD * (high - low)).clamp(NARROWEST, REACH / 2)
    nearness = (-0.5 * ((cells - centre) / deviation).square().sum(-1)).exp() * valid
    return cells, (row * columns + column) * valid, nearness / nearness.amax(-1, keepdim=True).clamp(min=1e-9)


def _decode(logits: Tensor, cells: Tensor) -> Tensor:
    reach = logits[..., :4].clamp(max=LARGEST_LOG_SIZE).exp() - 1
    return torch.cat([cells + 0.5 - reach[..., :2], cells + 0.5 + reach[..., 2:]], -1) * STRIDE
