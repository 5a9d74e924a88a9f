"""Files of weights: writing them, reading them without running code, and starting from them."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..errors import InputError
from .network import Network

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


def from_torchvision(name: str, choices: Mapping[str, Any]) -> Mapping[str, Tensor]:
    """The state dict of one of torchvision's weights, which it downloads once into its own cache."""
    if name not in choices:
        raise InputError(f"torchvision has no {name} weights for this model. Try weights={min(choices)}.")
    try:
        return dict(choices[name].get_state_dict(check_hash=True, weights_only=True))
    except OSError as error:
        raise InputError(f"weights={name}: {choices[name].url} could not be fetched ({error}).") from error


def start_from(network: Network, tensors: Mapping[str, Tensor], source: str) -> str:
    """Load the tensors that fit `network` by name and shape, except those of the dataset. Say what was done."""
    own, keep = network.state_dict(), network.not_pretrained
    # A user's module sits inside ours as `network`, which their own state dict does not know.
    given = {name if name in own else f"network.{name}": tensor for name, tensor in tensors.items()}
    if network.in_published_order and not given.keys() & own.keys():
        given = _named_by_order(tensors, {name: t for name, t in own.items() if name not in keep}, source)
    for name in [name for name in given if name in own and own[name].ndim == given[name].ndim == 4]:
        if given[name].shape[1] == 3 and own[name].shape[1] == 1:  # a grey image is three equal colours
            given[name] = given[name].sum(1, keepdim=True)
    fitting = {n: t for n, t in given.items() if n in own and n not in keep and t.shape == own[n].shape}
    if not fitting:
        raise InputError(f"{source}: none of its {len(given)} tensors fits this model by name and shape.")
    network.load_state_dict(fitting, strict=False)
    skipped = {
        "Set for this data": [name for name in own if name in keep],
        "Skipped, of another shape": [n for n in given if n in own and n not in keep and n not in fitting],
        "Skipped, not in the model": [name.removeprefix("network.") for name in given if name not in own],
        "Not in the file": [n for n in own if n not in given and n not in keep and "num_batches_tracked" not in n],
    }
    sentences = [f"{reason}: {_some(names)}." for reason, names in skipped.items() if names]
    return " ".join([f"Loaded {len(fitting)} of the model's {len(own)} tensors from {source}.", *sentences])


def _named_by_order(tensors: Mapping[str, Tensor], own: Mapping[str, Tensor], source: str) -> dict[str, Tensor]:
    """A published model's tensors under our names for them. Only those of the predictors may differ in shape."""
    theirs = [(name, t) for name, t in tensors.items() if not re.search(r"anchor(s|_grid)|num_batches_tracked", name)]
    ours = [name for name in own if "num_batches_tracked" not in name]
    for number, (name, tensor) in enumerate(theirs):
        mine = ours[number] if number < len(ours) else None
        if not mine or (tensor.shape != own[mine].shape and ("predictor" not in mine or tensor.ndim != own[mine].ndim)):
            raise InputError(
                f"{source} is not this network: its '{name}' {tuple(tensor.shape)} has no counterpart. "
                "Give the unfused weights of the same variant, for the same number of input channels."
            )
    return {name: tensor for name, (_, tensor) in zip(ours, theirs, strict=False)}


def _some(names: list[str]) -> str:
    more = len(names) - NAMED_AT_MOST
    return ", ".join(names[:NAMED_AT_MOST]) + (f" and {more} more" if more > 0 else "")
