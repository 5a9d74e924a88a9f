"""The cone-cylinder paper's three models, for any 1-D series of returns."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

    from .wavelet_svm import WaveletSvm

SQUEEZENET = rb.Citation(
    "SqueezeNet: AlexNet-level accuracy with 50x fewer parameters and <0.5MB model size",
    "Iandola, Forrest N. and others",
    2016,
    "https://arxiv.org/abs/1602.07360",
)


@rb.model("wavelet-svm", kind="classification")
def wavelet_svm(spec: rb.Spec) -> "WaveletSvm":
    """A support vector machine with a quadratic kernel, on mean Morlet magnitudes."""
    from .wavelet_svm import WaveletSvm

    return WaveletSvm(spec)


@rb.model("squeezenet", kind="classification", batch=8, lr=0.0005, cite=SQUEEZENET)
def squeezenet(spec: rb.Spec) -> "nn.Module":
    """torchvision's SqueezeNet 1.1, on Morlet scalograms."""
    from .networks import squeezenet_on_scalograms

    return squeezenet_on_scalograms(spec)


@rb.model("lstm", kind="classification", batch=16, lr=0.01)
def lstm(spec: rb.Spec, hidden: int = 100, last: bool = False) -> "nn.Module":
    """One LSTM layer and a dense one, on the mean of its outputs or only the last."""
    from .networks import lstm_on_series

    return lstm_on_series(spec, hidden, last)
