import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_everything_under_one_name_and_finds_a_new_folder(tmp_path):
    for name in ("radarbench", "tasks", "baselines", "results"):
        shutil.copytree(ROOT / name, tmp_path / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, "source")
    Path("source/baselines/new").mkdir()
    shutil.copy(ROOT / "tests/plugins/finder.py", "source/baselines/new/__init__.py")
    build = "import setuptools.build_meta as backend; backend.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)

    with zipfile.ZipFile(file := next(tmp_path.glob("*.whl"))) as wheel:
        assert file.stat().st_size < 10e6 and not [name for name in wheel.namelist() if "predictions.json" in name]
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"radarbench"}
        wheel.extractall("site")
    line = ["run", "--task", "heatmaps", "--dataset", "simulated[recordings=5]", "--model", "finder", "--json"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-m", "radarbench", *line], env=environment, check=True, capture_output=True)
    assert json.loads(done.stdout)[0]["model"]["name"] == "finder"
    line = [sys.executable, "-m", "radarbench", "leaderboard", "--task", "mafat", "--json"]
    rows = json.loads(subprocess.run(line, env=environment, check=True, capture_output=True).stdout)
    assert len(rows) > 5 and all(row["published"] for row in rows)

    # Wherever it is installed, the lack of predictions is no damage, and nothing is submitted into it.
    line = [sys.executable, "-m", "radarbench", "verify", next(Path("site/radarbench/results").glob("svm-*")), "--json"]
    (verdict,) = json.loads(subprocess.run(line, env=environment, check=True, capture_output=True).stdout)
    assert not verdict["problems"] and "holds no predictions" in verdict["unchecked"][0]
    line[3:] = ["submit", json.loads(done.stdout)[0]["id"], "--to", "site/radarbench/results"]
    assert b"inside radarbench" in b" ".join(subprocess.run(line, env=environment, capture_output=True).stderr.split())
