"""The commands that must feel instant, and the harness's own share of a sweep."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import radarbench as rb

from .measuring import call, ours, real_data, within

TRIVIAL = """
import numpy as np
import radarbench as rb

@rb.model("trivial", kind="classification")
class Trivial:
    def __init__(self, skill: float = 0.0):
        self.skill = skill

    def fit(self, train, val, run):
        self.seed = run.seed

    def predict(self, test):
        noise = np.random.RandomState(self.seed).normal(size=len(test.x))
        second = 1 / (1 + np.exp(-self.skill * test.x[:, 0] - noise))
        return np.c_[1 - second, second]

    def cost(self, spec):
        return rb.Cost(params=1, macs=int(1e7 * (1 + self.skill)))
"""


def looking(folder: Path) -> Iterator[str]:
    yield within("`list`", ours("list", times=5), 0.3)
    yield within("`--help`", ours("--help", times=5), 0.3)
    yield within("Opening the cached simulated heatmaps", call(lambda: rb.load_data("heatmaps")), 0.3)
    for task, name, file in (
        ("heatmaps", "ssdd", "ssdd"),
        ("heatmaps", "gpr", "gpr"),
        ("range-doppler", "rdrd", "rdrd.zip"),
    ):
        if real_data(file):
            yield within(f"Opening `{name}`, cached", call(lambda task=task, name=name: rb.load_data(task, name)), 0.3)
    line = ("run", "--task", "heatmaps", "--model", "yolov7-tiny", "--budget", "smoke")
    yield within("`run` of `yolov7-tiny` at `smoke`", ours(*line, times=1), 30)
    yield within("`run`, already finished", ours(*line), 2)
    yield within("`check yolov5-n`", ours("check", "yolov5-n", times=1), 30)
    if kaist := real_data("kaist"):
        files = ("--data", kaist / "KAIST_annotation.json", "--predictions", kaist / "results/MLPD_result.txt")
        yield within("`score` on KAIST, with intervals", ours("score", "--task", "pedestrians", *files), 3)


def many_records(folder: Path) -> Iterator[str]:
    labels = np.arange(600) % 2
    x = np.random.RandomState(1).normal(labels[:, None] - 0.5, 1, (600, 4))
    np.savez(folder / "set.npz", x=x, y=labels, split=np.repeat(["train", "val", "test"], 200))
    (folder / "trivial.py").write_text(TRIVIAL, "utf-8")
    skills = [number / 10 for number in range(50)]
    plan = f'task = "range-doppler"\nmodels = "trivial.py"\ndata = "set.npz"\nsettings.skill = {skills}'
    (folder / "sweep.toml").write_text(plan, "utf-8")
    sweep = ("sweep", folder / "sweep.toml", "--seeds")
    yield within(
        "Each run of a 1,000-run `sweep`", ours(*sweep, 20, "--runs", folder / "all", times=1).each(1000), 0.05
    )
    ours(*sweep, 3, times=1)
    yield within("`leaderboard` of 50 models, 3 seeds each", ours("leaderboard", "--task", "range-doppler"), 1)
    first, second = sorted((folder / "runs").glob("trivial*"))[:2]
    yield within("`compare`", ours("compare", first, second))
    yield within("`plot frontier`", ours("plot", "frontier", first, "--out", folder / "plot.svg", times=1))
    ours(*sweep, 10, times=1)
    yield within("`site` of 500 records", ours("site", folder / "site", times=1), 60)
    yield within("`verify` of 500 records", ours("verify", folder / "runs", "--data", folder / "set.npz", times=1))


CASES = (looking, many_records)
