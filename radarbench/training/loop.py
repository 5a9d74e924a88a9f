"""The training loop."""

import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..contract import Array, RunContext
from ..errors import RunError
from ..scoring.metrics import sign
from .checkpoint import Checkpoints, State
from .device import autocast, half_precision, seed_generators

WARM_UP = 0.1
USUAL_INPUTS = 256
"""A layer with this many inputs to each output learns at the recipe's own rate."""

LARGEST_FACTOR = 8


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
    def loss(self, rows: Array) -> Tensor:
        """The loss on these training samples. Draw any randomness from torch, which the loop seeds."""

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
    optimiser = _optimiser(network, recipe)
    scaler = torch.amp.GradScaler(enabled=half_precision(run.device) == torch.float16)
    checkpoints = Checkpoints(run.workdir, network, optimiser, scaler)
    state = checkpoints.restore()
    if state.step:
        run.curve[:] = state.curve
        run.note(f"Resumed after {state.step * batch:,} samples.")
    run.progress(state.step * batch)

    losses: list[Tensor] = []
    for rows in _batches(lesson, batch, run.seed, range(state.step, steps)):
        seed_generators(int(np.random.SeedSequence([run.seed, state.step]).generate_state(1)[0]), run.device)
        for group in optimiser.param_groups:
            group["lr"] = recipe.lr * group["factor"] * _schedule(state.step, steps)
        if not network.training:
            network.train()
        while (loss := _gradients(lesson, rows, state.pieces, scaler, run.device)) is None:
            optimiser.zero_grad()
            if 4 * state.pieces > batch:
                raise RunError(f"{run.device} is out of memory even for two samples at a time. Try a smaller --size.")
            state.pieces *= 2
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
        losses.append(loss)  # left on the device: reading it now would stall a GPU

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
    if state.pieces > 1:
        run.note(f"A batch did not fit in memory, so its gradients were accumulated over {state.pieces} parts.")
    network.load_state_dict(state.best)
    network.eval()


def timed(network: nn.Module, lesson: Lesson, recipe: Recipe, device: str) -> float:
    """Samples a second in the quicker of two passes forward and back; the first also sets the kernels up."""
    rows, seconds = np.arange(recipe.batch) % lesson.size, []
    network.train()
    for _ in range(2):
        began = time.perf_counter()
        loss = _gradients(lesson, rows, 1, torch.amp.GradScaler(enabled=False), device)
        float(0 if loss is None else loss)  # waits for a GPU
        seconds.append(time.perf_counter() - began)
    return len(rows) / min(seconds)


def _gradients(lesson: Lesson, rows: Array, pieces: int, scaler: torch.amp.GradScaler, device: str) -> Tensor | None:
    """Add up the gradients of a batch, piece by piece, and give its loss. None if memory ran out."""
    losses = []
    try:
        for some in np.array_split(rows, pieces):
            with autocast(device):
                loss = lesson.loss(some) / pieces
            scaler.scale(loss).backward()
            losses.append(loss.detach())
    except torch.OutOfMemoryError:
        return None
    return sum(losses[1:], losses[0])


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


def _optimiser(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    """AdamW, in which a tensor's learning rate follows the size that its values start at.

    Adam moves every value equally far, which is a large change for the small weights of a wide layer and hardly
    any for a bias or a gain. On a short schedule those would never arrive.
    """
    by_inputs = defaultdict(list)
    for parameter in (p for p in network.parameters() if p.requires_grad):
        by_inputs[parameter[0].numel() if parameter.squeeze().ndim > 1 else 1].append(parameter)
    groups = [
        {
            "params": parameters,
            "factor": (factor := min(LARGEST_FACTOR, math.sqrt(USUAL_INPUTS / inputs))),
            "weight_decay": recipe.decay / factor * (inputs > 1),
        }
        for inputs, parameters in by_inputs.items()
    ]
    return torch.optim.AdamW(groups, recipe.lr, betas=(0.9, 0.99), fused=True)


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
