"""YOLOX's decoding, assignment (SimOTA) and loss."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from radarbench import Spec
from radarbench.training.detection import input_channels
from radarbench.training.targets import Targets

from ..yolo.assignment import BEST_OVERLAPS, cheapest
from ..yolo.csp import STRIDES
from ..yolo.detector import Yolo
from ..yolo.head import flattened
from ..yolo.overlap import iou
from .network import network

BOX_GAIN = 5.0
RADIUS = 1.5
"""In strides: a cell is near a box whose centre is within this of its own, on both axes."""

LARGEST_LOG_SIZE = 10.0


class YoloX(Yolo):
    def __init__(self, size: str, spec: Spec):
        super().__init__(network(size, input_channels(spec.shape[0]), len(spec.classes)), STRIDES)

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        logits, cells, strides = flattened(self(images), STRIDES)
        return decode(logits, cells, strides), logits[..., 4:5].sigmoid() * logits[..., 5:].sigmoid()

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        logits, cells, strides = flattened(self(images), STRIDES)
        xyxy, centres = decode(logits, cells, strides), (targets.xyxy[..., :2] + targets.xyxy[..., 2:]) / 2
        near = ((centres[:, :, None] / strides - cells - 0.5).abs() < RADIUS).all(-1) & targets.present[..., None]
        positive, owner = cheapest(logits, xyxy, near, targets, BEST_OVERLAPS)

        image = torch.arange(len(owner), device=owner.device)[:, None]
        overlap = iou(xyxy, targets.xyxy[image, owner])
        one_hot = targets.labels[image, owner][..., None] == torch.arange(logits.shape[-1] - 5, device=owner.device)
        classes = cross_entropy(logits[..., 5:], one_hot * overlap.detach()[..., None], reduction="none").sum(-1)
        objectness = cross_entropy(logits[..., 4], positive.float(), reduction="sum")
        return (((BOX_GAIN * (1 - overlap.square()) + classes) * positive).sum() + objectness) / positive.sum().clamp(
            min=1
        )


def decode(logits: Tensor, cells: Tensor, strides: Tensor) -> Tensor:
    centre, half = (logits[..., :2] + cells) * strides, logits[..., 2:4].clamp(max=LARGEST_LOG_SIZE).exp() * strides / 2
    return torch.cat([centre - half, centre + half], -1)
