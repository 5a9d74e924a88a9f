import re
import shlex
from pathlib import Path

import pytest
from conftest import write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ADAPTERS = [
    code
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    if "@rb.model" in code
]


@pytest.mark.parametrize("code", ADAPTERS, ids=range(len(ADAPTERS)))
def test_the_documented_adapters_run_and_reload(cli, code):
    (record,) = cli.json("run", "--task", "backscatter", "--budget", "smoke", "--model", write("mine.py", code))
    assert len(cli.json("predict", record["path"], write("sweep.csv", ",".join(["-1.5"] * 25)))) == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_documented_sweep_and_commands_run(cli):
    """All that need no files of the user's own, and no long training."""
    text = "\n".join(page.read_text("utf-8") for page in PAGES)
    (plan,) = re.findall(r"```toml\n(.*?)```", text, re.DOTALL)
    assert len(cli.json("sweep", write("sweep.toml", plan), "--epochs", 1, "--seeds", 1)) == 12
    write("my_forest.py", ADAPTERS[0]), write("my_trees.py", ADAPTERS[1])
    lines = re.findall(r"^radarbench (.*(?:backscatter|new model|my_net).*)$", text, re.MULTILINE)
    for words in (shlex.split(line, comments=True) for line in lines if "--data " not in line):
        cli(*words, *{"run": ["--epochs", 1], "tune": ["--epochs", 1], "analyse": ["--model", "knn"]}.get(words[0], ()))
    assert len(lines) > 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_options_exist(cli, page):
    for line in re.findall(r"^radarbench (.*)$", page.read_text("utf-8").replace("\\\n", ""), re.MULTILINE):
        words = shlex.split(line, comments=True)
        known = cli(*words[: 2 if words[0] == "data" else 1], "--help").out.split()
        assert [word for word in words if word.startswith("--") and word not in known] == []
