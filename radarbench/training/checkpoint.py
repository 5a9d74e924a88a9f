"""Checkpoints, from which a killed run goes on. Each is one safetensors file, replaced atomically."""

import json
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from .weights import write_tensors

WORK_PER_SAVE = 30
"""Train at least this many times as long as the last save took before saving again."""

LONGEST_GAP_SECONDS = 120
SECONDS_PER_PARAMETER = 1e-8
"""A guess at the first save, which writes four floats for each."""


@dataclass
class State:
    """How far training has come, and its best weights so far."""

    step: int = 0
    pieces: int = 1
    best_score: float = -math.inf
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float | None]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)


class Checkpoints:
    def __init__(
        self, folder: Path, network: nn.Module, optimiser: torch.optim.Optimizer, scaler: torch.amp.GradScaler
    ):
        self.path = folder / "checkpoint.safetensors"
        self.network, self.optimiser, self.scaler = network, optimiser, scaler
        self.saved_at = time.monotonic()
        self.save_took = SECONDS_PER_PARAMETER * sum(parameter.numel() for parameter in network.parameters())

    def overdue(self) -> bool:
        """Whether to save without waiting for the epoch's end."""
        return time.monotonic() - self.saved_at > max(LONGEST_GAP_SECONDS, WORK_PER_SAVE * self.save_took)

    def save_if_cheap(self, state: State) -> None:
        began = time.monotonic()
        if began - self.saved_at < WORK_PER_SAVE * self.save_took:
            return
        moments = {str(number): own for number, own in self.optimiser.state_dict()["state"].items()}
        sections = {"network": self.network.state_dict(), "best": state.best, **moments}
        tensors = {f"{section}/{name}": t for section, named in sections.items() for name, t in named.items()}
        figures = {**vars(state), "best": {}, "scaler": self.scaler.state_dict()}
        partial = self.path.with_suffix(".partial")
        write_tensors(tensors, partial, {"state": json.dumps(figures)})
        partial.replace(self.path)
        self.saved_at = time.monotonic()
        self.save_took = self.saved_at - began

    def restore(self) -> State:
        """Go back to the last checkpoint. With none, or one cut short by a power failure, start afresh."""
        sections: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                figures = json.loads(file.metadata()["state"])
                for key in file.keys():  # noqa: SIM118 (not a mapping)
                    section, name = key.split("/", 1)
                    sections[section][name] = file.get_tensor(key).clone()  # let go of the mapped file
        except (FileNotFoundError, SafetensorError):
            return State()
        self.network.load_state_dict(sections.pop("network"))
        if scaler := figures.pop("scaler"):
            self.scaler.load_state_dict(scaler)
        figures["best"] = sections.pop("best", {})
        moments = {int(number): own for number, own in sections.items()}
        self.optimiser.load_state_dict({**self.optimiser.state_dict(), "state": moments})
        # The fused optimiser walks memory in order, so each moment must be laid out as its parameter is.
        for parameter, own in self.optimiser.state.items():
            own.update({name: torch.empty_like(parameter).copy_(t) for name, t in own.items() if name != "step"})
        return State(**figures)
