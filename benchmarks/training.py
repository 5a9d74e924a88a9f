"""Training and prediction against ultralytics: whole commands, on one export, with both scored by our scorer.

Both sides take all cores, so nothing else may run meanwhile.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

import radarbench as rb
from radarbench.contract import Array
from radarbench.data.detection.folders import Export
from radarbench.data.images import read_image
from radarbench.records.store import Store
from radarbench.trained import Trained
from radarbench.training.device import autocast

from .measuring import Timing, against, call, command, ours, real_data

LARGE = "yolo11l"
EPOCHS = 30 if torch.cuda.is_available() else 5
SIZES = {"gpr": 128, "ssdd": 256}
LADDER = (("cfar", 1), *(("heatnet", epochs) for epochs in (6, 10, 15, 30)))
"""The models and epochs that we try in turn, until we match the peer's score. Only the run that does is timed."""


@dataclass(frozen=True)
class Race:
    """On a dataset's YOLO export, at its card's size."""

    folder: Path
    name: str

    @classmethod
    def on(cls, name: str, folder: Path) -> Iterator["Race"]:
        if real_data(name):
            rb.export_data("heatmaps", folder / name, "yolo", dataset=name)
            yield cls(folder, name)

    def peer(self, work: str, *arguments: object) -> Timing:
        quiet = {"YOLO_CONFIG_DIR": str(self.folder), "YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false"}
        return command(Path(__file__).with_name("peer.py"), work, *arguments, times=1, **quiet)

    def theirs(self, model: str, epochs: int) -> tuple[Timing, float]:
        export, size, out = self.folder / self.name, SIZES[self.name], self.folder / f"{model}-{epochs}"
        timing = self.peer("train", model, export, size, epochs, out)
        self.peer("predict", export, size, out)
        return timing, rb.score("heatmaps", out / "found/labels", data=export, quiet=True).metrics[
            "map50_95"
        ].value or 0

    def own(self, model: str, epochs: int) -> tuple[Timing, rb.Record]:
        data = ("--data", self.folder / self.name, "--size", SIZES[self.name])
        return ours(
            "run", "--task", "heatmaps", *data, "--model", model, "--epochs", epochs, times=1
        ), Store().records()[-1]


def _same_network(race: Race, model: str, epochs: int) -> Iterator[str]:
    own, record = race.own(f"{model}[batch=16]", epochs)
    peer, score = race.theirs(model, epochs)
    scores = f"; mAP@0.5:0.95 {record.metrics['map50_95'].value:.3f} against {score:.3f}"
    target = 3 if "gpu" in record.provenance.hardware else 2
    yield against(f"Training `{model}`, {epochs} epochs of `{race.name}` (ultralytics)", own, peer, target, scores)


def _predict(trained: Trained, images: list[Array], batch: int) -> None:
    for first in range(0, len(images), batch):
        trained.predict(images[first : first + batch])


def small_network(folder: Path) -> Iterator[str]:
    """And then prediction, with the weights that each side trained."""
    for race in Race.on("gpr", folder):
        yield from _same_network(race, "yolo11n", EPOCHS)
        trained = rb.load(next(record for record in Store().records() if not record.model.elsewhere))
        images = [read_image(file) for file in Export(folder / "gpr/images/test").samples[:128]]
        for batch in (1, 32):
            own = call(partial(_predict, trained, images, batch))
            memory = race.peer(
                "time", folder / "gpr", SIZES["gpr"], out := folder / f"yolo11n-{EPOCHS}", batch
            ).megabytes
            peer = Timing(json.loads((out / "seconds.json").read_text("utf-8")), memory)
            yield against(f"Predicting 128 images with NMS, batch {batch} (ultralytics)", own, peer, 2)


def large_network(folder: Path) -> Iterator[str]:
    for race in Race.on("gpr", folder):
        yield from _same_network(race, LARGE, EPOCHS // 2)


def _time_to_score(name: str, folder: Path) -> Iterator[str]:
    for race in Race.on(name, folder):
        peer, goal = race.theirs("yolo11n", 30)
        for model, epochs in LADDER:
            own, record = race.own(model, epochs)
            if (score := record.metrics["map50_95"].value or 0) >= goal:
                break
        remark = f"; `{model}` has {score:.3f} after {epochs} epoch(s){', which is NOT enough' * (score < goal)}"
        yield against(f"Time to the {goal:.3f} of 30 epochs of `yolo11n` on `{name}`", own, peer, 4, remark)


def time_to_score_gpr(folder: Path) -> Iterator[str]:
    yield from _time_to_score("gpr", folder)


def time_to_score_ssdd(folder: Path) -> Iterator[str]:
    yield from _time_to_score("ssdd", folder)


def share_of_peak(folder: Path) -> Iterator[str]:
    """A training step is counted as three forward passes."""
    conv = torch.nn.Conv2d(256, 256, 3, padding=1).to(memory_format=torch.channels_last)
    x = torch.rand(16, 256, 32, 32).contiguous(memory_format=torch.channels_last)
    with torch.no_grad(), autocast("cpu"):
        peak = 2 * conv.weight.numel() * 16 * 32 * 32 / min(call(lambda: conv(x), 20).seconds) / 1e9
    (record,) = rb.run(
        "heatmaps", "yolov7-pm", budget="smoke", device="cpu", dataset="simulated[recordings=30]", quiet=True
    )
    rate = 3 * (record.cost.bflops or 0) * record.board.budget.samples / record.provenance.seconds["fit"]
    yield f"| Training `yolov7-pm` | {rate:.0f} GFLOP/s | one convolution: {peak:.0f} | {rate / peak:.0%} of it | |"


CASES = (small_network, large_network, time_to_score_gpr, time_to_score_ssdd, share_of_peak)
