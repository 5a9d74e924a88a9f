import shutil

import numpy as np
import pytest
from conftest import write_yolo
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy.sparse.csgraph import connected_components

import radarbench as rb
from radarbench.data.leaks import link
from radarbench.data.splits import make_split


def split_of(root, mode="safe", **options):
    """The names in each part of the one fold, and the split."""
    dataset = rb.load_data("heatmaps", data=root, **options)
    split = make_split(dataset, mode)
    (fold,) = split.folds
    return *([name.rpartition("/")[2] for name in dataset.ids[rows]] for rows in vars(fold).values()), split


def labelled(groups, y):
    spec = rb.Spec((1,), tuple(map(str, range(max(y) + 1))))
    count = len(y)
    return rb.Dataset(
        spec=spec, x=np.zeros((count, 1)), y=y, groups=groups, digests=np.arange(count), copies=np.zeros(count)
    )


def test_a_clean_split_is_kept(boxes_folder):
    train, val, test, split = split_of(boxes_folder)
    assert (len(train), len(val), len(test), split.notes) == (32, 8, 12, [])


@pytest.mark.parametrize("second", ["val", "test"])
def test_of_two_splits_the_second_is_the_test(second):
    train, val, test, _ = split_of(write_yolo("two", {"train": 32, second: 10}))
    assert (len(train), len(val), len(test)) == (28, 4, 10) and all(name.startswith("train") for name in val)


def test_copies_of_held_out_images_are_set_aside(boxes_folder):
    images = boxes_folder / "images"
    shutil.copy(images / "test/test000.png", images / "train/train000.png")
    ImageOps.mirror(Image.open(images / "test/test001.png")).convert("RGB").save(images / "train/train001.png")
    shutil.copy(images / "val/val000.png", images / "train/train002.png")
    shutil.copy(images / "test/test002.png", images / "val/val001.png")
    for blank in ("train/train003.png", "test/test003.png"):
        Image.new("L", (64, 48)).save(images / blank)
    train, val, test, _ = split_of(boxes_folder)
    assert train[0] == "train003.png" and (len(train), len(val), len(test)) == (29, 7, 12) and "val001.png" not in val

    train, *_, split = split_of(boxes_folder, "as-given")
    assert (len(train), split.leaked) == (32, 3)


@pytest.mark.parametrize(
    ("name", "group_by"),
    [("rec{number}_{split}", r"^rec\d+"), ("{number}_png.rf.0123456789abcdef{split}", None), ("{number}_aug_1", None)],
)
def test_a_split_that_mostly_leaks_is_made_anew(name, group_by):
    *parts, split = split_of(write_yolo("leaky", {"train": 30, "test": 20}, name), group_by=group_by)
    sources = [{name.split("_")[0] for name in part} for part in parts]
    assert sum(map(len, sources)) == len(set.union(*sources)) == 30 and sum(map(len, parts)) == 50
    assert "split anew" in split.notes[0]


def test_numbering_alone_links_nothing():
    train, _, test, _ = split_of(write_yolo("numbered", {"train": 16, "val": 4, "test": 8}, "{number}"))
    assert (len(train), len(test)) == (16, 8)


def test_one_long_recording_is_cut_into_blocks_with_gaps():
    *parts, _ = split_of(write_yolo("long", {"": 120}, "drive_{number}"), group_by="drive")
    part_of = {int(name[6:-4]): number for number, part in enumerate(parts) for name in part}
    assert all(part_of.get(frame + 1, part) == part for frame, part in part_of.items())
    assert set(part_of.values()) == {0, 1, 2} and len(part_of) >= 96


def test_renaming_files_moves_neither_split_nor_board(cli, finder):
    first = cli.detect(write_yolo("a", {"": 40}, "x{number:02d}"), finder)
    second = cli.detect(write_yolo("b", {"": 40}, "{number}y"), finder)
    assert first["board"] == second["board"] and first["dataset"]["counts"] == {"train": 28, "val": 4, "test": 8}


def test_too_few_samples_are_refused(cli, finder):
    arguments = ("run", "--task", "heatmaps", "--model", finder, "--data", write_yolo("few", {"": 2}))
    assert "only 2 independent" in cli.refusal(*arguments)
    assert "no test split" in cli.refusal(*arguments, "--split", "as-given")


@settings(max_examples=30)
@given(st.integers(0, 2**31), st.sampled_from([7, 40, 400]), st.integers(2, 4))
def test_folds_keep_groups_whole_and_classes_in_proportion(seed, groups, classes):
    random = np.random.RandomState(seed)
    group = np.arange(groups).repeat(random.randint(4, 12, groups))
    y = group % classes
    folds = make_split(labelled(group, y)).folds
    assert len(folds) == (1 if groups == 400 else 5)
    for fold in folds:
        parts = [set(group[rows]) for rows in vars(fold).values()]
        assert all(parts) and sum(map(len, parts)) == groups
        if groups >= 40:
            np.testing.assert_allclose(np.bincount(y[fold.test]) / np.bincount(y), 0.2, atol=0.09)
    tested = np.concatenate([fold.test for fold in folds])
    assert len(set(tested)) == len(tested) and (len(folds) == 1 or len(tested) == len(y))


def test_a_random_split_flatters_a_model_that_knows_each_recording_by_heart(cli):
    random, group = np.random.RandomState(0), np.arange(40).repeat(6)
    x = random.normal(size=(40, 8))[group] + random.normal(size=(240, 8)) / 100
    np.savez("set.npz", x=x, y=group % 2, group=group)
    line = ("run", "--task", "range-doppler", "--data", "set.npz", "--model", "knn")
    (safe,), (leaky,) = cli.json(*line), cli.json(*line, "--split", "random")
    assert safe["metrics"]["accuracy"]["value"] < 0.7 < 0.99 < leaky["metrics"]["accuracy"]["value"]
    assert safe["dataset"]["counts"] == leaky["dataset"]["counts"]
    assert "Split at random: 240 test samples leak" in rb.table("range-doppler")
    assert rb.verify(leaky["path"], data="set.npz")[0].rescored and rb.compare(leaky["id"], safe["id"]).better == "a"


@given(st.integers(0, 2**31))
def test_linking_finds_the_connected_components(seed):
    random = np.random.RandomState(seed)
    keys = random.randint(30, size=(3, 30)) * (random.rand(3, 30) < 0.5)
    expected = connected_components(((keys[:, None] == keys[..., None]) & (keys[:, None] > 0)).any(0))[1]
    found = link(keys, random.permutation(30))
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_ssdd_keeps_its_test_split_and_loses_the_copies_of_it(cli, shared, finder):
    record = cli.detect(shared / "ssdd", finder, "--dataset", "ssdd", "--size", 32)
    counts, split = record["dataset"]["counts"], record["board"]["split"]
    assert (counts["test"], counts["train"] + counts["val"], split["set_aside"]) == (232, 916, 12)
    assert "10 test samples" in " ".join(split["notes"])


def test_a_roboflow_exports_copies_stay_together(shared):
    *parts, _ = split_of(shared / "roboflow-export", size=32)
    assert sum(len({name.partition(".rf.")[0] for name in part}) for part in parts) == 127
