"""Modules with the hooks that the training loop knows."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, RunContext, Samples
from ..errors import InputError

SAMPLES_FOR_STATISTICS = 512


class Network(nn.Module):
    not_pretrained: ClassVar[tuple[str, ...]] = ()
    """Names of the tensors that belong to the dataset, which `weights=` therefore leaves alone."""

    in_published_order: ClassVar[bool] = False
    """Whether its tensors come in the order of the published model's, which then load without renaming."""

    repeatable: ClassVar[bool] = True
    """Whether a GPU is held to kernels that give the same result each time."""

    def prepare(self, train: Samples, run: RunContext) -> None:
        """Called before the first step, to fit whatever gradients do not, such as anchors or scaling."""

    def fetch(self, name: str) -> Mapping[str, Tensor]:
        """The state dict for `weights=imagenet` or `weights=coco`. Nothing else ever calls for a download."""
        raise InputError(f"No library serves {name} weights for this model. Give weights= a file or an earlier run.")


class ImageNetwork(Network):
    """Takes images scaled to run from 0 to 1: bytes over their whole range, floats over the training split's."""

    value_range: Tensor
    not_pretrained: ClassVar[tuple[str, ...]] = ("value_range",)

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("value_range", torch.tensor([0.0, 255.0]))

    def prepare(self, train: Samples, run: RunContext) -> None:
        if train.x.dtype != "uint8":
            values = some_of(train.x)
            low, high = float(values.min()), float(values.max())
            self.value_range.copy_(torch.tensor([low, high if high > low else low + 1]))

    def scaled(self, x: Tensor) -> Tensor:
        low, high = self.value_range.unbind()
        return (x - low) / (high - low)


def some_of(x: Array) -> Array:
    """Evenly spread samples, enough to estimate the scale of the values from."""
    return np.asarray(x[:: max(1, len(x) // SAMPLES_FOR_STATISTICS)])
