"""Pix2Pix on the one training loop."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import l1_loss, softplus

from radarbench import InputError, Inputs, RunContext, Samples
from radarbench.contract import Array
from radarbench.data.dataset import blank_samples
from radarbench.training.adapter import Feed, TorchAdapter
from radarbench.training.augment import flip_samples
from radarbench.training.loop import Lesson

from .networks import Generator, discriminator

L1_GAIN = 100.0


class Pix2Pix(TorchAdapter[Generator]):
    """The discriminator trains with the generator and is then dropped: it is neither saved nor priced."""

    def accept(self, train: Samples) -> None:
        if not len(_paired(train)):
            raise InputError(
                "pix2pix learns from noisy and noise-free pairs, and these training images have none. Put the "
                "twins, under the same names, in a folder 'clean' beside 'images' (clean/train/a.png for "
                "images/train/a.png), or use the step median, which needs none."
            )

    def fit(self, train: Samples, val: Samples, run: RunContext) -> None:
        super().fit(train, val, replace(run, metric="psnr"))
        delattr(self.network, "critic")
        run.note(f"pix2pix learned from {len(_paired(train)):,} pairs.")

    def lesson(self, train: Samples, val: Samples, metric: str) -> Lesson:
        self.network.add_module("critic", discriminator(self.spec.shape[0], self.network.width))
        self.move_to(self.device)
        return Pairs(self, train, val)

    def outputs(self, x: Tensor) -> dict[str, Tensor]:
        """On the scale of the stored values, and for bytes rounded."""
        low, high = self.deployed.value_range.unbind()
        values = low + (high - low) * self.deployed(self.deployed.scaled(x)).clamp(0, 1)
        return {"x": values.round() if self.spec.dtype == "uint8" else values}

    def transform(self, inputs: Inputs) -> Array:
        cleaned = blank_samples(inputs.x.shape, inputs.x.dtype)
        with torch.no_grad(), self.tuned(inputs.x):
            for rows in self.chunks(len(cleaned)):
                cleaned[rows] = self.outputs(self.tensor(inputs.x[rows]))["x"].cpu().numpy()
        return cleaned


class Pairs(Lesson):
    def __init__(self, adapter: Pix2Pix, train: Samples, val: Samples):
        assert train.clean is not None
        self.adapter, self.val, self.rows = adapter, val, _paired(train)
        self.size, self.feeds = len(self.rows), [Feed(x, adapter.device) for x in (train.x, train.clean)]

    def batch(self, rows: Array) -> Sequence[Tensor]:
        return [feed[self.rows[rows]] for feed in self.feeds]

    def loss(self, *batch: Tensor) -> Tensor:
        """Both players' losses in one sum, each with the other held fixed, so that one step updates both."""
        generator = self.adapter.network
        critic = generator.get_submodule("critic")
        true_pair = flip_samples(generator.scaled(torch.cat(batch, 1)), self.adapter.spec)
        noisy, clean = true_pair.chunk(2, 1)
        cleaned = generator(noisy)
        made_pair = torch.cat([noisy, cleaned], 1)
        judging = (softplus(-_verdict(critic, true_pair)) + softplus(_verdict(critic, made_pair.detach()))).mean() / 2
        fixed = {name: parameter.detach() for name, parameter in critic.named_parameters()}
        fooling = softplus(-_verdict(critic, made_pair, fixed)).mean()
        return judging + fooling + L1_GAIN * 2 * l1_loss(cleaned, clean)  # the gain is for values from -1 to 1

    def validate(self) -> dict[str, float]:
        adapter, generator, rows = self.adapter, self.adapter.network, _paired(self.val)
        if self.val.clean is None or not len(rows):
            return {"psnr": np.nan}
        error = 0.0
        for some in adapter.chunks(len(rows)):
            noisy, clean = (generator.scaled(adapter.tensor(x[rows[some]])) for x in (self.val.x, self.val.clean))
            error += float((generator(noisy).clamp(0, 1) - clean).square().mean((1, 2, 3)).sum())
        return {"psnr": -10 * np.log10(error / len(rows) + 1e-20)}


def _verdict(critic: nn.Module, pair: Tensor, parameters: dict[str, Tensor] | None = None) -> Tensor:
    stacked = (2 * pair - 1).contiguous(memory_format=torch.channels_last)
    logits: Tensor = torch.func.functional_call(critic, parameters or {}, stacked)
    return logits.float()


def _paired(samples: Samples) -> Array:
    return np.flatnonzero(
        np.full(len(samples.x), samples.clean is not None) if samples.paired is None else samples.paired
    )
