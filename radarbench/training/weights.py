"""Files of weights: writing them, reading them without running code, and starting from them."""

import pickle
from collections.abc import Collection, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..errors import InputError

NAMED_AT_MOST = 12


def write_tensors(tensors: Mapping[str, Tensor], path: Path, metadata: dict[str, str] | None = None) -> None:
    # Copies, because safetensors takes neither channels-last tensors nor ones that share memory.
    plain = {name: t.to("cpu", copy=True, memory_format=torch.contiguous_format) for name, t in tensors.items()}
    try:
        save_file(plain, path, metadata)
    except SafetensorError as error:
        raise OSError(f"{path} could not be written: {error}") from error


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The tensors of a safetensors file, or of a plain state dict that `torch.save` wrote."""
    try:
        found = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError) as error:
        raise InputError(
            f"{path} is damaged, or holds more than tensors and so could run code. "
            "Give a .safetensors file or one written by torch.save(model.state_dict(), path)."
        ) from error
    if not isinstance(found, dict) or not all(isinstance(tensor, Tensor) for tensor in found.values()):
        raise InputError(f"{path} is not a plain state dict. Save model.state_dict() and nothing around it.")
    return found


def start_from(network: nn.Module, path: Path, keep: Collection[str]) -> str:
    """Load the tensors of `path` that fit `network` by name and shape, except `keep`. Say what was done."""
    own = network.state_dict()
    # A user's module sits inside ours as `network`, which their own state dict does not know.
    given = {name if name in own else f"network.{name}": t for name, t in read_tensors(path).items()}
    fitting = {n: t for n, t in given.items() if n in own and n not in keep and t.shape == own[n].shape}
    if not fitting:
        raise InputError(f"{path}: none of its {len(given)} tensors fits this model by name and shape.")
    network.load_state_dict(fitting, strict=False)
    skipped = {
        "Set for this data": [name for name in own if name in keep],
        "Skipped, of another shape": [n for n in given if n in own and n not in keep and n not in fitting],
        "Skipped, not in the model": [name.removeprefix("network.") for name in given if name not in own],
        "Not in the file": [name for name in own if name not in given and name not in keep],
    }
    sentences = [f"{reason}: {_some(names)}." for reason, names in skipped.items() if names]
    return " ".join([f"Loaded {len(fitting)} of the model's {len(own)} tensors from {path.name}.", *sentences])


def _some(names: list[str]) -> str:
    more = len(names) - NAMED_AT_MOST
    return ", ".join(names[:NAMED_AT_MOST]) + (f" and {more} more" if more > 0 else "")
