"""Torch classifiers on the training loop."""

import inspect
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, Inputs, RunContext, Samples
from ..errors import RunError
from ..scoring.classification import ClassificationScorer
from ..spec import Spec
from .adapter import Feed, Network, TorchAdapter, some_of
from .augment import flip_samples
from .device import tuned
from .fusing import fused
from .loop import Lesson, Recipe


class Classifier(Network):
    """Maps float samples, as stored, to (batch, classes) logits.

    Further parameters of `forward` receive the `aux` arrays of the same names.
    """

    def sample_weights(self, train: Samples) -> Array | None:
        """How often to draw each training sample. By default, so that the classes come up equally."""
        counts = np.bincount(train.y)
        return None if counts.max() <= 1.5 * counts[counts > 0].min() else 1 / counts[train.y]


class Standardised(Classifier):
    """Wraps a plain module, which sees samples scaled by the training split's mean and deviation."""

    scale: Tensor
    not_pretrained = ("scale",)

    def __init__(self, network: nn.Module):
        super().__init__()
        self.network = network
        self.register_buffer("scale", torch.tensor([0.0, 1.0]))

    def prepare(self, train: Samples, run: RunContext) -> None:
        values = some_of(train.x)
        self.scale.copy_(torch.tensor([values.mean(dtype=float), values.std(dtype=float) or 1.0]))

    def forward(self, x: Tensor) -> Tensor:
        mean, deviation = self.scale
        logits: Tensor = self.network((x - mean) / deviation)
        return logits


class TorchClassifier(TorchAdapter[Classifier]):
    def __init__(self, module: nn.Module, spec: Spec, recipe: Recipe, start: Path | None):
        super().__init__(module if isinstance(module, Classifier) else Standardised(module), spec, recipe, start)
        self.wanted_aux = list(inspect.signature(self.network.forward).parameters)[1:]

    def lesson(self, train: Samples, val: Samples) -> Lesson:
        return ClassificationLesson(self, train, val)

    def logits(self, network: Classifier, x: Tensor, aux: Mapping[str, Array], rows: Array | slice) -> Tensor:
        logits: Tensor = network(x, **{name: self.tensor(aux[name][rows]) for name in self.wanted_aux if name in aux})
        if logits.shape != (expected := (len(x), len(self.spec.classes))):
            raise RunError(f"The network gave logits of shape {tuple(logits.shape)}, not {expected}.")
        return logits.float()

    def probabilities(self, network: Classifier, inputs: Inputs) -> Array:
        chunks = self.chunks(len(inputs.x))
        logits = [self.logits(network, self.tensor(inputs.x[rows]).float(), inputs.aux, rows) for rows in chunks]
        return torch.cat(logits).cpu().double().softmax(1).numpy()

    def predict(self, test: Inputs) -> Array:
        with torch.no_grad(), tuned(self.device):
            return self.probabilities(fused(self.network), test)


class ClassificationLesson(Lesson):
    def __init__(self, adapter: TorchClassifier, train: Samples, val: Samples):
        self.adapter, self.train, self.val = adapter, train, val
        self.size, self.feed = len(train.x), Feed(train.x, adapter.device)
        self.weights = adapter.network.sample_weights(train)

    def loss(self, rows: Array) -> Tensor:
        adapter = self.adapter
        logits = adapter.logits(adapter.network, flip_samples(self.feed[rows], adapter.spec), self.train.aux, rows)
        return nn.functional.cross_entropy(logits, adapter.tensor(self.train.y[rows]))

    def validate(self) -> dict[str, float]:
        return ClassificationScorer(self.val.y, self.adapter.probabilities(self.adapter.network, self.val)).plain()
