"""Terminal text and tables in which nothing is ever taken for markup."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from .text import printable


def text(value: object, style: str = "") -> Text:
    """Never markup, whatever it holds."""
    return Text(printable(str(value)), style)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], right: Collection[str] = (), tight: bool = False
) -> Table:
    """`right` names the columns of figures, which are never wrapped."""
    grid = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, int(not tight))
    )
    for header in headers:
        grid.add_column(
            text(header),
            justify="right" if header in right else "left",
            no_wrap=header in right,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return grid


def table_of(rows: Sequence[Mapping[str, object]]) -> Table:
    """A column for each key. A missing figure shows as a dash."""
    headers = list(dict.fromkeys(key for row in rows for key in row))
    figures = {key for row in rows for key, value in row.items() if isinstance(value, int | float)}
    cells = [[row.get(key) for key in headers] for row in rows]
    shown = [["-" if v is None else f"{round(v, 3):g}" if isinstance(v, float) else v for v in row] for row in cells]
    return table(headers, shown, figures)
