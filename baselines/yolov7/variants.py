"""The members of the YOLOv7 family."""

from dataclasses import replace
from functools import partial

from torch import nn

from radarbench import Spec
from radarbench.training.detection import input_channels

from ..yolo import anchors
from ..yolo.blocks import LEAKY, Conv, Elan, PoolStrideDown, RepConv, TinySpp
from ..yolo.detector import AnchorDetector
from ..yolo.loss import AnchorLoss
from .network import Variant, YoloV7

TINY = Variant(
    stem=((32, 2), (64, 2)),
    stages=((32, 64), (64, 128), (128, 256), (256, 512)),
    neck=((32, 64), (64, 128), (128, 256)),
    stage_elan=partial(Elan, depth=2, tap=1, act=LEAKY),
    neck_elan=partial(Elan, depth=2, tap=1, act=LEAKY),
    stage_down=lambda c_in, c_out: nn.MaxPool2d(2),
    neck_down=partial(Conv, kernel=3, stride=2, act=LEAKY),
    spp=partial(TinySpp, act=LEAKY),
    head=partial(Conv, kernel=3, act=LEAKY),
    act=LEAKY,
    anchors=anchors.V3,
    loss=AnchorLoss(by_cost=True),
)
BASE = Variant(
    stem=((32, 1), (64, 2), (64, 1), (128, 2)),
    stages=((64, 256), (128, 512), (256, 1024), (256, 1024)),
    neck=((128, 128), (256, 256), (512, 512)),
    stage_elan=partial(Elan, depth=4, tap=2),
    neck_elan=partial(Elan, depth=4, tap=1, narrowing=2),
    stage_down=PoolStrideDown,
    neck_down=PoolStrideDown,
    head=RepConv,
    anchors=anchors.V4,
    loss=AnchorLoss(classes=0.3, objectness=0.7, by_cost=True),
)
X = replace(
    BASE,
    stem=((40, 1), (80, 2), (80, 1), (160, 2)),
    stages=((64, 320), (128, 640), (256, 1280), (256, 1280)),
    neck=((128, 160), (256, 320), (512, 640)),
    stage_elan=partial(Elan, depth=6, tap=2),
    neck_elan=partial(Elan, depth=6, tap=2),
    head=partial(Conv, kernel=3),
)
W6 = replace(
    BASE,
    stem=((64, 1),),
    stages=((64, 128), (128, 256), (256, 512), (384, 768), (512, 1024)),
    neck=((128, 128), (256, 256), (384, 384), (512, 512)),
    stage_down=partial(Conv, kernel=3, stride=2),
    neck_down=partial(Conv, kernel=3, stride=2),
    head=partial(Conv, kernel=3),
    auxiliary=(320, 640, 960, 1280),
    anchors=anchors.FOUR_LEVELS,
)
E6E = replace(
    W6,
    stem=((80, 1),),
    stages=((64, 160), (128, 320), (256, 640), (384, 960), (512, 1280)),
    neck=((128, 160), (256, 320), (384, 480), (512, 640)),
    stage_elan=partial(Elan, depth=6, tap=2),
    neck_elan=partial(Elan, depth=6, tap=1, narrowing=2),
    stage_down=partial(PoolStrideDown, wide=True),
    neck_down=partial(PoolStrideDown, wide=True),
    branches=2,
)


def detector(variant: Variant, spec: Spec, refit_anchors: bool = False) -> AnchorDetector:
    """A variant, sized for `spec`, with its published anchors scaled to the input size."""
    network = YoloV7(variant, input_channels(spec.shape[0]), len(spec.classes))
    return AnchorDetector(network, variant.strides, variant.anchors.scaled(spec), variant.loss, refit_anchors)
