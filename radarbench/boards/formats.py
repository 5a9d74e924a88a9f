"""Tables as text to paste: Markdown, LaTeX, CSV, JSON and BibTeX. In each, what users wrote stays text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence

from ..definitions import Citation
from ..errors import unknown
from ..hashing import digest
from ..text import printable, spreadsheet_cell
from .tables import Table

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
BEYOND_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]")


def render(tables: Sequence[Table], format: str) -> str:
    if format not in FORMATS:
        raise unknown("format", format, ["table", *FORMATS])
    return FORMATS[format](tables)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"([\\`*_{}\[\]|#!~$])", r"\\\1", printable(text).replace("\n", " "))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    plain = BEYOND_PDFLATEX.sub(lambda match: f"(U+{ord(match[0]):04X})", text)
    return (
        "".join(LATEX.get(character, character) for character in plain)
        .replace("--", "-{}-")
        .replace(' "', " ``")
        .replace('"', "''")
    )


def _cells(table: Table, escape: Callable[[str], str], bold: str, small: str) -> list[list[str]]:
    return [
        [
            (bold if (r, c) in table.best else "%s") % escape(cell.text)
            + (small % cell.interval if cell.interval else "")
            for c, cell in enumerate(row)
        ]
        for r, row in enumerate(table.rows)
    ]


def _markdown(table: Table) -> str:
    rule = ["--:" if figures else ":--" for figures in table.figures]
    rows = [[*map(markdown_text, table.headers)], rule, *_cells(table, markdown_text, "**%s**", " %s")]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    below = markdown_text(" ".join([*table.notes, table.caption, table.legend]))
    return f"**{markdown_text(table.title)}**\n\n{grid}\n\n{below}\n"


def _latex(table: Table) -> str:
    rows = [" & ".join(row) + r" \\" for row in _cells(table, latex_text, r"\textbf{%s}", r" {\scriptsize %s}")]
    notes = latex_text(" ".join([*table.notes, table.legend]))
    caption = latex_text(f"{table.title}. {table.caption}")
    lines = [
        r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.",
        r"\begin{table}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{caption}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('r' if figures else 'l' for figures in table.figures)}}}",
        r"\toprule",
        " & ".join(map(latex_text, table.headers)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _csv(tables: Sequence[Table]) -> str:
    rows, text = [row for table in tables for row in table.flat()], io.StringIO()
    keys = list(dict.fromkeys(key for row in rows for key in row))
    lines: list[Sequence[object]] = [keys, *([row.get(key) for key in keys] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(spreadsheet_cell, line) for line in lines)
    return text.getvalue()


def _entry(work: Citation) -> str:
    key = "".join(re.findall(r"[a-z0-9]+", work.title.lower())[:2]) + digest(work.title)[:4]
    fields = {
        "title": f"{{{latex_text(work.title)}}}",
        "author": latex_text(work.author),
        "year": work.year,
        "url": re.sub(r"[\\{}\s]", "", work.url),
    }
    return f"@misc{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value) + "}\n"


FORMATS: dict[str, Callable[[Sequence[Table]], str]] = {
    "markdown": lambda tables: "\n".join(map(_markdown, tables)),
    "latex": lambda tables: "\n".join(map(_latex, tables)),
    "csv": _csv,
    "json": lambda tables: json.dumps([row for table in tables for row in table.flat()], indent=1) + "\n",
    "bibtex": lambda tables: "\n".join(map(_entry, dict.fromkeys(work for table in tables for work in table.works))),
}
