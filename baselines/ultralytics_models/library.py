"""Imports ultralytics so that it changes nothing outside itself, and asks nothing of the network."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType
from unittest.mock import patch

import numpy as np
import torch
from PIL import Image

from radarbench import InputError
from radarbench.data.cache import root

INSTALL = "pip install '.[ultralytics]' in a clone of radarbench, or pip install --upgrade ultralytics"


@cache
def library() -> ModuleType:
    """Left alone, the import would take torch down to one thread, replace `torch.save` and `Image.open`, print
    to stdout, and write settings that turn its usage reports on."""
    home = root() / "ultralytics"
    home.mkdir(exist_ok=True)
    quiet = {"YOLO_CONFIG_DIR": str(home), "YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    with (
        patch.dict(os.environ, quiet, OMP_NUM_THREADS=str(torch.get_num_threads())),
        patch.object(torch, "save", torch.save),
        patch.object(Image, "open", Image.open),
        patch.dict(vars(torch._tensor_str.PRINT_OPTS)),
        np.printoptions(),
    ):
        try:
            for name in ("ultralytics.cfg", "ultralytics.nn.tasks", "ultralytics.utils.downloads"):
                import_module(name)
        except ImportError as error:
            raise InputError(f"This model needs the ultralytics package (AGPL-3.0): {INSTALL}. ({error})") from error
    return import_module("ultralytics")
