import pytest
import torch
from torch import nn

import radarbench as rb


class Call(nn.Module):
    def __init__(self, layer, call):
        super().__init__()
        self.layer, self.call = layer, call

    def forward(self, x):
        return self.call(self.layer, x)


def first_output(layer):
    return Call(layer, lambda layer, x: layer(x)[0])


@pytest.mark.parametrize(
    ("network", "shape", "macs"),
    [
        (nn.Linear(10, 20, bias=False), (10,), 200),
        (nn.Conv2d(8, 4, 3, padding=1), (8, 16, 16), 73_728),
        (first_output(nn.LSTM(32, 16, batch_first=True)), (10, 32), 30_720),
        (first_output(nn.GRU(32, 16, batch_first=True)), (10, 32), 23_040),
        (first_output(nn.LSTM(32, 16, 2, batch_first=True, bidirectional=True)), (10, 32), 4 * 30_720),
        (
            Call(nn.MultiheadAttention(32, 4, batch_first=True), lambda a, x: a(x, x, x, need_weights=False)[0]),
            (10, 32),
            47_360,
        ),
        (Call(nn.Identity(), lambda _, x: x[0, 0] @ x[0]), (8, 16, 16), 32_768),
    ],
)
def test_multiply_accumulates_equal_the_formulas(network, shape, macs):
    with torch.no_grad():
        cost = rb.count_cost(network, shape)
    assert (cost.macs, cost.bflops) == (macs, 2 * macs / 1e9)


def test_what_is_not_counted_is_listed():
    assert rb.count_cost(nn.Sequential(nn.Linear(4, 4), nn.SiLU()), (4,)).uncounted == ["aten::silu"]


def test_the_command_names_both_units(cli):
    out = " ".join(cli("cost", "--model", "yolov7-tiny", "--task", "heatmaps").out.split())
    assert "1x128x128 sample: 6,017,434 parameters" in out and "BFLOPs" in out and "MACs" in out
