"""The training loop."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, RunContext
from ..errors import RunError
from ..scoring.metrics import sign
from .checkpoint import Checkpoints, State
from .device import autocast, seed_generators
from .replay import Replayer, Step, replayable
from .stepping import Stepper

WARM_UP = 0.1


@dataclass(frozen=True)
class Recipe:
    """The settings that every torch model takes."""

    batch: int = 16
    lr: float = 0.001
    decay: float = 0.05


class Lesson(ABC):
    """What the loop needs to know about a kind of learning.

    Attributes:
        size: The number of training samples.
        weights: If set, samples are drawn in proportion to these, not each once in an epoch.
    """

    size: int
    weights: Array | None = None

    @abstractmethod
    def batch(self, rows: Array) -> Sequence[Tensor]:
        """All that `loss` needs of these training samples: on the device, each with the samples on axis 0."""

    @abstractmethod
    def loss(self, *batch: Tensor) -> Tensor:
        """Draw any randomness from torch, which the loop seeds, and on the batch's own device."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Figures on the validation split. The one that the task ranks by picks the weights to keep."""


def train(network: nn.Module, lesson: Lesson, recipe: Recipe, run: RunContext) -> None:
    """Train `network` for the run's budget, and leave it with its best weights on validation.

    Each step's samples and randomness follow from the seed and the step's number alone, so a run that is
    resumed from a checkpoint ends exactly as an unbroken one.
    """
    batch = max(2, min(recipe.batch, run.samples))
    steps = max(1, run.samples // batch)
    stepper = Stepper(network, lesson.loss, recipe.decay, run.device)
    checkpoints = Checkpoints(run.workdir, network, stepper.optimiser, stepper.scaler)
    state = checkpoints.restore()
    stepper.pieces, step = state.pieces, _quickest(stepper, network)
    if state.step:
        run.curve[:] = state.curve
        run.note(f"Resumed after {state.step * batch:,} samples.")
    run.progress(state.step * batch)

    losses: list[Tensor] = []
    for rows in _batches(lesson, batch, run.seed, range(state.step, steps)):
        seed_generators(int(np.random.SeedSequence([run.seed, state.step]).generate_state(1)[0]), run.device)
        stepper.set_rate(recipe.lr * _schedule(state.step, steps))
        if not network.training:
            network.train()
        losses.append(_stepped(step, stepper, lesson.batch(rows)))

        state.pieces = stepper.pieces
        state.step += 1
        seen = state.step * batch
        run.progress(seen)
        epoch_over = seen % lesson.size < batch or state.step == steps
        if epoch_over or checkpoints.overdue():
            state.losses += torch.stack(losses).tolist()
            losses.clear()
            if not np.isfinite(state.losses).all():
                raise RunError(f"Training diverged: the loss is not finite. Try a lower lr than {recipe.lr:g}.")
            if epoch_over:
                _validate(network, lesson, state, run, seen)
            if state.step < steps:
                checkpoints.save_if_cheap(state)
    if isinstance(step, Replayer) and step.graphs:
        run.note("Its steps were replayed as CUDA graphs.")
    if state.pieces > 1:
        run.note(f"A batch did not fit in memory, so its gradients were accumulated over {state.pieces} parts.")
    network.load_state_dict(state.best)
    network.eval()


def timed(network: nn.Module, lesson: Lesson, recipe: Recipe, device: str) -> float:
    """Samples a second in the quickest of a few steps that change no weight; the first ones set the kernels up."""
    batch, seconds = lesson.batch(np.arange(recipe.batch) % lesson.size), []
    stepper = Stepper(network.train(), lesson.loss, recipe.decay, device)
    stepper.set_rate(0)
    step = _quickest(stepper, network)
    for _ in range(4 if isinstance(step, Replayer) else 2):
        began = time.perf_counter()
        float(_stepped(step, stepper, batch))  # waits for a GPU
        seconds.append(time.perf_counter() - began)
    return recipe.batch / min(seconds)


def _quickest(stepper: Stepper, network: nn.Module) -> Step:
    on_cuda = stepper.device.startswith("cuda")
    return Replayer(stepper, stepper.optimiser) if on_cuda and replayable(network) else stepper


def _stepped(step: Step, stepper: Stepper, batch: Sequence[Tensor]) -> Tensor:
    """Take the step, in more and more pieces until it fits in memory."""
    while True:
        with suppress(torch.OutOfMemoryError):
            return step(batch)
        if 4 * stepper.pieces > len(batch[0]):
            raise RunError(f"{stepper.device} is out of memory even for two samples at a time. Try a smaller --size.")
        stepper.pieces *= 2


def _validate(network: nn.Module, lesson: Lesson, state: State, run: RunContext, seen: int) -> None:
    network.eval()
    with torch.no_grad(), autocast(run.device):
        figures = lesson.validate()
    run.log(epoch=round(seen / lesson.size, 2), samples=seen, loss=float(np.mean(state.losses)), **figures)
    state.curve, state.losses = run.curve, []
    score = sign(run.metric) * figures[run.metric]
    # Ties, and a validation split that cannot be scored, go to the weights that have trained longer.
    if not score < state.best_score:
        state.best_score = -math.inf if math.isnan(score) else score
        state.best.clear()
        state.best.update({name: tensor.clone() for name, tensor in network.state_dict().items()})


def _schedule(step: int, steps: int) -> float:
    """The share of the full learning rate: up in a line over the warm-up, then down in a line to zero."""
    return min((step + 1) / max(1, WARM_UP * steps), (steps - step) / max(1, (1 - WARM_UP) * steps), 1)


def _batches(lesson: Lesson, batch: int, seed: int, steps: range) -> Iterator[Array]:
    """Cut the epochs, each shuffled and all laid end to end, into equal batches."""
    epoch, skip = divmod(steps.start * batch, lesson.size)
    queue = np.empty(0, np.int64)
    for _ in steps:
        while len(queue) < batch:
            random = np.random.RandomState([seed, epoch])
            if lesson.weights is None:
                order = random.permutation(lesson.size)
            else:
                order = random.choice(lesson.size, lesson.size, p=lesson.weights / lesson.weights.sum())
            queue, epoch, skip = np.concatenate([queue, order[skip:]]), epoch + 1, 0
        yield queue[:batch]
        queue = queue[batch:]
