"""When, with what and on what a run was made. No user name, host name or path goes in."""

import os
import platform
import sys
from datetime import UTC, datetime
from importlib.metadata import version

from .schema import Provenance

LIBRARIES = ("numpy", "scipy", "sklearn", "torch", "torchvision", "fvcore", "PIL", "ultralytics")


def provenance(seconds: dict[str, float]) -> Provenance:
    loaded = {name: str(getattr(sys.modules[name], "__version__", "")) for name in LIBRARIES if name in sys.modules}
    hardware: dict[str, str | int] = {
        "system": platform.system(),
        "machine": platform.machine(),
        "cores": os.cpu_count() or 1,
    }
    if torch := sys.modules.get("torch"):
        hardware["threads"] = torch.get_num_threads()
        if torch.cuda.is_initialized():
            hardware["gpu"] = torch.cuda.get_device_name()
    return Provenance(
        created=datetime.now(UTC),
        versions={"radarbench": version("radarbench"), "python": platform.python_version(), **loaded},
        hardware=hardware,
        seconds={stage: round(spent, 2) for stage, spent in seconds.items()},
    )
