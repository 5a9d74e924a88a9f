from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from conftest import write

import radarbench as rb
from radarbench.baselines.classical import knn

GHZ = 37.5 + 0.04 * np.arange(25)
RUN = ("run", "--task", "backscatter", "--model", "knn")


def write_touchstone(path, s21, ghz=GHZ):
    rows = [
        f"{f * 1000:.1f} 0.5 0 {abs(s):.9f} {np.degrees(np.angle(s)):.7f} 0 0 0 0"
        for f, s in zip(ghz, s21, strict=True)
    ]
    return write(path, "\n".join(["! a sweep", "# MHz S MA R 50", *rows, ""]))


@pytest.fixture
def sweeps():
    """Rising and falling responses in class folders, in the order of their names."""
    random = np.random.RandomState(0)
    slopes = np.repeat([1, -1], 10)[:, None] * np.linspace(0, 1, 25)
    x = 0.1 * np.exp(slopes + random.normal(0, 0.05, (20, 25)) + 1j * random.uniform(0, 6, (20, 25)))
    for n, sweep in enumerate(x):
        write_touchstone(f"vna/{'cup' if n < 10 else 'tin'}/{n:02d}.s2p", sweep)
    return x


def test_touchstone_settings(cli, sweeps):
    def read(settings):
        return rb.load_data("backscatter", f"files[parameter=S21,{settings}]", "vna")

    level = 20 * np.log10(np.abs(sweeps))
    assert np.allclose(read("").x, level - level.max(1, keepdims=True), atol=1e-4)
    assert np.allclose(read("normalise=false").x, level, atol=1e-4)
    assert np.allclose(read("values=complex,normalise=false").x @ [1, 1j], sweeps, atol=1e-6)
    assert np.allclose(read("values=magnitude").x.max(1), 1)
    assert np.allclose(read("step_mhz=80,bandwidth_mhz=250").spec.axes[0].points, GHZ[9:15:2])
    for settings, message in {
        "parameter=S22": "has no S22; it holds S11, S21",
        "step_mhz=50": "a multiple of the sweep's own step, 40 MHz",
        "bandwidth_mhz=2000": "spans 1000 MHz",
        "question=detection": "needs a class named 'none'",
    }.items():
        assert message in cli.refusal(*RUN, "--data", "vna", "--dataset", f"files[{settings}]")
    write_touchstone("vna/tin/19.s2p", sweeps[0], GHZ + 1)
    assert "'tin/19.s2p' has other frequencies" in cli.refusal(*RUN, "--data", "vna")


def test_predict_applies_the_runs_settings_and_refuses_another_grid(cli, sweeps):
    (record,) = cli.json(*RUN, "--data", "vna", "--dataset", "files[parameter=S21,step_mhz=80]")
    new = [write_touchstone(f"new/{n}.s2p", sweeps[n] / 100) for n in (0, 15)]
    assert [(Path(r["file"]), r["class"]) for r in cli.json("predict", record["path"], "new")] == [
        (new[0], "cup"),
        (new[1], "tin"),
    ]
    message = cli.refusal("predict", record["path"], write_touchstone("other.s2p", sweeps[0], GHZ - 10))
    assert "other.s2p is on the grid 27.5 to 28.46 GHz" in message and "trained on 37.5 to 38.46 GHz" in message


@pytest.mark.parametrize("heading", ["{:.2f}", "{:.2f} GHz", "f_{:.2f}", "{:.2f}e9", "S21 {:.2f}GHz"])
def test_a_table_of_sweeps_is_the_simulators_data(cli, heading):
    raw = rb.load_data("backscatter", "simulated[question=detection,normalise=false]")
    rows = [
        [name, group, *map(repr, x.tolist())]
        for name, group, x in zip(raw.tags["content"], raw.groups, raw.x, strict=True)
    ]
    lines = [",".join(row) for row in [["Label", "Object", *map(heading.format, GHZ)], *rows]]
    read, simulated = rb.load_data("backscatter", data=write("t.csv", "\n".join(lines))), rb.load_data("backscatter")
    assert np.allclose(read.x, simulated.x, atol=1e-4) and read.spec == simulated.spec
    (record,) = cli.json(*RUN)
    bare = write("bare.csv", "\n".join(line.split(",", 2)[2] for line in lines[:4]))
    assert rb.predict(record["path"], bare)["class"].tolist() == ["mug"] * 3


