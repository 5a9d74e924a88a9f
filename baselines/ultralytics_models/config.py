"""Network descriptions. ultralytics evaluates parts of one as Python, so a user's is checked first."""

import re
from pathlib import Path
from typing import Any

import yaml
from torch import nn

from radarbench import InputError
from radarbench.data.members import read_text

from .library import library

ACTIVATION = re.compile(r"(torch\.)?nn\.[A-Z]\w*\(((\w+=)?([-\d.e]+|True|False),? *)*\)")
WORD = re.compile(r"[\w.+-]*|[\d\[\](), ]+")
DOWNLOADING = ("TorchVision",)


def stock_config(name: str) -> dict[str, Any]:
    """From the package's own folder, never from a file of that name in the working one."""
    home = Path(library().__path__[0]) / "cfg" / "models"
    return {**yaml.safe_load(read_text(next(home.rglob(f"{name[:-1]}.yaml")))), "scale": name[-1]}


def read_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(read_text(path))
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from error
    if not isinstance(config, dict) or not all(isinstance(config.get(part), list) for part in ("backbone", "head")):
        raise InputError(f"{path} does not describe a network: it needs the lists 'backbone' and 'head'.")
    if config.get("activation") and not ACTIVATION.fullmatch(str(config["activation"])):
        raise InputError(f"{path}: 'activation' must be a plain layer, such as nn.ReLU() or nn.LeakyReLU(0.1).")
    for number, layer in enumerate(config["backbone"] + config["head"]):
        if not isinstance(layer, list) or len(layer) != 4 or not isinstance(layer[3], list):
            raise InputError(f"{path}, layer {number}: write [from, repeats, module, [arguments]].")
        if not _is_layer(str(layer[2])):
            raise InputError(f"{path}, layer {number}: '{layer[2]}' is not a layer that we build from a file.")
        if not all(WORD.fullmatch(own) and "__" not in own for own in layer[3] if isinstance(own, str)):
            raise InputError(f"{path}, layer {number}: its arguments must be numbers or plain words.")
    if not config["head"] or config["head"][-1][2] != "Detect":
        raise InputError(f"{path}: the last layer must be Detect.")
    if len(scales := config.get("scales") or ()) > 1 and not config.get("scale"):
        if not (named := re.search(r"yolov?\d+([nsmlx])", path.stem)):
            raise InputError(f"{path} has the scales {', '.join(scales)}. Choose one with a line such as 'scale: n'.")
        config["scale"] = named[1]
    return config


def _is_layer(name: str) -> bool:
    found = getattr(nn, name[3:], None) if name.startswith("nn.") else getattr(library().nn.modules, name, None)
    return isinstance(found, type) and issubclass(found, nn.Module) and name not in DOWNLOADING
