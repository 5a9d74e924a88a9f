"""Torch detectors on the training loop."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from ..contract import Array, Boxes, Inputs, Samples
from ..errors import InputError
from ..scoring.choosing import scorer_for
from ..spec import Spec
from .adapter import Feed, TorchAdapter
from .augment import warp_images
from .loop import Lesson, Recipe
from .network import ImageNetwork
from .targets import Targets


def input_channels(sample_channels: int) -> int:
    """Grey images enter as three equal channels, so that networks keep their published size and weights."""
    return 3 if sample_channels == 1 else sample_channels


class Detector(ImageNetwork):
    """A detector that handles whole batches of (batch, C, H, W) images, with values from 0 to 1.

    `forward(images)` is what gets priced: the network without decoding and suppression.
    """

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        raise NotImplementedError

    def detect(self, images: Tensor) -> list[Boxes]:
        raise NotImplementedError

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Before suppression: (batch, n, 4) xyxy boxes and their (batch, n, classes) scores."""
        raise InputError("This detector's decoding cannot be told from its suppression, so it has no ONNX form.")


class TorchvisionStyle(Detector):
    """Wraps a module that acts as torchvision's detectors do. To it, class 0 is the background."""

    def __init__(self, network: nn.Module):
        super().__init__()
        self.network = network

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        return tuple(found[key] for found in self.network(list(images)) for key in ("boxes", "labels", "scores"))

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        each = zip(targets.xyxy, targets.labels, targets.present, strict=True)
        losses = self.network(list(images), [{"boxes": b[real], "labels": c[real] + 1} for b, c, real in each])
        return torch.stack([*losses.values()] if isinstance(losses, dict) else [losses]).sum()

    def detect(self, images: Tensor) -> list[Boxes]:
        with torch.autocast(images.device.type, enabled=False):  # its decoding cannot be told from its body
            parts = [part.cpu().numpy() for part in self(images)]
        found = map(Boxes, parts[::3], [labels - 1 for labels in parts[1::3]], parts[2::3])
        return [boxes[boxes.labels >= 0] for boxes in found]


class TorchDetector(TorchAdapter[Detector]):
    def __init__(self, module: nn.Module, spec: Spec, recipe: Recipe, start: Path | str | None):
        super().__init__(module if isinstance(module, Detector) else TorchvisionStyle(module), spec, recipe, start)

    def lesson(self, train: Samples, val: Samples, metric: str) -> Lesson:
        return DetectionLesson(self, train, val, metric)

    def detect(self, network: Detector, x: Array) -> list[Boxes]:
        return [boxes for rows in self.chunks(len(x)) for boxes in network.detect(network.scaled(self.tensor(x[rows])))]

    def outputs(self, x: Tensor) -> dict[str, Tensor]:
        """For export."""
        return dict(zip(("boxes", "scores"), self.deployed.candidates(self.deployed.scaled(x)), strict=True))

    def predict(self, test: Inputs) -> list[Boxes]:
        """In fp32 throughout, so that an image's boxes depend neither on its batch nor on the hardware."""
        with torch.no_grad(), self.tuned(test.x):
            return self.detect(self.deployed, test.x)


class DetectionLesson(Lesson):
    def __init__(self, adapter: TorchDetector, train: Samples, val: Samples, metric: str):
        self.adapter, self.boxes, self.val, self.metric = adapter, train.y, val, metric
        self.size, self.feed = len(train.x), Feed(train.x, adapter.device)

    def batch(self, rows: Array) -> Sequence[Tensor]:
        targets = Targets.of([self.boxes[row] for row in rows], self.adapter.device)
        return self.feed[rows], targets.xyxy, targets.labels, targets.present

    def loss(self, *batch: Tensor) -> Tensor:
        network = self.adapter.network
        return network.loss(*warp_images(network.scaled(batch[0]), Targets(*batch[1:]), self.adapter.spec))

    def validate(self) -> dict[str, float]:
        found = self.adapter.detect(self.adapter.network, self.val.x)
        return scorer_for(self.metric, self.adapter.spec, self.val.y, found, self.val.tags).plain()
