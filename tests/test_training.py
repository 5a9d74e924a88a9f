import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import write
from oracles import stored_predictions
from safetensors.torch import load_file

import radarbench as rb
from radarbench.spec import IMAGE_AXES
from radarbench.training.augment import warp_images
from radarbench.training.targets import Targets

SMALL = """
    import os
    from torch import nn
    import radarbench as rb
    from radarbench.baselines.yolo.blocks import Conv
    from radarbench.baselines.yolo.detector import AnchorDetector
    from radarbench.baselines.yolo.head import Predictor
    from radarbench.baselines.yolo.loss import AnchorLoss

    class Small(nn.Module):
        steps = 0

        def __init__(self, classes):
            super().__init__()
            stem = nn.Sequential(Conv(3, 8, 3, 2), Conv(8, 16, 3, 2), Conv(16, 32, 3, 2), Conv(32, 32, 3))
            stem.append(nn.Dropout(0.02))
            self.levels = nn.ModuleList([stem, Conv(32, 32, 3, 2), Conv(32, 32, 3, 2)])
            self.predictor = Predictor([32] * 3, (8, 16, 32), classes)

        def forward(self, x):
            self.steps += self.training
            if self.steps == int(os.environ.get("DIE_AT_STEP", -1)):
                os._exit(9)
            return self.predictor([x := level(x) for level in self.levels])

    @rb.model("small", kind="detection", batch=8, lr=0.02)
    def small(spec):
        return AnchorDetector(Small(len(spec.classes)), (8, 16, 32), [(9, 9)] * 9, AnchorLoss(by_cost=True), refit=True)
"""
TORCHVISION = """
    from torch import nn
    from torchvision.models.detection import FCOS
    from torchvision.models.detection.anchor_utils import AnchorGenerator
    import radarbench as rb

    @rb.model("fcos", kind="detection", batch=8, lr=0.005)
    def fcos(spec):
        body = nn.Sequential(nn.Conv2d(1, 32, 8, 8), nn.ReLU())
        body.out_channels = 32
        anchors = AnchorGenerator(((8,),), ((1.0,),))
        return FCOS(body, 1 + len(spec.classes), 64, 64, [0.0], [1.0], anchor_generator=anchors, score_thresh=0.05)
"""


@pytest.fixture
def small():
    return write("small.py", SMALL)


def weights_of(record):
    return Path(record["path"]) / "model/fold0/part0/weights.safetensors"


def test_a_detector_learns_and_keeps_its_best_epoch(cli, boxes_folder, small):
    record = cli.detect(boxes_folder, small, "--epochs", 50)
    (curve,) = record["training"]["curves"]
    assert [point["epoch"] for point in curve] == list(range(1, 51)) and record["training"]["samples_seen"] == 1600
    assert record["validation"]["map50_95"] == pytest.approx(max(point["map50_95"] for point in curve), abs=0.06)
    assert record["metrics"]["map50"]["value"] > 0.85

    rows = cli.json("predict", record["path"], boxes_folder / "images/test", "--threshold", 0)
    scores = [
        sorted(found, reverse=True)[:20] for found in ([r["score"] for r in rows], stored_predictions(record)["score"])
    ]
    np.testing.assert_allclose(*scores, atol=1e-4)


def test_a_torchvision_detector_is_a_whole_adapter(cli, boxes_folder):
    record = cli.detect(boxes_folder, write("fcos.py", TORCHVISION), "--epochs", 40)
    assert record["metrics"]["map50"]["value"] > 0.5 and record["cost"]["macs"] > 64 * 64 * 32


def test_one_seed_repeats_and_two_differ(cli, boxes_folder, small):
    options = ("--epochs", 4)
    first, again = (cli.detect(boxes_folder, small, *options, "--runs", folder) for folder in "ab")
    other = cli.detect(boxes_folder, small, *options, "--seed", 1)
    assert first["id"] == again["id"] and weights_of(first).read_bytes() == weights_of(again).read_bytes()
    assert stored_predictions(first)["score"] != stored_predictions(other)["score"]


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(cli, boxes_folder, small):
    line = ["run", "--task", "heatmaps", "--data", str(boxes_folder), "--model", "small.py[batch=6]", "--epochs", "4"]
    killed = subprocess.run([sys.executable, "-m", "radarbench", *line], env={**os.environ, "DIE_AT_STEP": "9"})
    assert killed.returncode == 9 and not list(Path("runs").glob("*/record.json"))
    (checkpoint,) = Path("runs").rglob("checkpoint.safetensors")
    os.utime(checkpoint, (0, checkpoint.stat().st_mtime + 3600))  # as if it had taken an hour to get so far
    (resumed,), (unbroken,) = cli.json(*line), cli.json(*line, "--runs", "fresh")
    assert resumed["provenance"]["seconds"]["fit"] > 3600 > unbroken["provenance"]["seconds"]["fit"]
    assert "Resumed after 36 samples." in resumed["training"]["notes"]
    assert weights_of(resumed).read_bytes() == weights_of(unbroken).read_bytes()
    assert (resumed["id"], resumed["training"]["curves"]) == (unbroken["id"], unbroken["training"]["curves"])
    assert not list(Path("runs").rglob("checkpoint*"))


