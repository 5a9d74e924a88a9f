import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import write, write_yolo
from PIL import Image, ImageOps

import radarbench as rb


def audit(cli, data, *options, task="heatmaps"):
    found = cli.json("audit", "--task", task, "--data", data, *options)
    return found | {finding["kind"]: finding for finding in found["findings"]}


def save(name, x):
    Path("set/images", name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(x[0]).save(f"set/images/{name}.png")
    write(f"set/labels/{name}.txt", "0 .5 .5 .2 .2")


@pytest.fixture(scope="module")
def simulated():
    return rb.load_data("heatmaps", "simulated[recordings=30]", size=100)


def test_a_clean_set_shows_nothing(cli, boxes_folder):
    assert audit(cli, boxes_folder)["findings"] == []


def test_each_sort_of_copy_is_found_and_set_aside(cli, simulated):
    for number, x in enumerate(simulated.x[::15]):
        save(f"{'test' if number < 8 else 'train'}/{number}", x)
    test = [Image.open(f"set/images/test/{number}.png") for number in range(5)]
    shutil.copy("set/images/test/0.png", "set/images/train/same.png")
    ImageOps.mirror(test[1]).save("set/images/train/mirrored.png")
    test[2].save("set/images/train/saved.jpg", quality=75)
    ImageOps.mirror(test[3]).resize((416, 416), Image.Resampling.BICUBIC).save("set/images/train/enlarged.png")
    test[4].point(lambda value: 0.8 * value + 20).save("set/images/train/brightened.png")
    found = audit(cli, "set")
    assert [found[kind]["leaked_test_samples"] for kind in ("exact", "mirrored", "near")] == [1, 1, 3]
    assert found["leaked_test_samples"] == 5 and found["counts"]["train"] + found["counts"]["val"] == 22


def test_nothing_is_flagged_between_independent_recordings(cli, simulated):
    for name, x in zip(simulated.ids, simulated.x, strict=True):
        save(f"{'test' if name < 'rec0006' else 'train'}/{name}", x)
    found = audit(cli, "set")
    assert found["leaked_test_samples"] == 0 and found["runs"]["samples"] > 0.9 * len(simulated)


def test_frames_dealt_at_random_are_found_by_their_pixels(cli, simulated, finder):
    for number, x in enumerate(simulated.x):
        save(f"{'test' if number % 5 == 2 else 'train'}/frame{number}", x)
    found = audit(cli, "set")
    assert found["leaked_test_samples"] > 0.9 * 90 and 25 <= found["runs"]["count"] <= 45
    record = cli.detect("set", finder)
    assert "split anew" in record["board"]["split"]["notes"][0] and "runs" in [f["kind"] for f in record["audit"]]


@pytest.mark.parametrize(("task", "dataset"), [("heatmaps", "[recordings=30]"), ("pedestrians", "[scenes=40]")])
def test_simulators_do_not_leak(task, dataset):
    found = rb.audit(task, dataset=f"simulated{dataset}")
    assert found.groups == next(finding.count for finding in found.findings if finding.kind == "groups")


def test_a_missing_class_and_a_telling_tag_are_named(cli):
    labels = np.arange(200) % 2
    np.savez("set.npz", x=np.random.RandomState(0).rand(200, 4), y=labels, site=labels * 3, day=np.arange(200) // 50)
    told = audit(cli, "set.npz", task="range-doppler")["findings"]
    assert [finding["kind"] for finding in told] == ["telling tag"] and "'site'" in told[0]["text"]
    for label in write_yolo("boxes").glob("labels/test/*.txt"):
        write(label, "0" + label.read_text()[1:])
    assert audit(cli, "boxes")["missing class"]["text"] == "The test split has no bright."


def test_the_known_leaks_of_real_data(cli, shared):
    ssdd = audit(cli, shared / "ssdd")
    assert (ssdd["leaked_test_samples"], ssdd["counts"]["test"]) == (10, 232)
    assert audit(cli, shared / "gpr")["sources"]["count"] == 285
    assert audit(cli, shared / "roboflow-export")["groups"] == 127
    assert audit(cli, shared / "rdrd.zip", task="range-doppler")["mirrored"]["count"] == 539
