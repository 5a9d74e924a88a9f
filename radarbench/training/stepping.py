"""One update of a network's weights."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from .device import autocast, half_precision

USUAL_INPUTS = 256
"""A layer with this many inputs to each output learns at the recipe's own rate."""

LARGEST_FACTOR = 8


class Stepper:
    """AdamW, in which a tensor's learning rate follows the size that its values start at.

    Adam moves every value equally far, which is a large change for the small weights of a wide layer and hardly
    any for a bias or a gain. On a short schedule those would never arrive.

    Attributes:
        pieces: A batch's gradients are added up over this many parts of it.
    """

    def __init__(self, network: nn.Module, loss: Callable[..., Tensor], decay: float, device: str):
        self.loss, self.device, self.pieces = loss, device, 1
        by_inputs = defaultdict(list)
        for parameter in (p for p in network.parameters() if p.requires_grad):
            by_inputs[parameter[0].numel() if parameter.squeeze().ndim > 1 else 1].append(parameter)
        factors = [min(LARGEST_FACTOR, math.sqrt(USUAL_INPUTS / inputs)) for inputs in by_inputs]
        groups = [
            {"params": parameters, "weight_decay": decay / factor * (inputs > 1)}
            for (inputs, parameters), factor in zip(by_inputs.items(), factors, strict=True)
        ]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self.scaler = torch.amp.GradScaler(enabled=half_precision(device) == torch.float16)
        # The rates are a tensor, so that a CUDA graph sees them change.
        self.factors = torch.tensor(factors, dtype=torch.float32, device=device)
        self.rates = torch.zeros_like(self.factors)
        self.each_rate = self.rates.unbind()

    def set_rate(self, lr: float) -> None:
        torch.mul(self.factors, lr, out=self.rates)
        for group, rate in zip(self.optimiser.param_groups, self.each_rate, strict=True):
            group["lr"] = rate

    def __call__(self, batch: Sequence[Tensor]) -> Tensor:
        """Gives the loss, which is left on the device: reading it now would stall a GPU."""
        try:
            loss = self.gradients(batch)
            self.scaler.step(self.optimiser)
            self.scaler.update()
        finally:
            self.optimiser.zero_grad()
        return loss

    def gradients(self, batch: Sequence[Tensor]) -> Tensor:
        losses = []
        for piece in zip(*(part.tensor_split(self.pieces) for part in batch), strict=True):
            with autocast(self.device):
                loss = self.loss(*piece) / self.pieces
            self.scaler.scale(loss).backward()
            losses.append(loss.detach())
        return sum(losses[1:], losses[0])
