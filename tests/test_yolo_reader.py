import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import write, write_sample, write_yolo
from PIL import Image

import radarbench as rb


def read(path, **options):
    return rb.load_data("heatmaps", data=path, **options)


def split_sizes(dataset):
    return {str(name): int(count) for name, count in zip(*np.unique(dataset.splits, return_counts=True), strict=True)}


def one_image(labels):
    """A 100 x 50 image with this label file, beside another."""
    root = write_yolo("one", {"": 2}, "{number}", size=(100, 50))
    (root / "labels" / "0.txt").write_bytes(labels if isinstance(labels, bytes) else labels.encode())
    return root


@pytest.mark.parametrize(
    "labels",
    [
        "1 0.5 0.4 0.2 0.4",
        "\ufeff1 0.5 0.4 0.2 0.4\r\n\r\n",
        "# class x y w h\n1.0\t.5\t4e-1\t0.2\t0.4  \n",
        "1,0.5,0.4,0.2,0.4\n,,,,\n",
        "1, 0.5, 0.4, 0.2, 0.4",
        "1;0,5;0,4;0,2;0,4",
        "1 0,5 0,4 0,2 0,4",
        "1 0.4 0.2 0.6 0.2 0.5 0.6",
        "1 0.5 0.4 0.2 0.4\n1 0.5 0.4 0.2 0.4\n0 0.3 0.3 0 0.1",
    ],
)
def test_a_label_reads_the_same_however_it_is_typed(labels):
    boxes = read(one_image(labels)).y[0]
    np.testing.assert_allclose(boxes.xyxy, [[40, 10, 60, 30]])
    assert boxes.labels.tolist() == [1]


def test_a_box_a_little_outside_is_clipped_and_counted():
    dataset = read(one_image("0 0.5 0.5 0.2 1.0004"))
    assert dataset.y[0].xyxy[0, [1, 3]].tolist() == [0, 50]
    assert dataset.repairs == {"boxes clipped to their image": 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 0.5 0.5 0.2", "expected 5 values"),
        ("0 0.5 0.5 0.2 0.2 0.9", "found 6"),
        ("ship 0.5 0.5 0.2 0.2", "'ship' is not a number"),
        ("0 nan 0.5 0.2 0.2", "'nan' is not a number"),
        ("2 0.5 0.5 0.2 0.2", "from 0 to 1"),
        ("0.5 0.5 0.5 0.2 0.2", "whole number"),
        ("0 50 25 20 10", "not pixels"),
        ("0 0.5 0.5 -0.01 0.2", "negative"),
    ],
)
def test_a_broken_line_is_named(cli, line, cause):
    root = one_image(f"0 0.5 0.5 0.2 0.2\n\n{line}\n")
    message = cli.refusal("run", "--task", "heatmaps", "--data", root, "--model", "yolov7-tiny")
    assert f"{Path('labels/0.txt')}, line 3" in message and cause in message


def test_an_edited_label_is_seen_at_once():
    assert read(one_image("0 0.5 0.4 0.2 0.4")).y[0].labels.tolist() == [0]
    assert read(one_image("1 0.5 0.4 0.2 0.4")).y[0].labels.tolist() == [1]


def test_images_keep_their_proportions_and_boxes_follow_them():
    dataset = read(write_yolo("wide", {"": 3}, size=(128, 64)), size=64)
    samples = dataset.samples(np.arange(3))
    for image, boxes in zip(samples.x[:, 0], samples.y, strict=True):
        rows, columns = np.nonzero(image > 100)
        np.testing.assert_allclose(
            boxes.xyxy[0], [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], atol=1
        )
        assert np.ptp(image[32:]) == 0


@pytest.mark.parametrize(
    "config",
    [
        "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: [no, b]",
        "path: /home/else/data\nTrain: train/images\nvalid: valid\nnames:\n  0: 'no'\n  1: b",
        "train: C:\\data\\train\\images\nval: [/x/y/valid/images]\ntest: valid/images\nnames: [no, b]",
        "train: train.txt\nval: valid/images\ntest: valid/images\ndownload: rm -rf .\nnames: [no, b]",
        "names: [no, b]",
    ],
)
def test_layouts_as_tools_write_them(config):
    random = np.random.RandomState(0)
    for split, name in [("train", "a"), ("train", "b"), ("valid", "c")]:
        write_sample(Path(f"set/{split}/images/{name}.PNG"), Path(f"set/{split}/labels/{name}.txt"), random)
    write("set/train/images/._a.PNG", "litter")
    write("set/train.txt", "./train/images/a.PNG\n\n/elsewhere/set/train/images/b.PNG\n")
    write("set/data.yaml", config)
    dataset = read("set")
    assert dataset.spec.classes == ("no", "b")
    assert len(dataset) - split_sizes(dataset).get("test", 0) == 3 and split_sizes(dataset)["train"] == 2


def test_labels_may_lie_beside_their_images():
    write_sample(Path("flat/a.jpg"), Path("flat/a.txt"), np.random.RandomState(0))
    shutil.copy("flat/a.jpg", "flat/empty.jpg")
    dataset = read("flat")
    assert [len(boxes) for boxes in dataset.y] == [1, 0] and list(dataset.repairs.values()) == [1]


def test_deep_images_keep_their_values():
    root = one_image("0 0.5 0.5 0.2 0.2")
    for name, level in (("0", 300), ("1", 60_000)):
        Image.fromarray(np.full((50, 100), level, np.uint16)).save(root / "images" / f"{name}.png")
    assert read(root).x.max((1, 2, 3)).tolist() == [300, 60_000]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda root: write(root / "images/val/val001.png", "not a picture"), "val001.png cannot be read"),
        (lambda root: shutil.rmtree(root / "labels/test"), "No test image has a label file"),
        (lambda root: shutil.rmtree(root / "images"), "holds no images"),
        (lambda root: write(root / "data.yaml", "names: [a\ntrain: x"), "data.yaml, line 2"),
        (lambda root: write(root / "data.yaml", "names: {0: a, 2: b}"), "without gaps"),
        (lambda root: (root / "labels/val/val001.txt").write_bytes("0".encode("utf-16")), "Save it as UTF-8"),
        (lambda root: Image.new("1", (9000, 8000)).save(root / "images/val/val001.png"), "over the limit"),
        (lambda root: np.save(root / "images/val/new.npy", np.full((8, 8), np.nan)), "new.npy holds NaN"),
        (lambda root: np.save(root / "images/val/new.npy", np.array([print])), "new.npy cannot be read"),
    ],
)
def test_a_damaged_dataset_is_refused_with_the_cause(cli, boxes_folder, damage, cause):
    damage(boxes_folder)
    assert cause in cli.refusal("run", "--task", "heatmaps", "--data", boxes_folder, "--model", "yolov7-tiny")


def test_ssdd_has_its_published_counts(shared):
    dataset = rb.load_data("heatmaps", "ssdd", shared / "ssdd", size=32)
    assert split_sizes(dataset) == {"train": 928, "val": 232} and sum(map(len, dataset.y)) == 2041 + 546
    assert dataset.spec.classes == ("ship",) and dataset.repairs == {"boxes clipped to their image": 7}
