"""Keeping users' text as text, wherever it is shown."""


def printable(text: str) -> str:
    """With control characters, which a terminal would obey, written out."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def spreadsheet_cell(value: object) -> object:
    """With a quote in front of text that a spreadsheet would take for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") else value


def from_spreadsheet(cell: str) -> str:
    """The inverse of `spreadsheet_cell`."""
    return cell[1:] if cell[:1] == "'" and spreadsheet_cell(cell[1:]) == cell else cell
