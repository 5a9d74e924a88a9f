"""ResNet-18, fitted to a dataset's channels and axes."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torchvision.models import ResNet18_Weights, resnet18

from radarbench import Spec
from radarbench.dsp.views import real_view, view_shape
from radarbench.training.classification import Standardised
from radarbench.training.weights import from_torchvision


class ResNet(Standardised):
    def fetch(self, name: str) -> Mapping[str, Tensor]:
        own, given = self.network.state_dict(), from_torchvision(name, {"imagenet": ResNet18_Weights.DEFAULT})
        return {key: _middle_row(t) if t.ndim == 4 and own[key].shape[2] == 1 else t for key, t in given.items()}


def classifier(spec: Spec) -> Standardised:
    network = resnet18(num_classes=len(spec.classes), zero_init_residual=True)
    channels, *sides = view_shape(spec)
    network.conv1 = nn.Conv2d(channels, 64, 7, 2, 3, bias=False)
    convs = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]
    hooks = [conv.register_forward_pre_hook(_trim_if_one_row) for conv in convs]
    with torch.no_grad():
        network.eval()(torch.zeros(1, channels, sides[0] if len(sides) == 2 else 1, 1))
    for hook in hooks:
        hook.remove()
    return ResNet(network.train(), partial(_image, spec=spec))


def _trim_if_one_row(conv: nn.Conv2d, inputs: tuple[Tensor]) -> None:
    """On a map of one row, the kernel's other rows only ever meet padding."""
    if inputs[0].shape[2] == 1:
        conv.weight = nn.Parameter(_middle_row(conv.weight.detach()))
        conv.kernel_size, conv.padding = (1, conv.kernel_size[1]), (0, int(conv.padding[1]))


def _middle_row(kernel: Tensor) -> Tensor:
    return kernel[:, :, [kernel.shape[2] // 2]]


def _image(x: Tensor, spec: Spec) -> Tensor:
    view = real_view(x, spec)
    return (view if view.ndim == 4 else view[:, :, None]).contiguous(memory_format=torch.channels_last)
