import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from radarbench.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared" / "data"
PLUGINS = Path(__file__).parent / "plugins"


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RADARBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COLUMNS", "80")
        for name in ("RADARBENCH_RUNS", "RADARBENCH_DATA", "FORCE_COLOR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def nothing_published(request, tmp_path_factory, monkeypatch):
    if not request.node.get_closest_marker("published"):
        monkeypatch.setattr("radarbench.results.__path__", [str(tmp_path_factory.mktemp("none"))])


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the real radar data is not at hand")
    return SHARED


@dataclass
class Outcome:
    code: int
    out: str
    err: str


class Cli:
    """Runs the real command line, in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments, expect=0):
        self.capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code, *self.capsys.readouterr())
        assert outcome.code == expect, outcome.err
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out, parse_constant=pytest.fail)

    def refusal(self, *arguments):
        outcome = self(*arguments, expect=2)
        assert outcome.out == "" and "Traceback" not in outcome.err
        return outcome.err

    def detect(self, data, model, *options):
        """The one record of a run on a YOLO folder."""
        (record,) = self.json("run", "--task", "heatmaps", "--data", data, "--model", model, *options)
        return record


@pytest.fixture
def cli(capsys):
    return Cli(capsys)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), "utf-8")
    return path


def write_sample(image, label, random, size=(64, 48)):
    """An image of noise with one rectangle, dim for class 0 and bright for class 1, and its label file."""
    width, height = size
    pixels = random.randint(0, 40, (height, width)).astype(np.uint8)
    kind, (w, h) = random.randint(2), random.randint(12, 24, 2)
    left, top = random.randint(width - w), random.randint(height - h)
    pixels[top : top + h, left : left + w] = (130, 250)[kind]
    image.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(image)
    write(label, f"{kind} {(left + w / 2) / width} {(top + h / 2) / height} {w / width} {h / height}\n")


def write_yolo(root, counts=None, name="{split}{number:03d}", size=(64, 48)):
    """A YOLO folder with `counts` images in each split; the split "" is no subfolder."""
    root, random = Path(root), np.random.RandomState(0)
    for split, count in (counts or {"train": 32, "val": 8, "test": 12}).items():
        for number in range(count):
            stem = name.format(split=split, number=number, tens=number // 10)
            write_sample(root / "images" / split / f"{stem}.png", root / "labels" / split / f"{stem}.txt", random, size)
    write(root / "classes.txt", "dim\nbright\n")
    return root


@pytest.fixture
def boxes_folder(tmp_path):
    return write_yolo(tmp_path / "boxes")


@pytest.fixture
def finder(tmp_path):
    """A detector without a network, as a file that a test may edit."""
    return write(tmp_path / "finder.py", (PLUGINS / "finder.py").read_text("utf-8"))


@pytest.fixture
def guess(tmp_path):
    """A classifier that takes no time."""
    return write(tmp_path / "guess.py", (PLUGINS / "guess.py").read_text("utf-8"))


@pytest.fixture
def table(tmp_path):
    """A split that is given, so that a run is one fit."""
    y = np.arange(120) % 2
    x = np.random.RandomState(0).normal(size=(120, 6)) + y[:, None] * np.linspace(0, 1.5, 6)
    np.savez(tmp_path / "set.npz", x=x, y=y, split=np.repeat(["train", "val", "test"], 40), snr=np.arange(120) % 3)
    return tmp_path / "set.npz"
