"""What every family of detectors must do."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision.models
from conftest import write, write_yolo
from PIL import Image

import radarbench as rb
from radarbench import registry
from radarbench.baselines.yolo.nms import suppress
from radarbench.choice import choose
from radarbench.pipeline import Pipeline, Stage
from radarbench.records.store import Store
from radarbench.scoring.detection import DetectionScorer
from radarbench.training.detection import TorchvisionStyle
from radarbench.training.fusing import fused
from radarbench.training.targets import Targets

# Parameters in training at 80 and at 5 classes; then input size, deployed parameters and BFLOPs at 80 classes.
PUBLISHED = {
    "yolov7-tiny": (6_228_762, 6_025_812, 640, 6_219_709, 13.70),
    "yolov7": (37_622_682, 37_218_132, 640, 36_905_341, 104.51),
    "yolov7-x": (71_347_394, 70_842_044, 640, 71_311_741, 189.67),
    "yolov7-w6": (82_312_436, 81_013_736, 1280, 70_394_300, 359.72),
    "yolov7-e6e": (166_408_884, 164_966_184, 1280, 151_687_420, 842.18),
    "yolov5-n": (1_872_157, 1_770_682, 640, 1_867_405, 4.47),
    "yolov5-s": (7_235_389, 7_033_114, 640, 7_225_885, 16.43),
    "yolov5-m": (21_190_557, 20_887_482, 640, 21_172_173, 48.87),
    "yolov5-l": (46_563_709, 46_159_834, 640, 46_533_693, 108.99),
    "yolov5-x": (86_749_405, 86_244_730, 640, 86_705_005, 205.45),
    "yolox-s": (8_968_255, None, 640, None, 26.8),
    "yolox-x": (99_071_455, 98_999_230, 640, 99_020_975, 281.41),
    "yolov3": (61_949_149, None, 416, None, 65.86),
    "yolov4": (64_363_101, None, 608, None, 128.39),
}
slow = pytest.mark.slow
needs_ultralytics = pytest.mark.skipif(not find_spec("ultralytics"), reason="the ultralytics extra is not installed")
SMALL = ["yolov7-tiny", "yolov5-n", "yolox-s", pytest.param("yolo11n", marks=needs_ultralytics), "heatnet"]
LARGE = ["yolov3", "ssd", "faster-rcnn-r101", "yolov7-w6"]
REST = sorted({*PUBLISHED, "yolov7-pm"} - {*LARGE, "yolov7-tiny", "yolov5-n", "yolox-s"})
SLOW_STARTERS = ["yolov5-l", "yolov5-x", "yolov7", "yolov7-x", "yolov7-pm", "yolov7-w6", "yolov7-e6e"]
EXTRA = [pytest.param(name, marks=[slow, needs_ultralytics]) for name in ("yolov8n", "yolo26n")]


def slowly(names):
    return [pytest.param(name, marks=slow) for name in names]


def built(model, shape=(3, 64, 64), classes=2):
    torch.manual_seed(0)
    spec = rb.Spec(shape, tuple(map(str, range(classes))))
    return Stage.build(choose(model, Store()).parts[0], spec).adapter.network


@pytest.mark.parametrize("model", PUBLISHED)
def test_parameters_in_training_are_the_published_ones(model):
    for classes, parameters in zip((80, 5), PUBLISHED[model], strict=False):
        with torch.device("meta"):
            assert parameters in (None, sum(p.numel() for p in built(model, classes=classes).parameters()))


@pytest.mark.parametrize(
    "model",
    ["yolov7-tiny", "yolov7-x", "yolov5-n", *slowly(sorted({*PUBLISHED} - {"yolov7-tiny", "yolov7-x", "yolov5-n"}))],
)
def test_deployed_cost_is_the_published_one(cli, model):
    size, parameters, bflops = PUBLISHED[model][2:]
    cost = cli.json("cost", "--model", model, "--classes", 80, "--size", size)
    assert parameters in (None, cost["params"]) and cost["input_shape"] == [3, size, size]
    assert cost["bflops"] == 2 * cost["macs"] / 1e9 == pytest.approx(bflops, rel=0.01)


def test_faster_rcnn_is_torchvisions():
    with torch.device("meta"):
        assert sum(p.numel() for p in built("faster-rcnn-r101", classes=5).parameters()) == 60_364_909


@pytest.mark.parametrize("model", [*SMALL, "yolov7", *LARGE, *slowly(sorted({*REST} - {"yolov7"})), *EXTRA])
def test_fusing_and_batching_change_no_output(model):
    network = built(model)
    images, boxes = torch.rand(4, 3, 70, 64), Targets.of([rb.Boxes([[5, 5, 30, 40]], [1])] * 4, "cpu")
    for norm in (layer for layer in network.modules() if isinstance(layer, torch.nn.BatchNorm2d)):
        norm.momentum = 0.7
        torch.nn.init.uniform_(norm.weight, 0.2, 0.6)
    with torch.no_grad():
        network.loss(images, boxes)  # moves the normalisation's statistics
        deployed, network = fused(network), network.eval()
        assert not any(isinstance(layer, torch.nn.BatchNorm2d) for layer in deployed.modules())
        if model in ("ssd", "faster-rcnn-r101"):  # their own outputs come sorted by near-equal scores
            deployed, network = (lambda x, own=own: [*own.network.backbone(x).values()] for own in (deployed, network))
        expected = network(images)
        torch.testing.assert_close(deployed(images), expected, atol=2e-3, rtol=1e-3)
        torch.testing.assert_close(deployed(images[:1]), [level[:1] for level in expected], atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("model", [*SMALL, *slowly(LARGE + REST), *EXTRA])
def test_sixteen_images_are_overfitted(model, tmp_path):
    size = 128 if model in ("yolov7-w6", "yolov7-e6e") else 64  # at least two cells at their stride of 64
    dataset = rb.load_data("heatmaps", data=write_yolo("set", {"": 16}), size=size)
    steps = 480 if model in SLOW_STARTERS else 200
    samples, spec = dataset.samples(np.arange(16)), rb.Spec(dataset.spec.shape, dataset.spec.classes)
    pipeline = Pipeline(choose(f"{model}[batch=8]", Store()))
    # The loop validates after every epoch; here an epoch is made of many copies, to spare that.
    copies = dataset.samples(np.tile(np.arange(16), 20))
    pipeline.fit(copies, samples, rb.RunContext(0, 8 * steps, spec, "map50", tmp_path), "", tmp_path)
    found = pipeline.predict(rb.Inputs(samples.x))
    assert DetectionScorer(samples.y, found, 2).plain()["map50"] >= 0.9
    alone = pipeline.predict(rb.Inputs(samples.x[3:4]))[0]
    assert np.allclose(alone.xyxy[alone.scores.argmax()], found[3].xyxy[found[3].scores.argmax()], atol=0.01)
    assert alone.scores.max() == pytest.approx(found[3].scores.max(), abs=1e-4)


@pytest.mark.parametrize("model", [*SMALL, *LARGE])
def test_any_channels_one_class_and_empty_batches_train(model):
    for channels, boxes in ((1, rb.Boxes([], [])), (2, rb.Boxes([[4, 4, 20, 30]], [0]))):
        network = built(model, (channels, 64, 64), classes=1)
        images = torch.rand(2, channels, 40, 64)
        network.loss(images, Targets.of([boxes, rb.Boxes([], [])], "cpu")).backward()
        assert all(p.grad.isfinite().all() for p in network.parameters() if p.grad is not None)
        with torch.no_grad():
            assert all(set(found.labels) <= {0} for found in network.eval().detect(images))


CROWD = [
    rb.Boxes([[5, 5, 30, 41], [20, 11, 61, 50], [41, 44, 46, 50.5]], [1, 0, 1]),
    rb.Boxes([], []),
    rb.Boxes([[9, 3, 60, 62]], [0]),
]


@pytest.mark.parametrize("model", ["ssd", "faster-rcnn-r101"])
def test_batched_losses_equal_torchvisions(model):
    network, images, targets = built(model), torch.rand(3, 3, 64, 64), Targets.of(CROWD, "cpu")
    for stage in (network.network.rpn, network.network.roi_heads) if model != "ssd" else ():
        stage.fg_bg_sampler.batch_size_per_image, stage.fg_bg_sampler.positive_fraction = 2000, 0.5  # all of them
    with torch.no_grad():
        expected = TorchvisionStyle.loss(network, images, targets)
        torch.testing.assert_close(network.loss(images, targets), expected, atol=0, rtol=1e-4)


@needs_ultralytics
def test_the_batched_loss_equals_ultralytics():
    network, images, targets = built("yolo11n"), torch.rand(3, 3, 64, 64), Targets.of(CROWD, "cpu")
    for tower in network.network.model[-1].cv2:  # boxes of about the right size, so that few overlaps tie at zero
        tower[-1].bias.data = -torch.arange(16.0).repeat(4) / 2
    with torch.no_grad():
        expected = network.package_loss(images, network.network(images), targets)
        torch.testing.assert_close(network.loss(images, targets), expected, atol=0, rtol=1e-4)


def test_suppression_keeps_what_one_pass_over_all_boxes_keeps():
    corner, scores = 40 * torch.rand(2, 2500, 2), torch.rand(2, 2500, 1)
    boxes = torch.cat([corner, corner + 8], 2)
    for found, own, score in zip(suppress(boxes, scores, 0.55), boxes, scores, strict=True):
        assert np.array_equal(found.xyxy, own[torchvision.ops.nms(own, score[:, 0], 0.55)[:300]])


@pytest.mark.parametrize("stored", ["rgb", "float"])
@pytest.mark.parametrize("model", ["cfar", "median+yolov5-n", "yolox-s", SMALL[3], *slowly(["yolov7-tiny", *LARGE])])
def test_colour_and_float_images_run_and_reload(cli, model, stored):
    folder = write_yolo("set", {"train": 12, "val": 4, "test": 4})
    write(folder / "labels/train/train000.txt", "")
    for path in list(folder.rglob("*.png")):
        pixels = np.array(Image.open(path))
        if stored == "rgb":
            Image.fromarray(np.stack([pixels, pixels // 2, 255 - pixels], -1)).save(path)
        else:
            np.save(path.with_suffix(".npy"), pixels / 4 - 90.0)
            path.unlink()
    record = cli.detect(folder, model, "--epochs", 2)
    assert record["cost"]["input_shape"] == [3 if stored == "rgb" else 1, 64, 64]
    assert all(
        row["x2"] <= 64 and row["y2"] <= 48 for row in cli.json("predict", record["path"], folder / "images/test")
    )


def test_published_weights_load_by_their_order(cli, boxes_folder):
    """Upstream names its tensors by layer number, and keeps anchors among them."""
    source = built("yolov5-n", classes=80).network.state_dict()
    upstream = {f"model.{n}.{name.rpartition('.')[2]}": t for n, (name, t) in enumerate(source.items())}
    upstream = (
        dict([*upstream.items()][:-6]) | {"model.24.anchors": torch.ones(3, 3, 2)} | dict([*upstream.items()][-6:])
    )
    torch.save(upstream, "upstream.pt")
    record = cli.detect(boxes_folder, "yolov5-n[weights=upstream.pt,lr=1e-12]", "--epochs", 1)
    assert record["model"]["pretrained"] and "of another shape: network.predictor" in record["training"]["notes"][0]
    kept = rb.load(record["path"]).pipelines[0].stages[0].adapter.network.network.state_dict()
    assert torch.allclose(kept["body.out32.merge.0.weight"], source["body.out32.merge.0.weight"])
    run = ("run", "--task", "heatmaps", "--data", boxes_folder, "--model")
    assert "upstream.pt is not this network" in cli.refusal(*run, "yolov5-s[weights=upstream.pt]")
    assert "No library serves coco weights" in cli.refusal(*run, "yolov5-n[weights=coco]")


@pytest.mark.parametrize(
    ("model", "name", "published"),
    [
        ("ssd", "imagenet", lambda models: models.vgg16()),
        ("ssd", "coco", lambda models: models.detection.ssd300_vgg16(weights_backbone=None)),
        ("faster-rcnn-r101", "imagenet", lambda models: models.resnet101()),
    ],
)
def test_torchvisions_weights_fit_the_backbones(model, name, published, monkeypatch):
    with torch.device("meta"):
        tensors = published(torchvision.models).state_dict()
        network = built(f"{model}[weights={name}]")
    monkeypatch.setattr(torchvision.models.WeightsEnum, "get_state_dict", lambda *_, **__: tensors)
    own, given = network.network.state_dict(), network.fetch(name)
    fitting = [key for key in given if key in own and own[key].shape == given[key].shape and "backbone" in key]
    assert len(fitting) == {"imagenet": 26 if model == "ssd" else 624, "coco": 47}[name]


@needs_ultralytics
def test_a_users_yaml_runs_and_is_kept_with_the_run(cli, boxes_folder):
    text = """
        nc: 80
        activation: nn.ReLU()
        backbone:
          - [-1, 1, Conv, [8, 3, 2]]
          - [-1, 1, Conv, [16, 3, 2]]
          - [-1, 1, Conv, [16, 3, 2]]
        head:
          - [[2], 1, Detect, [nc]]
        """
    first = cli.detect(boxes_folder, write("net.yaml", text), "--epochs", 1)
    assert (
        cli.detect(boxes_folder, write("net.yaml", text.replace("[8,", "[16,")), "--epochs", 1)["key"] != first["key"]
    )
    for old, new in (("nn.ReLU()", "open('sprung', 'w')"), ("Conv, [8", "torch_safe_load, [8"), ("[2]", "[7]")):
        assert "net.yaml" in cli.refusal("cost", "--model", write("net.yaml", text.replace(old, new)))
    Path("net.yaml").unlink()
    shutil.move(first["path"], "moved")
    assert len(rb.load("moved").predict([np.zeros((48, 64), np.uint8)])) == 1 and not Path("sprung").exists()
    assert any(isinstance(layer, torch.nn.SiLU) for layer in built("yolo11n").modules())


@needs_ultralytics
def test_ultralytics_leaves_the_process_and_the_users_settings_alone(tmp_path):
    script = """if True:
        import os, socket, torch, PIL.Image, radarbench as rb
        def state(): return dict(os.environ), torch.get_num_threads(), torch.save, PIL.Image.open
        def refuse(*_, **__): raise SystemExit("it reached for the network")
        socket.socket.connect = socket.getaddrinfo = refuse
        import torchvision
        before = state()
        print(round(rb.cost("yolo11n").bflops, 1), before == state())
    """
    home = {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | home, capture_output=True, text=True)
    assert done.stdout == "6.5 True\n", done.stderr
    assert not list(tmp_path.rglob("*ltralytics*"))


def test_without_the_extra_the_message_gives_the_install_command(cli, monkeypatch):
    from radarbench.baselines.ultralytics_models.library import library

    library.cache_clear()
    monkeypatch.setitem(sys.modules, "ultralytics.cfg", None)
    assert "pip install" in cli.refusal("cost", "--model", "yolo11n")


def test_the_papers_rows_are_all_models():
    (table,) = registry.tasks.get("heatmaps").reported
    assert len({choose(name, Store()).name for name in table.rows}) == 14
