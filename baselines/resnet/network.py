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
        return from_torchvision(name, {"imagenet": ResNet18_Weights.DEFAULT})


def classifier(spec: Spec) -> Standardised:
    network = resnet18(num_classes=len(spec.classes), zero_init_residual=True)
    channels, *sides = view_shape(spec)
    network.conv1 = nn.Conv2d(channels, 64, 7, 2, 3, bias=False)
    for conv in network.modules():
        if len(sides) == 1 and isinstance(conv, nn.Conv2d):
            # On one row only a kernel's middle row meets the sample.
            conv.weight = nn.Parameter(conv.weight.detach()[:, :, [conv.kernel_size[0] // 2]])
            conv.kernel_size, conv.padding = (1, conv.kernel_size[1]), (0, int(conv.padding[1]))
    return ResNet(network, partial(_image, spec=spec))


def _image(x: Tensor, spec: Spec) -> Tensor:
    view = real_view(x, spec)
    return (view if view.ndim == 4 else view[:, :, None]).contiguous(memory_format=torch.channels_last)
