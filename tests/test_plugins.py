import json
import os
import shutil
import subprocess
import sys

import numpy as np
import plugins.tones  # noqa: F401
import pytest
from conftest import PLUGINS, write
from oracles import stored_predictions
from sklearn.metrics import balanced_accuracy_score

import radarbench as rb

TREES = """
    import radarbench as rb
    from sklearn.ensemble import ExtraTreesClassifier

    @rb.model("my-trees", kind="classification")
    class MyTrees:
        def __init__(self, trees: int = 10):
            self.trees = trees

        def fit(self, train: rb.Samples, val: rb.Samples, run: rb.RunContext) -> None:
            self.forest = ExtraTreesClassifier(self.trees, random_state=run.seed)
            self.forest.fit(train.x.reshape(len(train.x), -1), train.y)

        def predict(self, test: rb.Inputs):
            return self.forest.predict_proba(test.x.reshape(len(test.x), -1))
"""
ESTIMATOR = """
    import radarbench as rb
    from sklearn.svm import LinearSVC

    @rb.model("my-margin", kind="classification")
    def margin(c: float = 1.0):
        return LinearSVC(C=c)
"""
MODULE = """
    import radarbench as rb
    from torch import nn

    @rb.model("my-net", kind="classification", lr=0.02)
    def net(spec):
        return nn.Sequential(nn.Linear(spec.shape[0], 8), nn.ReLU(), nn.Dropout(0.1), nn.Linear(8, len(spec.classes)))
"""
STEP = """
    import radarbench as rb

    @rb.step("centre")
    class Centre:
        def fit(self, train, val, run):
            print("centre is fitting")
            self.mean = train.x.mean(0)

        def transform(self, inputs):
            assert not hasattr(inputs, "y")
            return (inputs.x - self.mean)[:, :12]
"""


def classify(cli, model, *options):
    (record,) = cli.json("run", "--task", "tones", "--model", model, *options)
    return record


@pytest.mark.parametrize("source", [TREES, ESTIMATOR, MODULE], ids=["class", "estimator", "module"])
def test_every_form_of_adapter_trains_is_saved_and_predicts(cli, source):
    record, dataset = classify(cli, write("mine.py", source)), rb.load_data("tones")
    stored = stored_predictions(record)
    assert record["board"]["split"]["folds"] == 5 and stored["samples"] == dataset.ids.tolist()
    expected = balanced_accuracy_score(dataset.y, np.argmax(stored["probabilities"], 1))
    assert record["metrics"]["balanced_accuracy"]["value"] == pytest.approx(expected) and expected > 0.85
    assert set(record["by_tag"]["snr"]) == {"strong", "weak"} and np.sum(record["confusion"]) == 160
    assert (rb.load(record["id"][:6]).predict(dataset.x).argmax(1) == dataset.y).mean() > 0.9
    assert classify(cli, "mine.py", "--force")["id"] == record["id"]


def test_the_harness_prices_a_torch_module(cli):
    cost = cli.json("cost", "--model", write("mine.py", MODULE), "--task", "tones")
    assert (cost["params"], cost["macs"], cost["input_shape"]) == (16 * 8 + 8 + 8 * 2 + 2, 16 * 8 + 8 * 2, [16])


def test_only_torch_models_take_the_loops_settings(cli):
    assert "not a torch model" in cli.refusal("run", "--task", "tones", "--model", f"{write('m.py', ESTIMATOR)}[lr=1]")
    assert "is for classification" in cli.refusal("run", "--task", "heatmaps", "--model", "m.py")


def test_a_step_is_fitted_once_saved_and_applied(cli):
    for name, source in (("centre", STEP), ("net", MODULE), ("trees", TREES)):
        write(f"{name}.py", source)
    models = ("--model", "centre.py+net.py", "--model", "centre.py+trees.py[trees=20]")
    outcome = cli("run", "--task", "tones", "--dataset", "simulated[groups=500]", *models, "--json")
    net, trees = json.loads(outcome.out)
    assert outcome.err.count("centre is fitting") == 1 and trees["model"]["label"] == "centre+my-trees[trees=20]"
    assert net["cost"]["macs"] == 12 * 8 + 8 * 2 and "centre" in net["cost"]["uncounted"]
    dataset, stored = rb.load_data("tones", "simulated[groups=500]"), stored_predictions(net)
    again = rb.load(net["path"]).predict(dataset.x[np.isin(dataset.ids, stored["samples"])])
    np.testing.assert_allclose(again, stored["probabilities"], atol=1e-6)


