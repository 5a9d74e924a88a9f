import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import write, write_yolo
from oracles import assert_coco_agrees

import radarbench as rb


def test_a_run_gives_a_whole_record(cli, boxes_folder, finder):
    record = cli.detect(boxes_folder, f"{finder}[jitter=2]", "--size", 96)
    assert (record["schema"], record["task"], record["seed"]) == (1, "heatmaps", 0)
    assert (record["model"]["name"], record["model"]["params"]) == ("finder", {"level": 85.0, "jitter": 2})
    assert record["dataset"]["counts"] == {"train": 32, "val": 8, "test": 12} and not record["dataset"]["simulated"]
    assert record["metrics"]["map50"]["value"] == 1 and set(record["per_class"]) == {"dim", "bright"}
    tight = record["metrics"]["map50_95"]
    assert 0.5 < tight["low"] < tight["value"] < tight["high"] < 1 and record["board"]["split"]["approximate_intervals"]
    assert record["cost"] == {
        "params": None,
        "macs": None,
        "bflops": None,
        "input_shape": [1, 96, 96],
        "uncounted": ["finder"],
    }
    assert_coco_agrees(record, rb.load_data("heatmaps", data=boxes_folder))

    stored = (Path(record.pop("path")) / "record.json").read_text("utf-8")
    assert json.loads(stored) == record and str(Path.cwd()) not in stored


def test_the_terminal_shows_the_plan_the_scores_and_the_board(cli, boxes_folder, finder):
    outcome = cli("run", "--task", "heatmaps", "--data", boxes_folder, "--model", finder, "--budget", "smoke")
    assert "32 samples to train" in outcome.err and "up to 256 samples" in outcome.err
    assert "mAP@0.5:0.95" in outcome.out and "budget smoke" in outcome.out
    assert "finder is fitting" in outcome.err and max(map(len, outcome.out.splitlines()[:12])) <= 80


def test_python_mirrors_the_command(cli, boxes_folder, finder):
    (record,) = rb.run(task="heatmaps", model=finder, data=boxes_folder, runs="elsewhere", quiet=True)
    assert record.id == cli.detect(boxes_folder, finder)["id"] and record.path.parent.name == "elsewhere"


def fits(cli, *arguments):
    return cli("run", "--task", "heatmaps", *arguments).err.count("finder is fitting")


def test_a_finished_run_is_reused_however_it_is_asked_for(cli, boxes_folder, finder):
    assert fits(cli, "--data", boxes_folder, "--model", finder, "--model", f"{finder}[jitter=1]", "--seeds", 2) == 4
    moved = shutil.copytree(boxes_folder, "moved")
    assert (
        fits(cli, "--data", moved, "--model", f"{finder}[ jitter = 1, level=85 ]", "--model", finder, "--seed", 1) == 0
    )
    assert fits(cli, "--data", boxes_folder, "--model", finder, "--force") == 1
    assert len(list(Path("runs").glob("*/record.json"))) == 4


@pytest.mark.parametrize("change", ["code", "module beside it", "label", "image", "setting", "size", "budget"])
def test_any_change_makes_a_new_run(cli, boxes_folder, finder, change):
    helper = write("finder_helper.py", "LEVEL = 1\n")
    finder.write_text("import finder_helper\n" + finder.read_text("utf-8"), "utf-8")
    arguments = ["--data", boxes_folder, "--model", finder]
    assert fits(cli, *arguments) == 1
    label, images = boxes_folder / "labels/train/train000.txt", boxes_folder / "images/train"
    {
        "code": lambda: finder.write_text(finder.read_text("utf-8").replace("190", "191"), "utf-8"),
        "module beside it": lambda: write(helper, "LEVEL = 2\n"),
        "label": lambda: write(label, str(1 - int(label.read_text()[0])) + label.read_text()[1:]),
        "image": lambda: shutil.copy(images / "train001.png", images / "train000.png"),
        "setting": lambda: arguments.__setitem__(3, f"{finder}[level=86]"),
        "size": lambda: arguments.extend(["--size", 48]),
        "budget": lambda: arguments.extend(["--epochs", 2]),
    }[change]()
    assert fits(cli, *arguments) == 1


