"""Tables, plots and the site."""

import csv
import io
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import write
from markdown_it import MarkdownIt

import radarbench as rb

NAMES = ["<script>alert(1)</script>", "=1+1", "a|b", "[red]x", "50%_x&y", "$\\bad{ 雷达"]
BOARD = ("leaderboard", "--task", "heatmaps", "--dataset", "boxes")


@pytest.fixture
def hostile(boxes_folder, finder):
    text = (
        finder.read_text()
        + "\n    def cost(self, spec):\n        return rb.Cost(params=1, macs=10**(9 - self.jitter))\n"
    )
    write(boxes_folder / "classes.txt", "<b>dim\n$x^$\n")
    files = [write(f"m{n}.py", text.replace('"finder", k', f"{name!r}, k")) for n, name in enumerate(NAMES)]
    models = [f"{file}[jitter={number}]" for number, file in enumerate(files)]
    return rb.run("heatmaps", models, data=boxes_folder, quiet=True)


def labels(records):
    return sorted(record.model.label for record in records)


def test_names_stay_text_in_the_terminal_csv_and_markdown(cli, hostile):
    assert all(name in cli(*BOARD, "--columns", "rank").out for name in NAMES)
    assert max(map(len, cli(*BOARD).out.splitlines())) <= 80
    rows = list(csv.DictReader(io.StringIO(cli(*BOARD, "--format", "csv").out)))
    assert sorted(row["model"].removeprefix("'") for row in rows) == labels(hostile) and not any(
        r["model"][0] == "=" for r in rows
    )
    cli(*BOARD, "--out", "table.md", "--columns", "model,map50")
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(Path('table.md').read_text('utf-8'))}</p>")
    assert (
        sorted(row[0].text for row in page.iterfind(".//tbody/tr")) == labels(hostile)
        and page.find(".//td/strong") is not None
    )
    assert "Did you mean bflops" in cli.refusal(*BOARD, "--columns", "flops")


@pytest.mark.skipif(not shutil.which("pdflatex") or not shutil.which("pdftotext"), reason="pdflatex is not installed")
def test_the_latex_compiles_and_names_stay_text(cli, hostile):
    cli(*BOARD, "--out", "board.tex"), cli("leaderboard", "--task", "heatmaps", "--reported", "--out", "paper.tex")
    write(
        "main.tex",
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{board}\input{paper}\end{document}",
    )
    subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", "main.tex"], check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "-layout", "main.pdf", "-"], check=True, capture_output=True, text=True).stdout
    assert all(name in text for name in (*NAMES[:4], "x&y", "Pix2Pix")) and "Overfull" not in Path(
        "main.log"
    ).read_text("latin-1")


def test_bibtex_cites_the_data_and_the_models():
    rb.run("backscatter", "cnn1d", budget="smoke", quiet=True)
    assert rb.table("backscatter", "bibtex", budget="smoke").startswith("@misc{onedimensional")


@pytest.mark.parametrize(
    ("kind", "suffix"), [("frontier", "svg"), ("pr", "pdf"), ("confusion", "svg"), ("samples", "png")]
)
def test_a_plot_is_the_same_each_time(cli, hostile, boxes_folder, kind, suffix):
    runs = [record.id for record in hostile[: 1 if kind == "samples" else 5]]
    for name in "ab":
        cli("plot", kind, *runs, "--out", f"{name}.{suffix}", "--data", boxes_folder)
    assert Path(f"a.{suffix}").read_bytes() == Path(f"b.{suffix}").read_bytes()
    assert suffix != "svg" or not any(own.tag.endswith("script") for own in ElementTree.parse("a.svg").iter())


def test_plots_of_classifiers_and_steps(cli, table, guess, boxes_folder, finder):
    (record,) = rb.run("range-doppler", guess, data=table, quiet=True)
    for kind in ("roc", "tags", "confusion", "samples"):
        assert (
            Path(cli.json("plot", kind, record.id, "--out", f"{kind}.png", "--data", table)["file"]).stat().st_size
            > 5000
        )
    assert "Try roc, tags" in cli.refusal("plot", "pr", record.id, "--out", "x.png")
    assert "Give --data" in cli.refusal("plot", "samples", record.id, "--out", "x.png")
    cli(
        "plot",
        "denoising",
        cli.detect(boxes_folder, f"median+{finder}")["id"],
        "--out",
        "x.svg",
        "--data",
        boxes_folder,
    )
    assert "after median" in Path("x.svg").read_text("utf-8")


def test_the_site_is_a_function_of_the_records(cli, hostile, boxes_folder):
    def built(folder, *options):
        done = cli("site", folder, *options)
        return done.err, {file.name: file.read_bytes() for file in Path(folder).iterdir()}

    first = built("a")[1]
    assert built("b", "--runs", shutil.copytree("runs", "moved"))[1] == first and not any(
        n.endswith("png") for n in first
    )
    write(hostile[0].path / "record.json", "{")
    warned, pages = built("a")
    assert hostile[0].path.name in warned and set(first) - set(pages) == {f"run-{hostile[0].id}.html"}
    assert "not from radarbench" in cli.refusal("site", write("own/index.html", "mine").parent)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_site_in_a_browser(hostile):
    sync_api = pytest.importorskip("playwright.sync_api")
    index, faults, requests = rb.site("site").absolute(), [], []
    with sync_api.sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(
            viewport={"width": 375, "height": 700}
        )
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: requests.append(request.url))

        def shown():
            page.wait_for_load_state()  # until its stylesheet is there, a page is wider
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
            return page.locator("#ranking tbody tr:visible th a").all_text_contents()

        page.goto(index.as_uri()), shown()
        page.get_by_role("link", name="boxes").press("Enter"), page.wait_for_selector("#filter:visible")
        assert sorted(shown()) == labels(hostile)
        page.get_by_role("button", name="BFLOPs").press("Enter")
        assert shown() == [record.model.label for record in hostile[::-1]]
        page.keyboard.press("Space")
        assert shown() == [record.model.label for record in hostile]
        page.get_by_role("button", name="Copy LaTeX").click()
        assert page.evaluate("navigator.clipboard.readText()") == rb.table("heatmaps", "latex")
        page.get_by_label("Filter models").press_sequentially("<SCR")
        assert shown() == [NAMES[0]]
        page.get_by_role("link", name=NAMES[0]).click(), page.wait_for_url("**/run-*.html"), shown()
        assert page.locator("h1").inner_text().startswith(NAMES[0]) and page.locator("svg.chart").count() >= 1
    assert faults == [] and all(url.startswith(index.parent.as_uri()) for url in requests)
