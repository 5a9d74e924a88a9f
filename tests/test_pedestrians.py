import json
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import write
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import radarbench as rb
from radarbench.baselines.two_sensor.network import infrared_weight
from radarbench.scoring.miss_rate import MissRateScorer

RATES = ("miss_rate", "miss_rate_day", "miss_rate_night")
SMALL = ("--task", "pedestrians", "--dataset", "simulated[scenes=6]")


def plain_miss_rate(truth, found):
    """The protocol, a detection at a time."""
    outcomes = []
    for true, own in zip(truth, found, strict=True):
        free = ~true.ignore
        for row in np.argsort(-own.scores):
            box = own.xyxy[row]
            shared = (np.minimum(box[2:], true.xyxy[:, 2:]) - np.maximum(box[:2], true.xyxy[:, :2])).clip(0).prod(1)
            area = (box[2:] - box[:2]).prod()
            overlap = free * shared / (area + (true.xyxy[:, 2:] - true.xyxy[:, :2]).prod(1) - shared)
            if hit := overlap.max(initial=0) >= 0.5:
                free[overlap.argmax()] = False
            if hit or not (shared[true.ignore] / area >= 0.5).any():
                outcomes.append((-own.scores[row], hit))
    hits = np.array([hit for _, hit in sorted(outcomes)], bool)
    wanted, false = sum((~true.ignore).sum() for true in truth), (~hits).cumsum() / len(truth)
    missed = [1 - hits[false <= 10 ** (k / 4 - 2) + 1e-12].sum() / wanted for k in range(9)]
    return np.exp(np.log(np.maximum(missed, 1e-10)).mean())


@settings(max_examples=25)
@given(st.integers(0, 2**31))
def test_the_miss_rate_follows_the_protocol_also_when_reweighted(seed):
    random = np.random.RandomState(seed)
    corners = [random.uniform(0, 40, (random.randint(not n, 4), 2)) for n in range(30)]
    truth = [
        rb.Boxes(np.c_[c, c + 20], [0] * len(c), ignore=(random.rand(len(c)) < 0.3) * (n > 0))
        for n, c in enumerate(corners)
    ]
    moved = [np.tile(c, (2, 1))[random.rand(2 * len(c)) < 0.5] for c in corners]
    found = [
        rb.Boxes(np.c_[c, c + 20] + random.normal(0, 2, (len(c), 4)), [0] * len(c), random.rand(len(c))) for c in moved
    ]
    weights, light = np.r_[1, random.randint(3, size=29)], np.array(["day", "night"] * 15)
    figures = MissRateScorer(truth, found, 1, 0.5, light).weighted(np.array([np.ones(30), weights])).overall
    repeated = [[part[row] for row in np.arange(30).repeat(weights)] for part in (truth, found)]
    assert figures["miss_rate"] == pytest.approx([plain_miss_rate(truth, found), plain_miss_rate(*repeated)])
    assert figures["miss_rate_day"][0] == pytest.approx(plain_miss_rate(truth[::2], found[::2]))


def test_the_published_kaist_figures(cli, shared):
    golden = {
        "MLPD_result.txt": (7.5756, 7.9500, 6.9476),
        "MLPD_result.json": (7.5756, 7.9500, 6.9476),
        "MBNet-upstream_result.txt": (8.0110, 8.3354, 7.8919),
        "MBNet_result.txt": (8.1295, 8.2759, 7.8577),
    }
    line, records = ("score", "--task", "pedestrians", "--data", shared / "kaist/KAIST_annotation.json"), []
    for name, expected in golden.items():
        records.append(cli.json(*line, "--predictions", shared / "kaist/results" / name))
        assert [100 * records[-1]["metrics"][rate]["value"] for rate in RATES] == pytest.approx(expected, abs=1e-4)
    assert cli.json("leaderboard", "--task", "pedestrians", "--like", records[0]["id"])[0]["model"] == "MLPD_result"
    compared = cli.json("compare", records[0]["id"], records[-1]["id"])
    assert compared["better"] is None and "within the test set's noise" in compared["verdict"]


def pair(visible, infrared, seed=0, size=(64, 48)):
    random = np.random.RandomState(seed)
    for name, shape in ((visible, (48, 64, 3)), (infrared, size[::-1])):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.randint(255, size=shape, dtype=np.uint8)).save(name)


