"""data show, get and heatmaps; and the cache that they all stand on."""

import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from conftest import write, write_yolo
from PIL import Image

import radarbench as rb
from radarbench import registry
from radarbench.dsp import fmcw

CHIRP = ("--frequency-ghz", 77.4201, "--slope-mhz-us", 60, "--sample-rate-ksps", 2500, "--chirp-us", 92, "--tx", 2)


@pytest.mark.parametrize(("task", "dataset"), [("backscatter", "simulated"), ("pedestrians", "simulated[scenes=6]")])
def test_show_counts_the_classes_and_draws_a_sheet(cli, task, dataset):
    shown = cli.json("data", "show", "--task", task, "--dataset", dataset)
    assert shown["simulated"] and np.asarray(Image.open(shown["sheet"])).std() > 10
    assert task == "pedestrians" or sum(row["train"] + row["val"] + row["test"] for row in shown["classes"]) == 108


def test_get_keeps_only_a_file_with_the_right_hash(cli, monkeypatch):
    write("served/set.csv", "samples")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=Path("served").absolute()))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, content in {"good": b"samples", "altered": b"other"}.items():
        download = (f"http://127.0.0.1:{server.server_port}/set.csv", hashlib.sha256(content).hexdigest())
        card = rb.Card(name, "range-doppler", "", source="Here.", download=download)
        monkeypatch.setitem(registry.datasets("range-doppler").entries, name, card)
    cli("data", "get", "good"), cli("data", "get", "altered", expect=1)
    server.shutdown(), server.server_close()
    assert [str(file.as_posix()) for file in Path("data").rglob("*.csv")] == ["data/good/set.csv"]
    assert "Official-SSDD" in cli.refusal("data", "get", "ssdd")


@pytest.mark.parametrize("view", ["range-azimuth", "range-doppler", "cartesian"])
def test_a_captured_target_lands_where_the_axes_say(cli, view):
    radar = fmcw.Radar(77.4201e9, 60e12, 2.5e6, 128, 92e-6, transmitters=((0, 0), (4, 0)))
    cube = fmcw.beat_signal(radar, np.array([[1.8, 2.4, 0]]), np.array([1000]), 1.0 * (view == "range-doppler"), 32)
    np.save("raw.npy", cube.real.round() % 2**16 + 1j * (cube.imag.round() % 2**16))  # as capture cards save it
    cli("data", "heatmaps", "raw.npy", "--out", "out", "--view", view, *CHIRP)
    level, axes = np.load("out/matrices/raw_00000.npy"), json.loads(Path("out/axes.json").read_text())
    peak = (np.array(np.unravel_index(level.argmax(), level.shape)) + 0.5) / level.shape
    place = [
        np.interp(share, (0, 1), axes[name]["span"]) for share, name in zip(peak, ("rows", "columns"), strict=True)
    ]
    assert place == pytest.approx(
        {"range-azimuth": (3, 0.6), "range-doppler": (3, 1), "cartesian": (2.4, 1.8)}[view], abs=0.17
    )
    write("out/renders/raw_00000.txt", "0 .5 .25 .25 .25")
    assert rb.load_data("heatmaps", data="out/matrices", labels="out/renders").y[0].xyxy[0, 1] == len(level) / 8
    assert "8 antenna(s)" in cli.refusal("data", "heatmaps", "raw.npy", "--out", "other", *CHIRP, "--tx", 3)


def test_a_cache_stays_sound_when_filled_twice_at_once_or_killed(tmp_path):
    folder = write_yolo("set", {"": 300}, size=(256, 192))
    line = [sys.executable, "-m", "radarbench", "audit", "--task", "heatmaps", "--data", folder, "--json"]
    start = partial(subprocess.Popen, line, env=os.environ | {"RADARBENCH_CACHE": "own"}, stdout=subprocess.PIPE)
    with start() as victim:
        while victim.poll() is None and not list(Path("own").glob("images/*.partial/x.npy")):
            time.sleep(0.002)
        victim.kill()
    outputs = [json.loads(process.communicate()[0]) for process in [start(), start()]]
    assert outputs[0] == outputs[1] == rb.audit("heatmaps", data=folder).model_dump()
    assert not list(Path("own").rglob("*.partial"))
