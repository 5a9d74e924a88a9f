"""What torch detectors and classifiers share: starting, training, saving and pricing a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, RunContext, Samples
from ..errors import InputError
from ..records.schema import WEIGHTS, Cost
from ..scoring.cost import count_cost
from ..spec import Spec
from .device import choose_device, half_precision, sent, tuned
from .fusing import fused
from .loop import Lesson, Recipe, timed, train
from .network import Network
from .weights import read_tensors, start_from, write_tensors

VALUES_PER_CHUNK = 2**19
"""Prediction takes about this many input values at a time on a CPU, and 16 times as many elsewhere."""


class TorchAdapter[N: Network](ABC):
    """The adapter contract, for a network."""

    def __init__(self, network: N, spec: Spec, recipe: Recipe, start: Path | str | None):
        self.network, self.spec, self.recipe, self.start = network, spec, recipe, start
        self.device = "cpu"

    @abstractmethod
    def lesson(self, train: Samples, val: Samples, metric: str) -> Lesson: ...

    def fit(self, train_split: Samples, val: Samples, run: RunContext) -> None:
        if self.start:
            tensors = read_tensors(self.start) if isinstance(self.start, Path) else self.network.fetch(self.start)
            run.note(start_from(self.network, tensors, Path(self.start).name))
        self.network.prepare(train_split, run)
        self.move_to(run.device)
        precision = str(half_precision(run.device) or torch.float32).removeprefix("torch.")
        run.note(f"Training on {run.device} in {precision}, {self.recipe.batch} samples a batch.")
        with self.tuned():
            train(self.network, self.lesson(train_split, val, run.metric), self.recipe, run)

    def rate(self, train_split: Samples, run: RunContext) -> float:
        """Training samples a second, timed on a few steps that change no weight."""
        self.network.prepare(train_split, run)
        self.move_to(run.device)
        with self.tuned():
            return timed(self.network, self.lesson(train_split, train_split, run.metric), self.recipe, run.device)

    def tuned(self, x: Array | None = None) -> AbstractContextManager[None]:
        """For training, or for predicting `x`."""
        return tuned(self.device, self.network.repeatable, brief=x is not None and x.size <= VALUES_PER_CHUNK)

    @cached_property
    def deployed(self) -> N:
        return fused(self.network)

    def move_to(self, device: str) -> None:
        vars(self).pop("deployed", None)
        self.device = choose_device(device)
        self.network.to(self.device)
        for layer in self.network.modules():
            if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
                layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)

    def chunks(self, count: int) -> Iterator[slice]:
        """Slices in which to predict `count` samples."""
        values = VALUES_PER_CHUNK * (1 if self.device == "cpu" else 16)
        size = int(np.clip(values // np.prod(self.spec.shape), 1, 256))
        return (slice(first, first + size) for first in range(0, count, size))

    def tensor(self, x: Array) -> Tensor:
        return torch.tensor(x, device=self.device)

    def save(self, folder: Path) -> None:
        write_tensors(self.network.state_dict(), folder / WEIGHTS)

    def load(self, folder: Path) -> None:
        try:
            self.network.load_state_dict(read_tensors(folder / WEIGHTS))
        except RuntimeError as error:
            raise InputError(f"{folder / WEIGHTS} does not fit the model as its code now stands.") from error
        self.network.eval()
        vars(self).pop("deployed", None)

    def cost(self, spec: Spec) -> Cost:
        return count_cost(self.deployed if self.device == "cpu" else fused(self.network).cpu(), spec.shape)


class Feed:
    """Training samples, served as float tensors. They stay on a GPU if they take under a quarter of its memory."""

    def __init__(self, x: Array, device: str):
        self.x, self.device = x, device
        fits = device.startswith("cuda") and x.nbytes < torch.cuda.mem_get_info(device)[0] / 4
        self.resident = torch.tensor(x, device=device) if fits else None

    def __getitem__(self, rows: Array) -> Tensor:
        if self.resident is None:
            return sent(self.x[rows], self.device).float()
        return self.resident[sent(rows, self.device)].float()
