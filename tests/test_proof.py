"""submit, verify and reproduce."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from conftest import write, write_yolo

import radarbench as rb
from radarbench.records.files import read_record, seal

FIXTURES = Path(__file__).parent / "schema1"


@pytest.fixture
def submitted(cli, boxes_folder, finder):
    records = cli.json(
        "run", "--task", "heatmaps", "--data", boxes_folder, "--model", f"{finder}[jitter=2]", "--seeds", 2
    )
    made = cli.json("submit", records[0]["id"], "--author", "A. Team", "--code", "https://example.org/code")
    assert len(made["folders"]) == 2
    return Path(made["folders"][0])


def edit(folder, change, reseal=False):
    record = json.loads((folder / "record.json").read_text())
    change(record)
    write(folder / "record.json", json.dumps(record))
    if reseal:
        seal(folder, read_record(folder))


def test_a_submission_holds_the_source_and_nothing_of_this_machine(cli, submitted, tmp_path):
    files = sorted(file.relative_to(submitted).as_posix() for file in submitted.rglob("*") if file.is_file())
    assert files == [
        "SHA256SUMS",
        "parts.npz",
        "predictions.json.gz",
        "record.json",
        "resamples.npz",
        "source/finder.py",
        "submission.json",
    ]
    assert json.loads((submitted / "submission.json").read_text())["requirements"][0].startswith("numpy==")
    assert not any(tmp_path.name.encode() in (submitted / name).read_bytes() for name in files)
    assert cli.json("submit", submitted)["folders"] == []


def test_a_path_in_a_setting_is_cut_to_its_name(cli, guess, table, tmp_path):
    (record,) = rb.run("range-doppler", f"{guess}[fault={tmp_path}/notes.txt]", data=table, quiet=True)
    published = read_record(Path(rb.submit(record).folders[0]))
    assert (published.model.label, published.model.params["fault"]) == ("guess[fault=notes.txt]", "notes.txt")
    (record,) = rb.run(
        "range-doppler", write(guess, guess.read_text() + "DATA = '/home/someone/x'\n"), data=table, quiet=True
    )
    assert "home folder" in cli.refusal("submit", record.id)


def test_verify_rescores_and_runs_no_submitted_code(cli, submitted, boxes_folder, finder):
    write(finder, "raise SystemExit('it ran')")
    assert "Give --data" in cli.json("verify", submitted)[0]["unchecked"][0]
    assert [v["rescored"] for v in cli.json("verify", "results", "--data", boxes_folder)] == [True, True]
    board = ("leaderboard", "--task", "heatmaps", "--dataset", "boxes")
    shutil.rmtree(next(Path("runs").glob("finder*"))), shutil.rmtree(next(Path("runs").glob("finder*")))
    assert cli.json(*board)[0]["checked"] == "rescored"
    edit(submitted, lambda record: record["metrics"]["map50"].update(value=0.5))
    assert cli.json(*board)[0]["checked"] == "self-reported"


def edited_prediction(folder):
    predictions = json.loads(gzip.decompress((folder / "predictions.json.gz").read_bytes()))
    predictions["score"][0] /= 2
    (folder / "predictions.json.gz").write_bytes(gzip.compress(json.dumps(predictions).encode()))


def truncated(name):
    return lambda folder: (folder / name).write_bytes((folder / name).read_bytes()[:200])


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (
            lambda f: edit(f, lambda r: r["metrics"]["map50_95"].update(value=0.99), True),
            "map50_95 is 0.99 in the record, but pycocotools",
        ),
        (lambda f: edit(f, lambda r: r["metrics"]["map50_95"].update(low=0.1), True), "metrics.map50_95.low is 0.1"),
        (lambda f: edit(f, lambda r: r["cost"].update(params=1)), "record.json was edited"),
        (lambda f: edit(f, lambda r: r["board"]["budget"].update(samples=5), True), "board's id does not follow"),
        (edited_prediction, "predictions were edited"),
        (lambda f: write_yolo("boxes", size=(64, 50)), "The dataset is not the one"),
        (lambda f: write(f / "source/finder.py", ""), "finder.py was edited"),
        (truncated("predictions.json.gz"), "predictions.json.gz is missing, damaged or cut short"),
        (truncated("resamples.npz"), "resamples.npz is missing, damaged or cut short"),
        (truncated("record.json"), "record.json is damaged"),
    ],
)
def test_verify_fails_and_names_the_cause(cli, submitted, tamper, cause):
    tamper(submitted)
    assert cause in cli("verify", submitted, "--data", "boxes", expect=1).out


def test_reproduce_tells_identical_from_near_and_different(cli, submitted, boxes_folder, finder, monkeypatch, tmp_path):
    monkeypatch.setenv("RADARBENCH_CACHE", str(tmp_path / "another machine"))
    line = ("reproduce", submitted, "--data", boxes_folder)
    assert "read it first" in cli.refusal(*line)
    assert cli.json(*line, "--model", submitted / "source/finder.py")["outcome"] == "identical"
    text = finder.read_text()
    near = cli.json(*line, "--model", write(finder, text.replace("[random.rand()]", "[random.rand() / 2]")))
    assert near["outcome"] == "within the interval" and "The code has changed" in near["notes"][0]
    assert (
        "different" in cli(*line, "--model", write(finder, text.replace("uniform(-1, 1", "uniform(1, 3")), expect=1).out
    )
    cli("verify", submitted)


def test_records_in_schema_1_stay_readable(cli):
    verdicts = cli.json("verify", FIXTURES)
    assert len(verdicts) == 2 and all(verdict["rescored"] for verdict in verdicts)
    for folder in FIXTURES.iterdir():
        stored = json.loads((folder / "record.json").read_text("utf-8"))
        assert stored.items() <= read_record(folder).to_json().items()
        assert cli.json("leaderboard", "--task", stored["task"], "--like", folder, "--runs", FIXTURES)[0]["runs"] == [
            stored["id"]
        ]


@pytest.mark.parametrize("libraries", ["site-packages", "dist-packages"])
def test_nothing_is_submitted_among_the_libraries(cli, submitted, libraries):
    run = next(Path("runs").glob("*/record.json")).parent
    assert "installed package" in cli.refusal("submit", run, "--to", f"{libraries}/other")
    assert not Path(libraries).exists()
