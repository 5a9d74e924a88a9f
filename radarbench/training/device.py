"""Where a network runs, and in which precision."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch

from ..contract import Array
from ..errors import InputError


def choose_device(requested: str = "auto") -> str:
    """Check a device's name. "auto" is CUDA, else Apple's MPS, else the CPU; "auto:N" takes the GPUs in turn."""
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.insert(0, "mps")
    if torch.cuda.is_available():
        present[:0] = ["cuda", *(f"cuda:{number}" for number in range(torch.cuda.device_count()))]
    if requested.startswith("auto:") and torch.cuda.is_available():
        return f"cuda:{int(requested[5:]) % torch.cuda.device_count()}"
    if requested.startswith("auto"):
        return present[0]
    if requested not in present:
        raise InputError(f"--device {requested}: this machine has no such device. Use auto, {', '.join(present)}.")
    return requested


def seed_generators(seed: int, device: str) -> None:
    """Only those in use: for every absent device, `torch.manual_seed` would take a stack trace."""
    torch.default_generator.manual_seed(seed)
    if device != "cpu":
        torch.get_device_module(device).manual_seed(seed)


def half_precision(device: str) -> torch.dtype | None:
    """The 16-bit type that `device` computes natively, if any: an emulated one is slower than fp32."""
    if device.startswith("cuda"):
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    if device == "cpu" and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()):
        return torch.bfloat16
    return None


def sent(values: Array, device: str) -> torch.Tensor:
    """To a GPU by way of pinned memory, so that the host does not wait for the steps that are still running."""
    tensor = torch.from_numpy(np.require(values, requirements=["C", "W"]))
    return tensor.pin_memory().to(device, non_blocking=True) if device.startswith("cuda") else tensor.to(device)


def autocast(device: str) -> torch.autocast:
    dtype = half_precision(device)
    return torch.autocast(torch.device(device).type, dtype, enabled=dtype is not None)


@contextmanager
def tuned(device: str, repeatable: bool = True, brief: bool = False) -> Iterator[None]:
    """Set `device` up for fast, repeatable work, and put things back afterwards. `brief` work skips what is slow."""
    with ExitStack() as undo:
        if device.startswith("cuda"):
            undo.enter_context(torch.cuda.device(device))
            # Without TF32, what is asked for in fp32 (final layers, predictions) really is.
            undo.enter_context(torch.backends.cudnn.flags(True, deterministic=True, allow_tf32=False))
            was = torch.are_deterministic_algorithms_enabled()
            warned = torch.is_deterministic_algorithms_warn_only_enabled()
            undo.callback(torch.use_deterministic_algorithms, was, warn_only=warned)
            torch.use_deterministic_algorithms(repeatable, warn_only=True)
            # That would also fill each new tensor, which nearly doubles the number of kernels.
            fills = torch._C._get_deterministic_fill_uninitialized_memory()
            undo.callback(torch._C._set_deterministic_fill_uninitialized_memory, fills)
            torch._C._set_deterministic_fill_uninitialized_memory(False)
        elif device == "cpu" and not brief and platform.libc_ver()[0] == "glibc":
            undo.enter_context(_freed_memory_kept())
        yield


@contextmanager
def _freed_memory_kept() -> Iterator[None]:
    """Have glibc reuse large blocks. Left alone it maps and faults in every activation anew at each step."""
    libc = ctypes.CDLL(None)
    trim_threshold, mmap_threshold, mmap_max = -1, -3, -4
    libc.mallopt(mmap_max, 0)
    libc.mallopt(trim_threshold, 2**31 - 1)
    try:
        yield
    finally:
        # The values that glibc's own tuning settles on; it cannot be switched back on.
        for setting, value in ((mmap_max, 2**16), (mmap_threshold, 2**25), (trim_threshold, 2**26)):
            libc.mallopt(setting, value)
        libc.malloc_trim(0)