def test_the_simulator_follows_the_paper():
    dataset = rb.load_data("backscatter", "simulated[question=detection,normalise=false]")
    names, counts = np.unique(dataset.tags["content"], return_counts=True)
    assert dict(zip(names, counts, strict=True)) == {"mug": 54, "none": 27, "screws": 54}
    assert len(set(dataset.groups[dataset.y == 1])) == 36 and np.allclose(dataset.spec.axes[0].points, GHZ)
    assert dataset.x[dataset.y == 1].mean() - dataset.x[dataset.y == 0].mean() == pytest.approx(20, abs=2)
    assert (rb.load_data("backscatter").x.max(1) == 0).all()


def test_correlations_equal_numpys(cli):
    dataset = rb.load_data("backscatter", "simulated[question=detection]")
    matrix, content = np.corrcoef(dataset.x.astype(float)), dataset.tags["content"]
    rows = cli.json("analyse", "correlation", "--task", "backscatter")
    assert len(rows) == 6
    for row in rows:
        pairs = [
            matrix[a, b]
            for a, b in combinations(range(135), 2)
            if {content[a], content[b]} == {row["class"], row["with"]} and dataset.groups[a] != dataset.groups[b]
        ]
        assert (row["correlation"], row["pairs"], row["data"]) == (
            pytest.approx(np.mean(pairs)),
            len(pairs),
            "simulated",
        )


def test_accuracy_against_step_and_bandwidth_comes_from_ordinary_runs(cli):
    table = rb.analyse("backscatter", "step", model="knn", quiet=True)
    assert table[["step_mhz", "points"]].values.tolist() == [[40, 25], [80, 13], [120, 9], [160, 7], [240, 5]]
    (record,) = cli.json(*RUN, "--dataset", "simulated[step_mhz=80]")
    assert table.accuracy[1] == record["metrics"]["accuracy"]["value"]
    shown = cli("analyse", "bandwidth", "--task", "backscatter", "--model", "knn").out
    assert "250" in shown and "simulated" in shown
    assert "Did you mean step" in cli.refusal("analyse", "steps", "--task", "backscatter")


def test_reported_figures_stand_apart(cli):
    cli(*RUN)
    board, reported = (cli("leaderboard", "--task", "backscatter", *more).out for more in ([], ["--reported"]))
    assert "recognition" not in board and "0.84" in reported and "test set" in " ".join(reported.split())


def test_burgos_gives_the_published_accuracy_by_view_and_less_by_object(cli, shared, tmp_path):
    dataset = rb.load_data("backscatter", "burgos", shared / "burgos")
    right = 0
    for view in range(10):
        test, train = (np.flatnonzero((dataset.tags["view"] == view) == held) for held in (True, False))
        model = knn(dataset.spec)
        model.fit(dataset.samples(train), dataset.samples(train), rb.RunContext(0, 300, dataset.spec, "", tmp_path))
        right += (model.predict(dataset.inputs(test)).argmax(1) == dataset.y[test]).sum()
    assert round(100 * right / 300, 2) == 87.67
    (record,) = cli.json(*RUN, "--dataset", "burgos", "--data", shared / "burgos" / "conjunto_datos.npy")
    assert record["board"]["split"]["test_groups"] == 30 and 0.64 < record["metrics"]["accuracy"]["value"] < 0.76
    assert len(cli.json("predict", record["path"], shared / "burgos" / "conjunto_datos.npy")) == 300


def test_real_touchstone_files(shared):
    for name, start in {"asphalt": "Asphalt", "concrete": "Concrete"}.items():
        for file in (shared / "touchstone").glob(f"{start}*"):
            write(Path("roads") / name / file.name, file.read_text("utf-8"))
    dataset = rb.load_data("backscatter", "files[values=complex,normalise=false]", "roads")
    plain = np.loadtxt(Path("roads") / dataset.ids[0], comments=("!", "#"))
    assert np.allclose(dataset.x[0], plain[:, 1:3]) and np.allclose(dataset.spec.axes[0].points, plain[:, 0])
