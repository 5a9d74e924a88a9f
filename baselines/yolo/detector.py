"""An anchor-based YOLO as the training loop sees it: a network, its anchors, its loss and its decoding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from radarbench import Boxes, RunContext, Samples
from radarbench.training.detection import Detector, input_channels
from radarbench.training.targets import Targets

from .anchors import fit_anchors
from .head import ANCHORS_PER_CELL, decode_levels
from .loss import AnchorLoss
from .nms import SCORE_FLOOR, suppress


class Yolo(Detector):
    """Wraps a network that maps images to a tensor of logits for each of its levels, finest first."""

    in_published_order = True
    score_floor = SCORE_FLOOR

    def __init__(self, network: nn.Module, strides: Sequence[int]):
        super().__init__()
        self.network, self.strides = network, strides

    def fitted(self, images: Tensor) -> Tensor:
        """Padded to a multiple of the largest stride, with the channels and the layout that the network takes."""
        channels, height, width = images.shape[1:]
        if height % self.strides[-1] or width % self.strides[-1]:
            images = nn.functional.pad(images, (0, -width % self.strides[-1], 0, -height % self.strides[-1]))
        return images.expand(-1, input_channels(int(channels)), -1, -1).contiguous(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> list[Tensor]:
        levels: list[Tensor] = self.network(self.fitted(images))
        return levels

    def detect(self, images: Tensor) -> list[Boxes]:
        return suppress(*self.candidates(images), floor=self.score_floor)


class AnchorDetector(Yolo):
    """Wraps a network that ends in a `Predictor`.

    Args:
        anchors: (width, height) in pixels, three for each level, smallest first.
        refit: Replace the anchors by ones fitted to the training boxes.
    """

    anchors: Tensor
    not_pretrained = (*Detector.not_pretrained, "anchors")

    def __init__(
        self,
        network: nn.Module,
        strides: Sequence[int],
        anchors: Sequence[tuple[float, float]],
        criterion: AnchorLoss,
        refit: bool = False,
    ):
        super().__init__(network, strides)
        self.criterion, self.refit = criterion, refit
        self.register_buffer("anchors", torch.tensor(anchors).float().view(-1, ANCHORS_PER_CELL, 2))

    def prepare(self, train: Samples, run: RunContext) -> None:
        super().prepare(train, run)
        if self.refit:
            corners = np.concatenate([boxes.xyxy[~boxes.ignore] for boxes in train.y])
            fitted = fit_anchors(corners[:, 2:] - corners[:, :2], self.anchors.view(-1, 2).cpu().numpy())
            self.anchors.copy_(torch.from_numpy(fitted).view_as(self.anchors))
            run.note("Anchors fitted to the training boxes: " + " ".join(f"{w:.0f}x{h:.0f}" for w, h in fitted))

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        levels = self(images)
        with torch.autocast(images.device.type, enabled=False):
            return self.criterion(levels, self.strides, self.anchors, targets)

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        return decode_levels(self(images), self.strides, self.anchors)
