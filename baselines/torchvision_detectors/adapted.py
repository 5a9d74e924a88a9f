"""What torchvision's detectors need in order to take radar images, at their own size, in mixed precision."""

from collections.abc import Iterable, Sequence

from torch import Tensor, nn
from torchvision.models.detection.transform import GeneralizedRCNNTransform

from radarbench import Spec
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


class AtOwnSize(GeneralizedRCNNTransform):  # type: ignore[misc]
    """Normalises, which also spreads a grey image over three channels, and pads; but never resizes."""

    def resize(self, image: Tensor, target: dict[str, Tensor] | None = None) -> tuple[Tensor, dict[str, Tensor] | None]:
        return image, target


def _in_fp32(layer: nn.Module, inputs: object, output: Tensor) -> Tensor:
    return output.float()