def test_kaists_folders_lists_and_text_labels(cli):
    frames = ["set00/V000/I00001", "set00/V000/I00002", "set03/V001/I00001", "set09/V000/I00019"]
    for seed, frame in enumerate(frames):
        video, _, name = frame.rpartition("/")
        pair(*(f"kaist/images/{video}/{side}/{name}.jpg" for side in ("visible", "lwir")), seed)
        Image.new("RGB", (640, 512)).save(f"kaist/images/{video}/lwir/{name}.jpg")
        Image.effect_noise((640, 512), 50).save(f"kaist/images/{video}/visible/{name}.jpg")
        rows = ["person 100 99 30 60 1", "person 200 99 30 54 0", "people 300 99 30 60 0", "person 2 99 30 60 0"]
        write(
            f"kaist/annotations_paired/{video}/visible/{name}.txt",
            "% bbGt version=3\n" + " 0 0 0 0 0 0\n".join([*rows, ""]),
        )
    write("kaist/imageSets/train-all-02.txt", f"{frames[0]}\n{frames[2]}\n")
    dataset = rb.load_data("pedestrians", data="kaist", size=64)
    assert dataset.splits.tolist() == ["train", "train", "test"] and dataset.tags["light"].tolist() == [
        "day",
        "night",
        "night",
    ]
    assert dataset.y[0].xyxy[~dataset.y[0].ignore].tolist() == [[100, 99, 130, 159]] and dataset.x.shape == (
        3,
        4,
        64,
        64,
    )
    line = ("score", "--task", "pedestrians", "--data", "kaist", "--predictions")
    assert cli.json(*line, write("none.txt", ""))["metrics"]["miss_rate"]["value"] == 1
    assert cli.json(*line, write("one.txt", "1,100,99,30,60,0\n"))["metrics"]["miss_rate_night"]["value"] < 1e-9


def test_paired_folders_need_partners_of_one_size(cli):
    for seed in range(3):
        pair(f"set/visible/{seed}.png", f"set/infrared/{seed}.png", seed)
        write(f"set/labels/{seed}.txt", "0 .5 .5 .25 .5")
    dataset = rb.load_data("pedestrians", data="set")
    assert (dataset.x[2, 3, :48] == Image.open("set/infrared/2.png")).all() and dataset.y[2].xyxy.tolist() == [
        [24, 12, 40, 36]
    ]
    audit = ("audit", "--task", "pedestrians", "--data", "set")
    pair("set/visible/1.png", "set/infrared/1.png", size=(32, 24))
    assert "1.png is 64x48, but its partner" in cli.refusal(*audit)
    Path("set/visible/1.png").unlink()
    assert "1.png has no visible partner" in cli.refusal(*audit)


def test_llvip_has_its_published_counts(shared):
    dataset = rb.load_data("pedestrians", data=shared / "llvip", size=64)
    assert (dataset.x.shape, sum(map(len, dataset.y))) == ((50, 4, 64, 64), 222)


def test_the_fusion_weight_moves_to_infrared_as_the_visible_image_goes_dark():
    dataset = rb.load_data("pedestrians", "simulated[scenes=6,night=0,fog=0]")
    pairs = torch.tensor(dataset.x[::5]) / 255
    weights = [
        infrared_weight(pairs * torch.tensor([light] * 3 + [1])[:, None, None]) for light in (1, 0.3, 0.1, 0.02, 0)
    ]
    assert (torch.stack(weights).diff(dim=0) > 0).all() and weights[0].mean() < 0.55 and weights[-1].min() > 0.99


def test_version_1_is_frozen():
    dataset = rb.load_data("pedestrians", "simulated[scenes=40]")
    summary = [
        dataset.x[:, :3].mean(),
        dataset.x[:, 3].mean(),
        sum(map(len, dataset.y)),
        (dataset.tags["light"] == "night").sum(),
    ]
    assert summary == pytest.approx([79.935, 77.629, 379, 90], abs=0.05)


@pytest.mark.parametrize("model", ["ef-dem-yolo", "infrared+yolov5-n", "visible+cfar", "yolov5-n"])
def test_any_detector_runs_on_pairs_and_predicts_on_new_ones(cli, model):
    (record,) = cli.json("run", *SMALL, "--model", model, "--epochs", 2, "--size", 64)
    assert record["board"]["rank_by"] == "miss_rate" and record["cost"]["input_shape"] == [4, 64, 64]
    pair("new/visible/a.png", "new/infrared/a.png")
    assert "in 1 file(s)" in cli("predict", record["path"], "new", "--out", "found.json").out
    assert all(row["x2"] <= 64 for row in json.loads(Path("found.json").read_text()))


def test_a_lower_miss_rate_ranks_higher(cli):
    write(
        "oracle.py",
        """
        import radarbench as rb

        @rb.model("oracle", kind="detection")
        class Oracle:
            def __init__(self, blind: bool = False):
                self.blind = blind

            def fit(self, train, val, run):
                pass

            def predict(self, test):
                known = rb.load_data("pedestrians", "simulated[scenes=6]")
                truth = {x.tobytes(): boxes[: 0 if self.blind else None] for x, boxes in zip(known.x, known.y)}
                return [truth[x.tobytes()] for x in test.x]
        """,
    )
    (record, _) = cli.json("run", *SMALL, "--model", "oracle.py[blind=true]", "--model", "oracle.py")
    rows = cli.json("leaderboard", "--task", "pedestrians", "--like", record["id"])
    assert [(row["model"], round(row["miss_rate"])) for row in rows] == [("oracle", 0), ("oracle[blind=True]", 1)]
