"""The backscatter paper's network."""

from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

PAPER = rb.Citation(
    "One-Dimensional Convolutional Neural Network for Object Recognition Through Electromagnetic Backscattering in the "
    "Frequency Domain"
)
PAPERS_GRID = {"lr": "0.0001,0.001,0.01,0.1", "decay": "0.001,0.01,0.1", "batch": "2,4,8"}


@rb.model("cnn1d", kind="classification", batch=2, lr=0.001, cite=PAPER, search=PAPERS_GRID)
def cnn1d(spec: rb.Spec, kernels: int = 32, kernel_size: int = 16, hidden: int = 50) -> "nn.Module":
    """One convolution, max-pooling and two dense layers, as in the backscatter paper's Table 2."""
    from functools import partial

    from torch import nn

    from radarbench.dsp.views import real_view, series_shape
    from radarbench.training.classification import Standardised

    if min(kernels, kernel_size, hidden) < 1:
        raise rb.InputError("cnn1d: kernels, kernel_size and hidden must be at least 1.")
    channels, length = series_shape(spec, "cnn1d")
    size = max(1, min(kernel_size, length - 1))  # a thinned sweep may be shorter than the paper's kernel
    network = nn.Sequential(
        nn.Conv1d(channels, kernels, size),
        nn.ReLU(),
        nn.MaxPool1d(min(2, length)),
        nn.Flatten(),
        nn.Linear(kernels * max(1, (length - size + 1) // 2), hidden),
        nn.ReLU(),
        nn.Linear(hidden, len(spec.classes)),
    )
    return Standardised(network, partial(real_view, spec=spec))
