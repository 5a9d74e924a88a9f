"""SqueezeNet on a series' scalogram, and an LSTM on the series itself."""

from collections.abc import Mapping
from functools import partial

import torch
from torch import Tensor, nn
from torchvision.models import SqueezeNet1_1_Weights, squeezenet1_1

from radarbench import InputError, Spec
from radarbench.dsp.views import real_view, series_shape
from radarbench.dsp.wavelets import scales_for, scalogram
from radarbench.training.classification import Standardised
from radarbench.training.weights import from_torchvision

IMAGE = (64, 224)
"""Scales by time steps."""


class SqueezeNet(Standardised):
    def fetch(self, name: str) -> Mapping[str, Tensor]:
        return from_torchvision(name, {"imagenet": SqueezeNet1_1_Weights.DEFAULT})


def squeezenet_on_scalograms(spec: Spec) -> Standardised:
    series_shape(spec, "squeezenet")
    network = squeezenet1_1(num_classes=len(spec.classes))
    network.classifier[2] = nn.Identity()  # a ReLU on two logits soon dies, and with it all learning
    return SqueezeNet(network, partial(_picture, spec=spec))


def _picture(x: Tensor, spec: Spec) -> Tensor:
    """Three channels, as the network was published: the same for a real series, and a complex one's own three."""
    series = real_view(x, spec)
    magnitudes = scalogram(series.flatten(0, 1), scales_for(spec.shape[0], IMAGE[0]))
    image: Tensor = nn.functional.adaptive_avg_pool1d(magnitudes, IMAGE[1]).unflatten(0, series.shape[:2])
    return image.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last)


class Recurrent(nn.Module):
    def __init__(self, channels: int, hidden: int, classes: int, last: bool):
        super().__init__()
        self.lstm, self.dense, self.last = nn.LSTM(channels, hidden, batch_first=True), nn.Linear(hidden, classes), last
        with torch.no_grad():
            self.lstm.get_parameter("bias_hh_l0")[hidden : 2 * hidden] += 1  # the forget gate starts open

    def forward(self, series: Tensor) -> Tensor:
        with torch.autocast(series.device.type, enabled=False):  # 16 bits drift over hundreds of steps
            outputs, _ = self.lstm(series.mT)
            logits: Tensor = self.dense(outputs[:, -1] if self.last else outputs.mean(1))
        return logits


def lstm_on_series(spec: Spec, hidden: int, last: bool) -> Standardised:
    if hidden < 1:
        raise InputError("lstm: hidden must be at least 1.")
    network = Recurrent(series_shape(spec, "lstm")[0], hidden, len(spec.classes), last)
    return Standardised(network, partial(real_view, spec=spec))
