"""Training steps as CUDA graphs. On radar's small inputs a GPU otherwise spends most of a step waiting for Python."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

KNOWN_CODE = ("torch.", "torchvision.", "radarbench.", "ultralytics.")
Step = Callable[[Sequence[Tensor]], Tensor]


def replayable(network: nn.Module) -> bool:
    """A graph repeats kernels and skips Python, so it would freeze a counter or a draw from `random`.

    A class from elsewhere therefore has to vouch for itself, with `replayable = True`.
    """
    return all(
        getattr(code, "replayable", str(code.__module__).startswith(KNOWN_CODE))
        for layer in network.modules()
        for code in (layer, *layer._forward_hooks.values(), *layer._forward_pre_hooks.values())
    )


@dataclass(frozen=True)
class Graph:
    kernels: torch.cuda.CUDAGraph
    batch: list[Tensor]
    loss: Tensor

    def __call__(self, batch: Sequence[Tensor]) -> Tensor:
        torch._foreach_copy_(self.batch, list(batch))
        self.kernels.replay()
        return self.loss.clone()


class Replayer:
    """Calls `step` twice for each shape of batch, records the third call, and replays that from then on.

    The first call sets kernels up. If the second waits for the GPU, or takes much of its memory, nothing is recorded.
    """

    def __init__(self, step: Step, optimiser: torch.optim.Optimizer):
        self.step, self.optimiser, self.possible = step, optimiser, True
        self.graphs: dict[object, Graph] = {}
        self.calls: Counter[object] = Counter()
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def __call__(self, batch: Sequence[Tensor]) -> Tensor:
        shapes = tuple(part.shape for part in batch)
        self.calls[shapes] += 1
        if shapes not in self.graphs:
            if not self.possible:
                return self.step(batch)
            if self.calls[shapes] < 3:
                return self._rehearse(batch, watched=self.calls[shapes] == 2)
            self.graphs[shapes] = self._record([part.clone() for part in batch])
        return self.graphs[shapes](batch)

    def _rehearse(self, batch: Sequence[Tensor], watched: bool) -> Tensor:
        self.possible, usual = False, torch.cuda.current_stream()  # and so it stays, if memory runs out
        self.stream.wait_stream(usual)
        try:
            with torch.cuda.stream(self.stream), _waits() as waits:
                loss = self.step(batch)
        finally:
            usual.wait_stream(self.stream)
        self.possible = not (watched and waits) and torch.cuda.memory_reserved() < torch.cuda.mem_get_info()[0]
        return loss

    def _record(self, batch: list[Tensor]) -> Graph:
        kernels = torch.cuda.CUDAGraph()
        for group in self.optimiser.param_groups:
            group["capturable"] = True
        # The graphs share their memory, which is safe as nothing in it is read after the next replay.
        with torch.cuda.graph(kernels, self.pool, self.stream, "thread_local"):
            loss = self.step(batch)
        for group in self.optimiser.param_groups:
            group["capturable"] = False
        return Graph(kernels, batch, loss)


@contextmanager
def _waits() -> Iterator[list[str]]:
    """Afterwards, holds the place of each call that made the host wait for the GPU."""
    places: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        before = torch.cuda.get_sync_debug_mode()
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield places
        finally:
            torch.cuda.set_sync_debug_mode(before)
    places += [f"{w.filename}:{w.lineno}" for w in caught or () if "called a synchronizing" in str(w.message)]
