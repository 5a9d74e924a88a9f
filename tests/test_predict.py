import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import write
from PIL import Image

import radarbench as rb


@pytest.fixture
def run(cli, boxes_folder, finder):
    record = cli.detect(boxes_folder, finder)
    shutil.rmtree(boxes_folder)
    return record["id"][:8]


def picture(path, mode="L"):
    pixels = np.zeros((128, 256), np.uint8)
    pixels[40:80, 100:180] = 250
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).convert(mode).save(path)
    return pixels


def test_boxes_come_back_in_the_files_own_pixels(cli, run):
    pixels = picture("new/a.png")
    picture("new/b.png", "RGB")
    rows = cli.json("predict", run, "new", "--threshold", 0)
    found = [(Path(row["file"]).name, row["class"], row["x1"], row["y1"], row["x2"], row["y2"]) for row in rows]
    assert found == [(name, "bright", 100, 40, 180, 80) for name in ("a.png", "b.png")]
    assert rb.predict(run, "new", threshold=0).to_dict("records") == rows
    assert rb.load(run).predict([pixels])[0].xyxy.tolist() == [[100, 40, 180, 80]]
    assert cli.json("predict", run, "new", "--threshold", 1) == []


def test_a_csv_keeps_names_as_text(cli, run):
    picture("=1+1.png")
    cli("predict", run, "=1+1.png", "--threshold", 0, "--out", "found.csv")
    with Path("found.csv").open(encoding="utf-8", newline="") as file:
        assert [(row["file"], row["x1"]) for row in csv.DictReader(file)] == [("'=1+1.png", "100.0")]


def test_what_cannot_be_predicted_is_refused(cli, run):
    np.save("float.npy", np.ones((20, 20)))
    assert "float.npy holds float32 values" in cli.refusal("predict", run, "float.npy")
    assert "gone.png: no such file" in cli.refusal("predict", run, "gone.png")
    assert "cannot be read" in cli.refusal("predict", run, write("notes.png", "text"))
    assert "neither a run's folder nor" in cli.refusal("predict", "zzz", "float.npy")
    assert "--out" in cli.refusal("predict", run, "float.npy", "--out", "float.npy")


def test_a_run_from_elsewhere_runs_no_file_unless_asked(cli, run, finder, monkeypatch, tmp_path):
    picture("a.png")
    monkeypatch.setenv("RADARBENCH_CACHE", str(tmp_path / "another user"))
    assert "--model" in cli.refusal("predict", run, "a.png")
    assert len(cli.json("predict", run, "a.png", "--model", finder, "--threshold", 0)) == 1
