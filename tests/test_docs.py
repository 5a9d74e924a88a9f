import re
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
