"""Which `.py` files this user has run as models.

A record never says which file to run, since it may come from anyone. To load a run whose adapter was given by
path, we look here, in the user's own cache.
"""

from pathlib import Path

from .choice import Choice
from .data import cache
from .hashing import digest


def remember(choice: Choice) -> None:
    for number, part in enumerate(choice.parts):
        if part.file and part.file != file_of(choice.name, choice.code, number):
            note = _note(choice.name, choice.code, number)
            note.parent.mkdir(exist_ok=True)
            note.write_text(str(part.file), "utf-8")


def file_of(name: str, code: str, part: int) -> Path | None:
    """The file behind one part of the model with this name and code hash, if it was run from one here."""
    note = _note(name, code, part)
    return Path(note.read_text("utf-8")) if note.is_file() else None


def _note(name: str, code: str, part: int) -> Path:
    return cache.root() / "adapters" / digest(name, code[:32], part)[:32]
