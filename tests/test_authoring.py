"""new, check, tune and export."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import PLUGINS, write
from oracles import stored_predictions

import radarbench as rb
from radarbench import registry

QUICK = {
    "chance",
    "logistic",
    "knn",
    "svm",
    "extra-trees",
    "snr-only",
    "cnn1d",
    "cnn2d",
    "wavelet-svm",
    "mafat-cnn",
    "cfar",
}
BUILT_IN = [
    pytest.param(adapter.name, marks=[pytest.mark.slow] * (adapter.name not in {*QUICK, "heatnet"}))
    for adapter in (*registry.models.all(), *registry.steps.all())
    if adapter.target.__module__.startswith("radarbench.baselines") and adapter.name != "ultralytics"
]


def failed(outcomes):
    return {outcome.name: outcome.detail for outcome in outcomes if not outcome.passed}


@pytest.mark.parametrize("model", BUILT_IN)
def test_built_ins_keep_the_contract(model):
    assert failed(rb.check(model)) == {}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("shapes and ranges", "return closeness / closeness.sum(1, keepdims=True)", "return closeness"),
        ("learns an easy set", "train.y == label", "train.y >= 0"),
        ("same seed repeats", "self.noise * np.random.RandomState(run.seed)", "0.1 * np.random.default_rng()"),
        ("independent of batch and order", "test.x[:, None] -", "test.x[:, None] - 0.1 * test.x.mean(0) -"),
        ("leaves inputs unchanged", "time.sleep(self.pause)", "train.x[0] = 0"),
        (
            "saves and reloads",
            "    def predict",
            "    def save(self, to): pass\n    def load(self, to): self.means = np.zeros((2, 25))\n    def predict",
        ),
        ("reports its cost", "    def predict", "    def cost(self, spec): return 12\n    def predict"),
    ],
)
def test_check_catches_a_fault_for_each_of_its_checks(cli, guess, name, old, new):
    text = guess.read_text()
    outcomes = json.loads(cli("check", write(guess, text.replace(old, new)), "--json", expect=1).out)
    assert old in text and [o["name"] for o in outcomes if not o["passed"] and o["detail"] != "not run"] == [name]


@pytest.mark.parametrize("options", [["model"], ["model", "--torch"], ["step"], ["model", "--from", "cnn1d"]])
def test_a_new_plugin_goes_through_check_run_and_submit(cli, table, options):
    started = cli.json("new", options[0], "my-own", *options[1:])
    assert started["files"] == ["my_own.py"] and "exists" in cli.refusal("new", options[0], "my-own")
    cli("check", "my_own.py")
    model = "my_own.py" + "+svm" * (options == ["step"])
    (record,) = cli.json("run", "--task", "range-doppler", "--data", table, "--model", model, "--budget", "smoke")
    cli("submit", record["id"][:8])
    (row,) = cli.json("leaderboard", "--task", "range-doppler", "--dataset", "set.npz", "--runs", "none")
    assert row["published"] and row["model"].startswith("my-own")


@pytest.mark.parametrize("model", ["yolov7-tiny", "yolov5-n", pytest.param("yolov7-pm", marks=pytest.mark.slow)])
def test_an_unedited_copy_predicts_as_its_original(cli, boxes_folder, model):
    cli("new", "model", "mine", "--from", model)
    original, copy = (cli.detect(boxes_folder, name, "--epochs", 1) for name in (model, "mine.py"))
    assert stored_predictions(copy) == stored_predictions(original) and copy["cost"] == original["cost"]
    assert "(nn.Module):" in Path("mine.py").read_text() or "CspBody" in Path("mine.py").read_text()


def test_every_built_in_can_be_copied():
    for number, adapter in enumerate(own for own in registry.models.all() if "baselines" in own.target.__module__):
        (file,) = rb.new("model", f"copy{number}", like=adapter.name).files
        compile(Path(file).read_text(), file, "exec")
    assert (
        subprocess.run(
            [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821,F811,F401", "."]
        ).returncode
        == 0
    )


def test_a_new_task_installs_with_pip_and_runs(cli):
    cli("new", "task", "my-task")
    install = ["pip", "install", "-q", "--no-index", "--no-build-isolation", "--target", "site", "./my-task"]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    line = [sys.executable, "-m", "radarbench", "run", "--task", "my-task", "--model", PLUGINS / "guess.py", "--json"]
    done = subprocess.run(line, env=os.environ | {"PYTHONPATH": "site"}, check=True, capture_output=True)
    assert json.loads(done.stdout)[0]["metrics"]["roc_auc"]["low"] > 0.9


def test_tuning_chooses_in_each_fold_on_validation_alone(cli, guess):
    line = ("tune", "--task", "backscatter", "--model", guess, "--search", "noise=0,0.3,50")
    (tuned,) = cli.json(*line)
    assert tuned["training"]["tuning_trials"] == 3 and len(tuned["model"]["tuned"]) == 5
    plain = {n: stored_predictions(cli.json("run", *line[1:4], f"{guess}[noise={n}]")[0]) for n in (0, 0.3, 50)}
    found = stored_predictions(tuned)
    for row, fold in enumerate(found["fold"]):
        assert found["probabilities"][row] == plain[tuned["model"]["tuned"][fold]["noise"]]["probabilities"][row]
    assert rb.load(tuned["path"]).predict(np.zeros((1, 25))).shape == (1, 2)
    assert cli.json("reproduce", tuned["id"])["outcome"] == "identical"
    assert "Did you mean noise" in cli.refusal(*line[:-1], "nois=1,2") and "--trials" in cli.refusal(
        *line[:-1], "noise=1..2"
    )


def test_tuning_is_blind_to_the_test_labels(guess, table):
    def chosen():
        (record,) = rb.tune("range-doppler", guess, {"noise": "0.01..10"}, 6, data=table, quiet=True)
        return record.model.tuned, record.training.tuning_trials

    first, arrays = chosen(), dict(np.load(table))
    np.savez(table, **arrays | {"y": np.r_[arrays["y"][:80], 1 - arrays["y"][80:]]})
    assert chosen() == first and first[1] == 6


@pytest.mark.parametrize("model", ["cnn1d", pytest.param("pix2pix[width=4,levels=2]+yolov5-n", marks=pytest.mark.slow)])
def test_onnx_gives_what_predict_gives(cli, boxes_folder, model):
    import onnxruntime

    data = ("backscatter",) if model == "cnn1d" else ("heatmaps", "--data", boxes_folder)
    (record,) = cli.json("run", "--task", *data, "--model", model, "--epochs", 1)
    cli("export", record["id"], "--onnx", "model.onnx")
    x = rb.load_data(data[0], data=data[2] if data[1:] else None).x[:5]
    outputs, expected = (
        onnxruntime.InferenceSession("model.onnx").run(None, {"x": x.astype("f")}),
        rb.load(record["id"]).predict(x),
    )
    if model == "cnn1d":
        np.testing.assert_allclose(outputs[0], expected, atol=1e-5)
    else:
        np.testing.assert_allclose(outputs[1].max((1, 2)), [boxes.scores.max() for boxes in expected], atol=1e-3)
    assert str(Path(rb.__file__).parent).encode() not in Path("model.onnx").read_bytes()
