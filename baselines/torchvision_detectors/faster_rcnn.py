"""Faster R-CNN, whose published sizes and counts are for images of 800 pixels."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from torch import Tensor, nn
from torchvision.models import ResNet101_Weights, resnet101
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.ops import MultiScaleRoIAlign

from radarbench import Spec
from radarbench.training.detection import input_channels
from radarbench.training.targets import Targets
from radarbench.training.weights import from_torchvision

from ..yolo.nms import SCORE_FLOOR
from .adapted import Adapted
from .stages import proposal_loss, region_loss

PUBLISHED_SIDE = 800
ANCHOR_SIDES = (32, 64, 128, 256, 512)
IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class FasterRcnn(Adapted):
    repeatable = False  # the repeatable RoIAlign needs a compiler, and many times the memory

    def __init__(self, spec: Spec):
        scale = max(spec.shape[1:]) / PUBLISHED_SIDE
        resnet = resnet101(zero_init_residual=True)
        resnet.conv1 = nn.Conv2d(input_channels(spec.shape[0]), 64, 7, 2, 3, bias=False)
        layers = {f"layer{n + 1}": str(n) for n in range(4)}
        count = partial(_fitted_count, scale=scale)
        network = FasterRCNN(
            BackboneWithFPN(resnet, layers, [256, 512, 1024, 2048], 256),
            len(spec.classes) + 1,
            rpn_anchor_generator=AnchorGenerator([(side * scale,) for side in ANCHOR_SIDES], [(0.5, 1.0, 2.0)] * 5),
            box_roi_pool=MultiScaleRoIAlign(list(layers.values()), 7, 2, canonical_scale=224 * scale),
            rpn_pre_nms_top_n_train=count(2000, 256),
            rpn_post_nms_top_n_train=count(2000, 128),
            rpn_pre_nms_top_n_test=count(1000, 256),
            rpn_post_nms_top_n_test=count(1000, 64),
            rpn_batch_size_per_image=count(256, 64),
            box_batch_size_per_image=count(512, 32),
            box_score_thresh=SCORE_FLOOR,
        )
        finals = [network.rpn.head.cls_logits, network.rpn.head.bbox_pred, *network.roi_heads.box_predictor.children()]
        super().__init__(network, spec, finals, *IMAGENET)

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        network: Any = self.network
        maps, anchors = self.features(images, network.rpn.anchor_generator)
        first, boxes, real = proposal_loss(network.rpn, maps, anchors, targets, images.shape[2:])
        return first + region_loss(network.roi_heads, maps, boxes, real, targets)

    def fetch(self, name: str) -> Mapping[str, Tensor]:
        tensors = from_torchvision(name, {"imagenet": ResNet101_Weights.DEFAULT})
        return {f"backbone.body.{key}": tensor for key, tensor in tensors.items()}


def _fitted_count(published: int, least: int, scale: float) -> int:
    """In proportion to the image's area, up to the published count."""
    return max(least, round(published * min(1.0, scale) ** 2))
