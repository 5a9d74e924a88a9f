"""An ultralytics network with our batches, suppression and pricing."""

from collections.abc import Mapping
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torchvision.ops import box_convert

from radarbench import InputError, Spec
from radarbench.data.cache import root
from radarbench.training.detection import input_channels
from radarbench.training.targets import Targets

from ..yolo.detector import Yolo
from ..yolo.head import flattened
from .library import library
from .loss import aligned_loss


class Ultralytics(Yolo):
    """`name` is for messages, and for fetching weights if the network is a `published` one."""

    in_published_order = False

    def __init__(self, config: dict[str, Any], spec: Spec, name: str, published: bool = False):
        package, conv = library(), library().nn.modules.Conv
        try:
            with patch.object(conv, "default_act", conv.default_act):  # a file's activation would outlive it
                network = package.nn.tasks.DetectionModel(
                    config, input_channels(spec.shape[0]), len(spec.classes), False
                )
        except Exception as error:  # whatever a user's layers raise when they do not fit together
            raise InputError(f"{name}: ultralytics cannot build this network: {error!r}") from error
        network.args = package.cfg.get_cfg()
        for layer in network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.momentum = 0.1  # as in our own networks, for short schedules
        super().__init__(network, sorted(map(int, network.stride)))
        self.name, self.published, self.head_strides = name, published, [*map(int, network.stride)]

    def forward(self, images: Tensor) -> list[Tensor]:
        return [self.network(self.fitted(images))[0]]

    def loss(self, images: Tensor, targets: Targets) -> Tensor:
        images = self.fitted(images)
        outputs = self.network(images)
        with torch.autocast(images.device.type, enabled=False):
            if "feats" not in outputs or outputs["boxes"].shape[1] == 4:  # as in yolo26: two heads, or no bins
                return self.package_loss(images, outputs, targets)
            _, cells, strides = flattened(
                [own.permute(0, 2, 3, 1)[..., :0] for own in outputs["feats"]], self.head_strides
            )
            sides, logits = outputs["boxes"].float().unflatten(1, (4, -1)), outputs["scores"].float()
            return aligned_loss(sides, logits, (cells + 0.5) * strides, strides, targets)

    def package_loss(self, images: Tensor, outputs: Any, targets: Targets) -> Tensor:
        sides = images.new_tensor(images.shape[:1:-1]).repeat(2)
        batch = {
            "img": images,
            "batch_idx": targets.present.nonzero()[:, 0].float(),
            "cls": targets.labels[targets.present][:, None].float(),
            "bboxes": box_convert(targets.xyxy[targets.present] / sides, "xyxy", "cxcywh"),
        }
        loss: Tensor = self.network.loss(batch, _in_fp32(outputs))[0].sum()  # type: ignore[operator]
        return loss

    def candidates(self, images: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(images.device.type, enabled=False):  # its decoding cannot be told from its body
            found = self(images)[0].mT
        return box_convert(found[..., :4], "cxcywh", "xyxy"), found[..., 4:]

    def fused(self) -> "Ultralytics":
        self.network.fuse(verbose=False)  # type: ignore[operator]
        return self

    def fetch(self, name: str) -> Mapping[str, Tensor]:
        """For imagenet, the classifier of the same family and size, whose backbone is this one's."""
        if not self.published:
            return super().fetch(name)
        package, file = library(), root() / "ultralytics" / f"{self.name}{'-cls' * (name == 'imagenet')}.pt"
        try:
            with patch.object(package.utils.downloads, "is_online", lambda: True):
                package.utils.downloads.attempt_download_asset(file)
            return dict(package.nn.tasks.load_checkpoint(file)[0].float().state_dict())
        except OSError as error:
            raise InputError(f"weights={name}: ultralytics could not fetch {file.name} ({error}).") from error


def _in_fp32(outputs: Any) -> Any:
    if isinstance(outputs, dict):
        return {name: _in_fp32(value) for name, value in outputs.items()}
    return outputs.float() if isinstance(outputs, Tensor) else [_in_fp32(value) for value in outputs]
