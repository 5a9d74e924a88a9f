import runpy
from pathlib import Path

import pytest

import radarbench as rb
from radarbench.records.store import Store
from radarbench.sweeps.planning import read_sweep, ready_sweeps

pytestmark = pytest.mark.published
ROOT = Path(__file__).parents[1]
TASKS = ["backscatter", "cone-cylinder", "heatmaps", "mafat", "pedestrians", "range-doppler"]


@pytest.mark.parametrize("task", TASKS)
def test_every_task_has_a_filled_board_without_training(cli, task):
    rows = cli.json("leaderboard", "--task", task)
    assert len({row["model"] for row in rows if row["rank"] and row["published"]}) >= 5
    words = cli("leaderboard", "--task", task).out.split()
    assert "Board" in words
    assert {row["model"] for row in rows if "[" not in row["model"]} <= set(words), "a name was broken over lines"


@pytest.mark.parametrize("name", ready_sweeps())
def test_the_ready_sweeps_name_models_that_suit_their_task(name):
    wishes = read_sweep(name, {}, [], Store())
    assert wishes and {wish.choice.parts[-1].adapter.kind for wish in wishes} == {wishes[0].terms.task.kind}


def test_a_newcomers_run_stands_among_the_published_rows(cli, guess):
    (record,) = cli.json("run", "--task", "backscatter", "--model", guess)
    rows = cli.json("leaderboard", "--task", "backscatter", "--like", record["id"])
    assert [row["model"] for row in rows if not row["published"]] == ["guess"] and len(rows) > 5


@pytest.mark.parametrize("model", ["knn", "logistic", "svm"])
def test_published_records_are_reproduced(cli, model):
    (run, *_) = rb.leaderboard("backscatter", dataset="simulated", models=[model]).runs[0]
    assert cli.json("reproduce", run)["outcome"] != "different"


def test_the_tables_in_the_docs_follow_from_the_records():
    script = runpy.run_path(str(ROOT / "docs/generate.py"))
    blocks = [found for page in script["PAGES"] for found in script["BLOCK"].finditer(page.read_text("utf-8"))]
    assert len(blocks) > 5
    for found in blocks:
        assert found[0] == f"{found[1]}{script['table'](found[2])}{found[3]}", "run `make docs`"


def test_the_records_stay_small():
    assert sum(file.stat().st_size for file in (ROOT / "results").glob("*/*")) < 45e6