def test_the_code_hash_follows_the_training_loop_and_not_the_boards(tmp_path):
    from radarbench import baselines, results, tasks

    package = shutil.copytree(rb.__path__[0], tmp_path / "radarbench")
    for part in (baselines, results, tasks):
        shutil.copytree(part.__path__[0], package / part.__name__.split(".")[1], dirs_exist_ok=True)

    def code_after_editing(name):
        with (package / name).open("a") as file:
            file.write("\nEDITED = 1\n")
        script = "from radarbench.choice import choose; print(choose('yolov7-pm', None).code)"
        return subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout

    first = code_after_editing("boards/terminal.py")
    assert code_after_editing("runner.py") == first
    edits = ("training/loop.py", "baselines/yolo/loss.py", "baselines/yolov7/network.py")
    assert len({first, *map(code_after_editing, edits)}) == 4


def test_a_failed_run_leaves_no_record(cli, boxes_folder, finder):
    finder.write_text(finder.read_text("utf-8").replace("[corners +", "[corners[[2, 3, 0, 1]] +"), "utf-8")
    outcome = cli("run", "--task", "heatmaps", "--data", boxes_folder, "--model", finder, expect=1)
    assert "sample 'images/val/val" in outcome.err and "reversed corners" in outcome.err
    assert cli.json("leaderboard", "--task", "heatmaps", "--runs", "runs") == []


def test_a_card_finds_its_data_under_the_data_folder(cli, finder, monkeypatch):
    arguments = ("run", "--task", "heatmaps", "--dataset", "ssdd", "--model", finder)
    assert "Official-SSDD" in cli.refusal(*arguments)
    for label in write_yolo("store/ssdd").glob("labels/*/*.txt"):
        write(label, "0" + label.read_text()[1:])
    monkeypatch.setenv("RADARBENCH_DATA", "store")
    assert "has 232 samples; this is not it" in cli(*arguments).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"--task": "heatmap"}, "Did you mean heatmaps?"),
        ({"--model": "yolov7pm"}, "Did you mean yolov7-pm"),
        ({"--model": "blur+yolov7-pm"}, "Unknown step 'blur'"),
        ({"--model": "yolov7-pm[bach=4]"}, "Did you mean batch?"),
        ({"--model": "yolov7-pm[batch=many]"}, "yolov7-pm[batch=many]: input should be a valid integer"),
        ({"--model": "yolov7-pm[lr=0]"}, "greater than 0"),
        ({"--model": "yolov7-pm[batch"}, "Cannot read"),
        ({"--model": "yolov7-pm[weights=gone.pt]"}, "weights=gone.pt: no such file"),
        ({"--model": "gone.py"}, "gone.py: no such file"),
        ({"--dataset": "sdd"}, "Did you mean ssdd?"),
        ({"--dataset": "simulated[snr=3]"}, "Did you mean snr_db"),
        ({"--dataset": "simulated[recordings=0]"}, "recordings must be from 1"),
        ({"--data": "nowhere"}, "nowhere: no such file or folder"),
        ({"--data": "boxes", "--group-by": "("}, "not a regular expression"),
        ({"--data": "boxes", "--group-by": "^train"}, "does not match"),
        ({"--budget": "quik"}, "Did you mean quick?"),
        ({"--budget": "quick", "--epochs": 2}, "not both"),
        ({"--split": "asgiven"}, "Did you mean as-given?"),
        ({"--size": 5}, "--size 5"),
        ({"--seed": -1}, "--seed must"),
        ({"--device": "gpu"}, "Unknown device"),
        ({"--device": "cuda:99"}, "no such device"),
        ({"--data": "boxes", "--runs": "boxes/classes.txt"}, "classes.txt"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, boxes_folder, options, cause):
    options = {"--task": "heatmaps", "--model": "yolov7-tiny", **options}
    assert cause in cli.refusal("run", *(word for pair in options.items() for word in pair))
