"""heatnet's decoding and loss."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench import Spec
from radarbench.training.targets import Targets

from ..yolo.detector import Yolo
from ..yolo.head import cell_grid
from ..yolo.overlap import complete_iou, iou
from .network import STRIDE, Pyramid, X

REACH = X("REACH", 3)
SPREAD = X("SPREAD", 0.12)
BOX_GAIN = X("GAIN", 3.0)
LARGEST_LOG_SIZE = 8.0


class HeatNet(Yolo):
    in_published_order = False

    def __init__(self, spec: Spec, width: int):
        super().__init__(Pyramid(spec.shape[0], len(spec.classes), width), (STRIDE, 32))

    def fitted(self, images):
        return images

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        (logits,) = self(images)
        return _decode(logits, cell_grid(logits)).flatten(1, 2), logits[..., 4:].sigmoid().flatten(1, 2)

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        (logits,) = self(images)
        batch, rows, columns, outputs = logits.shape
        centre = (targets.xyxy[..., None, :2] + targets.xyxy[..., None, 2:]) / (2 * STRIDE) - 0.5
        size = (targets.xyxy[..., None, 2:] - targets.xyxy[..., None, :2]) / STRIDE
        steps = torch.arange(-REACH, REACH + 1, device=logits.device)
        cells = centre.round() + torch.cartesian_prod(steps, steps)  # (batch, boxes, cells, 2)
        column, row = cells.long().unbind(-1)
        valid = (column >= 0) & (column < columns) & (row >= 0) & (row < rows) & targets.present[..., None]
        index = (row * columns + column) * valid
        nearness = (
            -0.5 * ((cells - centre) / (SPREAD * size).clamp(X("MINS", 0.4), REACH / 2)).square().sum(-1)
        ).exp() * valid
        nearness = nearness / nearness.amax(-1, keepdim=True).clamp(min=1e-9)

        flat = logits.flatten(1, 2)
        picked = flat.gather(1, index.flatten(1)[..., None].expand(-1, -1, outputs)).unflatten(1, index.shape[1:])
        boxes, true = _decode(picked, cells), targets.xyxy[:, :, None]
        share = nearness / nearness.sum(-1, keepdim=True).clamp(min=1e-9)
        box_loss = ((1 - complete_iou(boxes, true)) * share).sum() / targets.present.sum().clamp(min=1)

        quality = nearness ** X("NP", 1.0) * iou(boxes.detach(), true) ** X("IP", 1.0)
        scores = flat[..., 4:].flatten(1)
        slot = index * (outputs - 4) + targets.labels[..., None]
        wanted = torch.zeros_like(scores).scatter_reduce(1, slot.flatten(1), quality.flatten(1), "amax")
        error = cross_entropy(scores, wanted, reduction="none")
        if X("FOCAL", 0.0):
            error = error * (scores.sigmoid() - wanted).abs() ** X("FOCAL", 0.0)
        return BOX_GAIN * box_loss + error.sum() / nearness.sum().clamp(min=1)


def _decode(logits: Tensor, cells: Tensor) -> Tensor:
    reach = logits[..., :4].clamp(max=LARGEST_LOG_SIZE).exp() - 1
    return torch.cat([cells + 0.5 - reach[..., :2], cells + 0.5 + reach[..., 2:]], -1) * STRIDE
