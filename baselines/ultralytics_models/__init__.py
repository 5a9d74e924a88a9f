"""The networks of the ultralytics package, on our training loop. It is AGPL, and an extra: nothing else imports it."""

from pathlib import Path
from typing import TYPE_CHECKING

import radarbench as rb

if TYPE_CHECKING:
    from torch import nn

SOFTWARE = rb.Citation(
    "Ultralytics YOLO", "Jocher, Glenn and others", 2023, "https://github.com/ultralytics/ultralytics"
)


@rb.model("ultralytics", kind="detection", batch=16, lr=0.002, cite=SOFTWARE)
def from_yaml(spec: rb.Spec, config: Path) -> "nn.Module":
    """A detector that you describe in an ultralytics .yaml; also run as --model FILE.yaml."""
    from .config import read_config
    from .detector import Ultralytics

    return Ultralytics(read_config(config), spec, str(config))


def _register(name: str) -> None:
    def stock(spec: rb.Spec) -> "nn.Module":
        from .config import stock_config
        from .detector import Ultralytics

        return Ultralytics(stock_config(name), spec, name, published=True)

    stock.__doc__ = f"{name} from the ultralytics extra."
    rb.model(
        name,
        kind="detection",
        batch=8 if name[-1] in "ns" else 16,
        lr=0.003 if name[-1] == "n" else 0.002,
        cite=SOFTWARE,
    )(stock)


for _family in ("yolov8", "yolo11", "yolo26"):
    for _size in "nsmlx":
        _register(_family + _size)