def test_a_model_is_told_what_the_contract_says_and_no_more():
    seen = {}

    @rb.model("spy", kind="classification")
    class Spy:
        def fit(self, train, val, run):
            seen.update(train=train, val=val, run=run)
            self.unsavable = (number for number in range(3))

        def predict(self, test):
            seen["test"] = max(seen.get("test", test), test, key=lambda inputs: len(inputs.x))
            return np.c_[1 - test.aux["hint"], test.aux["hint"]]

    (record,) = rb.run("tones", Spy, dataset="simulated[groups=500]", seed=7, quiet=True)
    train, val, test, run = (seen[name] for name in ("train", "val", "test", "run"))
    assert set(vars(test)) == {"x", "aux"} and not test.x.flags.writeable and not train.x.flags.writeable
    assert not set(train.groups) & set(val.groups) and set(train.tags) == {"snr"}
    assert (np.diff(test.aux["hint"]) != 0).mean() > 0.4  # in the dataset's order they would come in fours
    assert (run.seed, run.samples, run.spec.classes) == (7, 8 * len(train.x), ("low", "high"))
    assert record.metrics["accuracy"].value == 1 and not record.model.saved
    with pytest.raises(rb.InputError, match="give it save"):
        rb.load(record)


def test_a_large_split_is_memory_mapped(monkeypatch):
    dataset, rows = rb.load_data("tones"), np.array([5, 3, 100])
    monkeypatch.setattr("radarbench.data.dataset.LARGEST_IN_MEMORY", 10)
    x = dataset.samples(rows).x
    assert isinstance(x, np.memmap) and not x.flags.writeable and (x == dataset.x[rows]).all()


def test_an_adapters_own_exception_keeps_its_traceback(cli):
    with pytest.raises(ZeroDivisionError):
        classify(cli, write("mine.py", TREES.replace("(self.trees,", "(1 // 0,")))


def test_a_file_cannot_pose_as_a_built_in_and_must_be_clear(cli):
    def refusal(model):
        return cli.refusal("run", "--task", "tones", "--model", model)

    assert "already registered" in refusal(write("pose.py", TREES.replace("my-trees", "yolov7-pm")))
    assert "defines no model" in refusal(write("step.py", STEP))
    assert "both.py:my-margin" in refusal(write("both.py", TREES + ESTIMATOR))
    assert classify(cli, "both.py:my-margin[c=2]")["model"]["params"] == {"c": 2.0}


def command(*arguments, path=""):
    environment = {**os.environ, "PYTHONPATH": str(path)}
    line = [sys.executable, "-X", "importtime", "-m", "radarbench", *map(str, arguments)]
    return subprocess.run(line, env=environment, check=True, capture_output=True, text=True)


def test_installed_plugins_load_on_demand_and_a_broken_one_only_warns(tmp_path):
    write("site/mine-1.0.dist-info/METADATA", "Name: mine\nVersion: 1.0\n")
    write("site/mine-1.0.dist-info/entry_points.txt", "[radarbench]\nbroken = broken\ntones = tones\n")
    write("site/broken.py", "import not_installed\n")
    shutil.copy(PLUGINS / "tones.py", "site")
    listed = command("list", "tasks", "--json", path=tmp_path / "site")
    assert {"heatmaps", "tones"} <= {task["name"] for task in json.loads(listed.stdout)}
    assert "The plugin 'broken' failed to load" in listed.stderr
    assert "broken" not in command("leaderboard", "--task", "heatmaps", "--json", path=tmp_path / "site").stderr


@pytest.mark.parametrize("arguments", [["list"], ["--help"], ["data", "--help"]])
def test_looking_loads_no_heavy_library(arguments):
    imported = {line.split("|")[-1].strip() for line in command(*arguments).stderr.splitlines()}
    assert "typer" in imported and not imported & {"torch", "sklearn", "pandas", "scipy"}


def test_a_board_loads_no_library_for_learning():
    imported = {
        line.split("|")[-1].strip() for line in command("leaderboard", "--task", "heatmaps").stderr.splitlines()
    }
    assert "pydantic" in imported and not imported & {"torch", "sklearn", "pandas", "matplotlib"}


def test_annotations_may_name_what_is_imported_later(cli, table):
    source = """
        import radarbench as rb

        @rb.model("late", kind="classification")
        def late(spec: rb.Spec, width: int = 4, act: Activation = None) -> nn.Module:
            from torch import nn

            return nn.Sequential(nn.Linear(6, width), nn.Linear(width, 2))
    """
    model = f"{write('late.py', source)}[width=3]"
    (record,) = cli.json("run", "--task", "range-doppler", "--data", table, "--model", model, "--epochs", 1)
    assert record["model"]["params"]["width"] == 3 and record["cost"]["params"] == 29
