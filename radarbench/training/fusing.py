"""The deployed form of a network."""

import copy
from itertools import pairwise
from typing import TypeVar

from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

M = TypeVar("M", bound=nn.Module)


def fused(network: M) -> M:
    """A copy for inference that computes the same with less.

    In a plain `nn.Sequential`, batch normalisation is folded into the convolution before it. A module with a
    `fused()` method is replaced by what that returns.
    """
    network = copy.deepcopy(network).eval()
    _fuse_children(network)
    return network


def _fuse_children(module: nn.Module) -> None:

    for name, child in list(module.named_children()):
        if callable(own_way := getattr(child, "fused", None)):
            setattr(module, name, own_way())
        else:
            _fuse_children(child)
    if isinstance(module, nn.Sequential) and type(module).forward is nn.Sequential.forward:
        for number, (conv, norm) in enumerate(pairwise(list(module))):
            foldable = isinstance(norm, nn.BatchNorm1d | nn.BatchNorm2d) and norm.track_running_stats
            if foldable and type(conv) in (nn.Conv1d, nn.Conv2d):
                module[number], module[number + 1] = fuse_conv_bn_eval(conv, norm), nn.Identity()  # type: ignore
