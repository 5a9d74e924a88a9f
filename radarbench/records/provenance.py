"""When, with what and on what a run was made. No user name, host name or path goes in."""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from .schema import Provenance

LIBRARIES = ("numpy", "scipy", "sklearn", "torch", "torchvision", "fvcore", "PIL", "ultralytics")


def provenance(seconds: dict[str, float], latency_ms: float | None = None) -> Provenance:
    loaded = {name: str(getattr(sys.modules[name], "__version__", "")) for name in LIBRARIES if name in sys.modules}
    hardware = dict(machine())
    if torch := sys.modules.get("torch"):
        hardware["threads"] = torch.get_num_threads()
        if torch.cuda.is_initialized():
            hardware["gpu"] = torch.cuda.get_device_name()
    version, origin = _installed()
    return Provenance(
        created=datetime.now(UTC),
        versions={"radarbench": version, "python": platform.python_version(), **loaded},
        hardware=hardware,
        seconds={stage: round(spent, 2) for stage, spent in seconds.items()},
        peak_memory_mb=_peak_memory_mb(),
        latency_ms=latency_ms,
        **origin,
    )


@cache
def machine() -> dict[str, str | int]:
    described = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", described.read_text("utf-8")) if described.is_file() else None
    cpu = named[1] if named else platform.processor()
    return {"system": platform.system(), "machine": platform.machine(), "cpu": cpu, "cores": os.cpu_count() or 1}


@cache
def _installed() -> tuple[str, dict[str, Any]]:
    """The version, and the commit: of the checkout that is running, or the one that pip installed from."""
    package, checkout = distribution("radarbench"), Path(__file__).parents[2]
    if not (checkout / ".git").exists() or not shutil.which("git"):
        commit = json.loads(package.read_text("direct_url.json") or "{}").get("vcs_info", {}).get("commit_id")
        return package.version, {"commit": commit, "dirty": False if commit else None}
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "radarbench", "tasks", "baselines"]
    status = subprocess.run(command, cwd=checkout, capture_output=True, encoding="utf-8").stdout
    found = re.search(r"branch.oid ([0-9a-f]{40,})", status)
    return package.version, {"commit": found[1], "dirty": bool(re.search("^[^#]", status, re.M))} if found else {}


def _peak_memory_mb() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