@pytest.mark.parametrize("form", ["run id", "run folder", "safetensors", "state dict"])
def test_training_can_start_from_weights(cli, boxes_folder, small, form):
    earlier = cli.detect(boxes_folder, small, "--epochs", 1)
    tensors = load_file(weights_of(earlier))
    torch.save({name.removeprefix("network."): tensor for name, tensor in tensors.items()}, "plain.pt")
    source = {"run id": earlier["id"][:8], "run folder": earlier["path"], "safetensors": weights_of(earlier)}
    write(boxes_folder / "classes.txt", "dim\nbright\nnew\n")
    record = cli.detect(boxes_folder, f"{small}[weights={source.get(form, 'plain.pt')},lr=1e-9]", "--epochs", 1)

    note, first_layer = record["training"]["notes"][0], "network.levels.0.0.0.weight"
    assert f"Loaded {len(tensors) - 8} of the model's {len(tensors)} tensors" in note
    assert "Skipped, of another shape: network.predictor.convs.0" in note and "anchors" in note
    torch.testing.assert_close(load_file(weights_of(record))[first_layer], tensors[first_layer])
    assert cli.json("leaderboard", "--task", "heatmaps", "--like", record["id"])[-1]["unranked"] == "pretrained"


class Trap:
    def __reduce__(self):
        return os.mkdir, ("sprung",)


@pytest.mark.filterwarnings("ignore:Detected pickle protocol")
def test_weights_never_run_code_and_must_fit(cli, boxes_folder, small):
    def refusal(file):
        return cli.refusal("run", "--task", "heatmaps", "--data", boxes_folder, "--model", f"{small}[weights={file}]")

    Path("trap.pt").write_bytes(pickle.dumps(Trap()))
    torch.save({"other": torch.ones(3)}, "other.pt")
    torch.save({"model": {}, "epoch": 3}, "nested.pt")
    assert "could run code" in refusal("trap.pt") and not Path("sprung").exists()
    assert "has no counterpart" in refusal("other.pt") and "not a plain state dict" in refusal("nested.pt")
    assert "damaged" in refusal(write("cut.safetensors", "abc"))


def test_divergence_is_reported(cli, boxes_folder, small):
    line = ("run", "--task", "heatmaps", "--data", boxes_folder, "--model", f"{small}[lr=1e30]", "--json")
    assert "Training diverged" in cli(*line, expect=1).err


def test_float_images_train_as_well_as_bytes(cli, boxes_folder, small):
    from PIL import Image

    for path in list(boxes_folder.rglob("*.png")):
        np.save(path.with_suffix(".npy"), np.asarray(Image.open(path)) / 1e4 - 90)
        path.unlink()
    record = cli.detect(boxes_folder, small, "--epochs", 50, "--size", 56)
    assert record["dataset"]["spec"]["dtype"] == "float32" and record["metrics"]["map50"]["value"] > 0.8
    assert json.dumps(cli.json("predict", record["id"], boxes_folder / "images/test")).count("bright") > 0


@pytest.mark.parametrize("flips", [(), ("x",), ("y",), ("x", "y")])
def test_boxes_follow_their_pixels_through_the_allowed_warps(flips):
    spec = rb.Spec((1, 48, 64), ("a",), IMAGE_AXES, flips=flips, zoom=0.3, shift=0.05)
    images = torch.zeros(64, *spec.shape)
    images[:, :, 8:18, 6:22] = 1
    torch.manual_seed(0)
    warped, targets = warp_images(images, Targets.of([rb.Boxes([[6, 8, 22, 18]], [0])] * 64, "cpu"), spec)
    assert targets.present.all()
    for image, xyxy in zip(warped[:, 0], targets.xyxy[:, 0], strict=True):
        rows, columns = np.nonzero(image.numpy() > 0.5)
        np.testing.assert_allclose(xyxy, [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], atol=0.6)
    assert [bool((targets.xyxy[:, 0, n] > half).any()) for n, half in enumerate((32, 24))] == [
        "x" in flips,
        "y" in flips,
    ]
