import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import write

import radarbench as rb


def board(cli, *options):
    return cli.json("leaderboard", "--task", "heatmaps", "--dataset", "boxes", *options)


def test_rows_are_ranked_and_seeds_averaged(cli, boxes_folder, finder):
    models = [f"{finder}[jitter=3]", finder, f"{finder}[level=255]"]
    records = rb.run("heatmaps", models, data=boxes_folder, seeds=3, quiet=True)
    rb.run("heatmaps", models[0], data=boxes_folder, force=True, quiet=True)
    rows = board(cli)
    assert [(row["rank"], row["model"], row["seeds"]) for row in rows] == [
        (1, "finder", 3),
        (2, "finder[jitter=3]", 3),
        (3, "finder[level=255.0]", 3),
    ]
    assert rows[1]["map50_95"] == pytest.approx(np.mean([r.metrics["map50_95"].value for r in records[::3]]))
    assert rows[1]["map50_95_low"] < rows[1]["map50_95"] < rows[1]["map50_95_high"] and rows[2]["precision"] is None
    assert rb.leaderboard("heatmaps", dataset="boxes")["model"].tolist() == [row["model"] for row in rows]
    assert [row["rank"] for row in board(cli, "--models", "finder[jitter=3]")] == [2]


def test_unlike_runs_never_share_a_board(cli, boxes_folder, finder):
    variants = [[], ["--size", 32], ["--budget", "smoke"], ["--split", "as-given"]]
    records = [cli.detect(boxes_folder, finder, *options) for options in variants]
    assert len({row["board"] for row in board(cli)}) == 4 and len(board(cli, "--budget", "smoke")) == 1
    assert [row["runs"] for row in board(cli, "--like", records[1]["id"][:8])] == [[records[1]["id"]]]
    assert "Split as given" in cli("leaderboard", "--task", "heatmaps", "--like", records[3]["path"]).out
    assert "Did you mean smoke" in cli.refusal("leaderboard", "--task", "heatmaps", "--budget", "smok")


def test_older_code_and_runs_over_budget_stand_beside_the_ranking(cli, boxes_folder, finder):
    cli.detect(boxes_folder, finder)
    write(finder, finder.read_text("utf-8").replace('print("finder is fitting")', "run.progress(8000 + self.jitter)"))
    cli.detect(boxes_folder, finder, "--seed", 1)
    cli.detect(boxes_folder, f"{finder}[jitter=1]")
    assert [(row["rank"], row["seeds"], row["unranked"]) for row in board(cli)] == [
        (1, 1, None),
        (None, 1, "older code"),
        (None, 1, "over budget"),
    ]


def test_published_records_show_but_are_never_reused(cli, boxes_folder, finder, monkeypatch):
    shutil.move(Path(cli.detect(boxes_folder, finder)["path"]).parent, "published")
    monkeypatch.setattr("radarbench.results.__path__", [str(Path("published").absolute())])
    assert [row["published"] for row in board(cli)] == [True]
    assert "finder is fitting" in cli("run", "--task", "heatmaps", "--data", boxes_folder, "--model", finder).err


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda text: text[:100], "is damaged"), (lambda text: json.dumps({"schema": 2}), "newer format")],
)
@pytest.mark.filterwarnings("default")
def test_a_damaged_record_is_named_and_the_rest_show(cli, boxes_folder, finder, damage, cause):
    cli.detect(boxes_folder, finder)
    file = Path(cli.detect(boxes_folder, f"{finder}[jitter=1]")["path"]) / "record.json"
    write(file, damage(file.read_text("utf-8")))
    outcome = cli("leaderboard", "--task", "heatmaps", "--dataset", "boxes", "--json")
    assert len(json.loads(outcome.out)) == 1 and str(file) in outcome.err and cause in outcome.err


def test_names_stay_text_in_the_terminal(cli, boxes_folder, finder):
    write(finder, finder.read_text("utf-8").replace('"finder", kind', r'"[red]x\x1b[2J", kind'))
    write(boxes_folder / "classes.txt", "[/bold]\n:smile:\n")
    out = cli("run", "--task", "heatmaps", "--data", boxes_folder, "--model", finder).out
    assert r"[red]x\x1b[2J" in out and "[/bold]" in out and ":smile:" in out and "\x1b" not in out
