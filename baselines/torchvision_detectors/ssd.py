"""torchvision's SSD300 on VGG-16, freed from its fixed input size."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, smooth_l1_loss
from torchvision.models import VGG16_Weights
from torchvision.models.detection import SSD300_VGG16_Weights, ssd300_vgg16

from radarbench import Spec
from radarbench.training.detection import input_channels
from radarbench.training.targets import Targets
from radarbench.training.weights import from_torchvision

from ..yolo.nms import SCORE_FLOOR
from .adapted import Adapted
from .assignment import encoded, overlaps, picked

CAFFE = ((0.48235, 0.45882, 0.40784), (1 / 255,) * 3)
CONV5_FROM = 23
"""The place in VGG-16's layers from which SSD files them under its first extra block."""


class Ssd(Adapted):
    def __init__(self, spec: Spec, batch_norm: bool):
        classes = len(spec.classes) + 1
        network = ssd300_vgg16(
            weights_backbone=None,
            num_classes=classes,
            score_thresh=SCORE_FLOOR,
            detections_per_img=100,
            topk_candidates=200,
        )
        network.anchor_generator.steps = None  # a cell's place then follows from the size of its map
        backbone = network.backbone
        backbone.features[0] = nn.Conv2d(input_channels(spec.shape[0]), 64, 3, padding=1)
        for block in backbone.extra[-2:]:  # unpadded, they need a map of at least 5x5
            block[2].stride, block[2].padding = (2, 2), (1, 1)
        if batch_norm:
            for layers in [module for module in backbone.modules() if isinstance(module, nn.Sequential)]:
                _normalise(layers)
        heads = (network.head.classification_head, network.head.regression_head)
        super().__init__(network, spec, [conv for head in heads for conv in head.module_list], *CAFFE)
        with torch.no_grad():
            for conv in heads[0].module_list:  # nearly every default box is background
                conv.bias.view(-1, classes)[:, 0] = 4

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        """As torchvision's."""
        network: Any = self.network
        maps, anchors = self.features(images, network.anchor_generator)
        outputs, overlap = network.head(maps), overlaps(targets, anchors)
        # Each true box also takes the anchor that fits it best; of two that want the same one, the later has it.
        favourite = overlap.argmax(2, keepdim=True) == torch.arange(overlap.shape[2], device=images.device)
        rank = 2 + torch.arange(overlap.shape[1], device=images.device)[:, None]
        fit, owner = torch.where(favourite & targets.present[..., None], rank, overlap).max(1)
        positive = fit >= network.proposal_matcher.high_threshold

        wanted = encoded(picked(targets.xyxy, owner), anchors, network.box_coder.weights)
        box_error = smooth_l1_loss(outputs["bbox_regression"], wanted, reduction="none").sum(-1)
        labels = (targets.labels.gather(1, owner) + 1) * positive
        error = cross_entropy(outputs["cls_logits"].flatten(0, 1), labels.flatten(), reduction="none").view_as(labels)
        hardness = error.detach().masked_fill(positive, -torch.inf).argsort(1, descending=True).argsort(1)
        hard = hardness < network.neg_to_pos_ratio * positive.sum(1, keepdim=True)
        loss: Tensor = (box_error * positive + error * (positive | hard)).sum() / positive.sum().clamp(min=1)
        return loss

    def fetch(self, name: str) -> Mapping[str, Tensor]:
        tensors = from_torchvision(
            name, {"coco": SSD300_VGG16_Weights.DEFAULT, "imagenet": VGG16_Weights.IMAGENET1K_FEATURES}
        )
        if name == "coco":
            return tensors
        layers = ((key.split("."), tensor) for key, tensor in tensors.items() if key.startswith("features."))
        return {
            f"backbone.features.{n}.{sort}"
            if int(n) < CONV5_FROM
            else f"backbone.extra.0.{int(n) - CONV5_FROM}.{sort}": tensor
            for (_, n, sort), tensor in layers
        }


def _normalise(layers: nn.Sequential) -> None:
    """Put batch normalisation behind each convolution. Without it VGG hardly learns from scratch."""
    for place, layer in reversed(list(enumerate(layers))):
        if isinstance(layer, nn.Conv2d):
            layer.bias = None
            layers.insert(place + 1, nn.BatchNorm2d(layer.out_channels))
