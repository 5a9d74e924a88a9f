"""What torchvision's detectors need in order to take radar images, at their own size, in mixed precision."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.transform import GeneralizedRCNNTransform

from radarbench import Spec
from radarbench.dsp.arrays import beside
from radarbench.training.detection import TorchvisionStyle, input_channels


class Adapted(TorchvisionStyle):
    """`finals` are the layers whose outputs get decoded, which torchvision does in their precision."""

    def __init__(
        self, network: nn.Module, spec: Spec, finals: Iterable[nn.Module], mean: Sequence[float], std: Sequence[float]
    ):
        super().__init__(network)
        channels = input_channels(spec.shape[0])
        mean, std = (list(own) if channels == 3 else [own[1]] * channels for own in (mean, std))
        network.transform = AtOwnSize(0, 0, mean, std)
        for layer in finals:
            layer.register_forward_hook(_in_fp32)
        self.anchors: dict[object, Tensor] = {}

    def features(self, images: Tensor, generator: nn.Module) -> tuple[list[Tensor], Tensor]:
        """The backbone's maps, and the (1, n, 4) anchors that `generator` lays over them."""
        network: Any = self.network
        mean, std = (
            beside(images, own)[:, None, None] for own in (network.transform.image_mean, network.transform.image_std)
        )
        height, width = images.shape[2:]
        whole = network.transform.size_divisible
        padded = nn.functional.pad((images - mean) / std, (0, -width % whole, 0, -height % whole))
        maps = list(network.backbone(padded.contiguous(memory_format=torch.channels_last)).values())
        if (key := (height, width, images.device)) not in self.anchors:
            self.anchors[key] = generator(ImageList(padded[:1], [(height, width)]), [own[:1].float() for own in maps])[
                0
            ][None]
        return maps, self.anchors[key]


class AtOwnSize(GeneralizedRCNNTransform):  # type: ignore[misc]
    """Normalises, which also spreads a grey image over three channels, and pads; but never resizes."""

    def resize(self, image: Tensor, target: dict[str, Tensor] | None = None) -> tuple[Tensor, dict[str, Tensor] | None]:
        return image, target


def _in_fp32(layer: nn.Module, inputs: object, output: Tensor) -> Tensor:
    return output.float()
