"""The cost of a network on one sample, counted by fvcore."""

import math
import warnings
from collections.abc import Sequence
from typing import Any
from unittest.mock import patch

import torch
from torch import nn

from ..records.schema import Cost


def count_cost(network: nn.Module, shape: Sequence[int]) -> Cost:
    """Parameters and multiply-accumulates of `network`, as it is, for one sample of `shape`."""
    was_training = network.training
    # Gradients stay on: without them attention takes a fused path whose work cannot be seen.
    with warnings.catch_warnings(action="ignore"), torch.enable_grad():
        # On import, fvcore scripts two losses that we never use, and torch no longer has the function for it.
        with patch.object(torch.jit, "script", lambda function: function, create=True):
            from fvcore.nn import FlopCountAnalysis

        device = next(network.parameters(), torch.empty(0)).device
        sample = torch.rand(1, *shape, generator=torch.Generator().manual_seed(0)).to(device)
        analysis = FlopCountAnalysis(network.eval(), sample).set_op_handle(**HANDLES)
        analysis.unsupported_ops_warnings(False).uncalled_modules_warnings(False)
        macs = int(analysis.total())
    network.train(was_training)
    return Cost(
        params=sum(parameter.numel() for parameter in network.parameters()),
        macs=macs,
        input_shape=list(shape),
        uncounted=sorted(analysis.unsupported_ops()),
    )


def _shape(value: Any) -> list[int]:
    return list(value.type().sizes())


def _recurrent(inputs: list[Any], outputs: list[Any]) -> int:
    """Every weight matrix of every layer and direction meets every time step once."""
    weights = [value for value in inputs if value.type().kind() == "ListType"][-1]
    matrices = [shape for shape in map(_shape, weights.node().inputs()) if len(shape) == 2]
    return math.prod(_shape(inputs[0])[:-1]) * sum(map(math.prod, matrices))


def _attention(inputs: list[Any], outputs: list[Any]) -> int:
    query, key, value = map(_shape, inputs[:3])
    return math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])


def _matmul(inputs: list[Any], outputs: list[Any]) -> int:
    """fvcore's own count misses dimensions that are broadcast."""
    return math.prod(_shape(outputs[0])) * _shape(inputs[0])[-1]


HANDLES = {
    **{f"aten::{name}": _recurrent for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")},
    "aten::scaled_dot_product_attention": _attention,
    "aten::matmul": _matmul,
}
