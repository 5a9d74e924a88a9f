"""What every drawing shares: its colours, and a file that is the same whenever its content is."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999")
"""Okabe and Ito's, which readers with any common colour blindness tell apart."""

UNDATED: dict[str, Any] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}, ".png": {}}
STYLE: Any = {
    "svg.hashsalt": "radarbench",
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "pdf.fonttype": 42,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def checked_file(out: str | Path) -> Path:
    file = Path(out).expanduser()
    if file.suffix.lower() not in UNDATED or not file.parent.is_dir():
        raise InputError(f"--out {file}: name a .svg, .pdf or .png file in a folder that exists.")
    return file


@contextmanager
def figure(file: Path, width: float, height: float) -> Iterator["Figure"]:
    """A figure of this size in inches, which is saved afterwards. The user's own matplotlib state is left alone."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE]):
        yield (drawn := Figure((width, height), layout="constrained"))
        drawn.savefig(file, dpi=150, metadata=UNDATED[file.suffix.lower()])
