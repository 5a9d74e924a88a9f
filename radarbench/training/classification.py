"""Torch classifiers on the training loop."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, Inputs, RunContext, Samples
from ..data.dataset import balancing_weights
from ..errors import RunError
from ..scoring.classification import ClassificationScorer
from ..settings import declared
from ..spec import Spec
from .adapter import Feed, TorchAdapter
from .augment import flip_samples
from .device import sent
from .loop import Lesson, Recipe
from .network import Network, some_of

LOPSIDED = 1.5
"""When one class is this many times as common as another, the classes are drawn equally often."""


class Classifier(Network):
    """Maps float samples, as stored, to (batch, classes) logits.

    Further parameters of `forward` receive the `aux` arrays of the same names.
    """

    def augment(self, x: Tensor, aux: dict[str, Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
        """Change a training batch, beyond the flips that the dataset allows."""
        return x, aux


class Standardised(Classifier):
    """Wraps a plain module, which sees samples scaled by the training split's mean and deviation.

    Args:
        front: Turns samples into what the module should see, ahead of the scaling. It learns nothing.
    """

    scale: Tensor
    not_pretrained = ("scale",)

    def __init__(self, network: nn.Module, front: Callable[[Tensor], Tensor] = torch.Tensor.float):
        super().__init__()
        self.network, self.front = network, front
        self.register_buffer("scale", torch.tensor([0.0, 1.0]))

    def prepare(self, train: Samples, run: RunContext) -> None:
        values = self.front(torch.tensor(some_of(train.x)).float()).double()
        self.scale.copy_(torch.tensor([values.mean().item(), values.std().item() or 1.0]))

    def forward(self, x: Tensor) -> Tensor:
        mean, deviation = self.scale.unbind()
        with torch.autocast(x.device.type, enabled=False):
            x = (self.front(x) - mean) / deviation
        logits: Tensor = self.network(x)
        return logits


class TorchClassifier(TorchAdapter[Classifier]):
    def __init__(self, module: nn.Module, spec: Spec, recipe: Recipe, start: Path | str | None):
        super().__init__(module if isinstance(module, Classifier) else Standardised(module), spec, recipe, start)
        self.wanted_aux = [name for name in declared(self.network.forward) if name in spec.aux]

    def lesson(self, train: Samples, val: Samples, metric: str) -> Lesson:
        return ClassificationLesson(self, train, val)

    def aux(self, inputs: Inputs, rows: Array | slice) -> dict[str, Tensor]:
        return {name: sent(inputs.aux[name][rows], self.device) for name in self.wanted_aux}

    def logits(self, network: Classifier, x: Tensor, aux: Mapping[str, Tensor]) -> Tensor:
        logits: Tensor = network(x, **aux)
        if logits.shape != (expected := (len(x), len(self.spec.classes))):
            raise RunError(f"The network gave logits of shape {tuple(logits.shape)}, not {expected}.")
        return logits.float()

    def probabilities(self, network: Classifier, inputs: Inputs) -> Array:
        chunks = self.chunks(len(inputs.x))
        logits = [self.logits(network, self.tensor(inputs.x[rows]).float(), self.aux(inputs, rows)) for rows in chunks]
        return torch.cat(logits).cpu().double().softmax(1).numpy()

    def outputs(self, x: Tensor) -> dict[str, Tensor]:
        """For export."""
        return {"probabilities": self.deployed(x).softmax(1)}

    def predict(self, test: Inputs) -> Array:
        with torch.no_grad(), self.tuned(test.x):
            return self.probabilities(self.deployed, test)


class ClassificationLesson(Lesson):
    def __init__(self, adapter: TorchClassifier, train: Samples, val: Samples):
        self.adapter, self.train, self.val = adapter, train, val
        self.size, self.feed = len(train.x), Feed(train.x, adapter.device)
        counts = np.bincount(train.y)
        lopsided = train.weights is None and counts.max() > LOPSIDED * counts[counts > 0].min()
        self.weights = balancing_weights([train.y]) if lopsided else train.weights

    def batch(self, rows: Array) -> Sequence[Tensor]:
        labels = sent(self.train.y[rows], self.adapter.device)
        return self.feed[rows], labels, *self.adapter.aux(self.train, rows).values()

    def loss(self, *batch: Tensor) -> Tensor:
        adapter, (x, labels, *aux) = self.adapter, batch
        changed = adapter.network.augment(
            flip_samples(x, adapter.spec), dict(zip(adapter.wanted_aux, aux, strict=True))
        )
        return nn.functional.cross_entropy(adapter.logits(adapter.network, *changed), labels)

    def validate(self) -> dict[str, float]:
        probabilities = self.adapter.probabilities(self.adapter.network, self.val)
        return ClassificationScorer(self.val.y, probabilities, self.adapter.spec.positive_index).plain()
