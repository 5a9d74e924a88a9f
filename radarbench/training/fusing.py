"""The deployed form of a network."""

import copy
from itertools import pairwise
from typing import cast

from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def fused[M: nn.Module](network: M) -> M:
    """A copy for inference that computes the same with less.

    Batch normalisation is folded into the convolution before it, in a plain `nn.Sequential` and in torchvision's
    ResNets. A module with a `fused()` method, which is called on the copy, is replaced by what that returns.
    """
    return cast(M, _fuse(copy.deepcopy(network).eval())).eval()


def _fuse(module: nn.Module) -> nn.Module:
    if callable(own_way := getattr(module, "fused", None)):
        module = own_way()
    for name, child in list(module.named_children()):
        setattr(module, name, _fuse(child))
    for first, second in _in_a_row(module):
        conv, norm = module.get_submodule(first), module.get_submodule(second)
        foldable = isinstance(norm, nn.BatchNorm1d | nn.BatchNorm2d) and norm.track_running_stats
        if (
            foldable
            and type(conv) in (nn.Conv1d, nn.Conv2d, nn.ConvTranspose2d)
            and (conv.groups == 1 or not conv.transposed)
        ):
            setattr(module, first, fuse_conv_bn_eval(conv, norm, conv.transposed))  # type: ignore
            setattr(module, second, nn.Identity())
    return module


def _in_a_row(module: nn.Module) -> list[tuple[str, str]]:
    """The pairs of children of which the second is known to take the first one's output, and only it does."""
    names = list(module._modules)
    if isinstance(module, nn.Sequential) and type(module).forward is nn.Sequential.forward:
        return list(pairwise(names))
    resnet = type(module).__module__ in ("torchvision.models.resnet", "torchvision.models._utils")
    return [(first, second) for first, second in pairwise(names) if resnet and second == first.replace("conv", "bn")]
