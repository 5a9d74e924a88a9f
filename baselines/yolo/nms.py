"""Non-maximum suppression, capped by count and never by time."""

from torch import Tensor
from torchvision.ops import batched_nms

from radarbench import Boxes

SCORE_FLOOR = 0.001
OVERLAP = 0.65
MOST_CANDIDATES = 3000
MOST_DETECTIONS = 300
FIRST_LOOK = 450


def suppress(boxes: Tensor, scores: Tensor, overlap: float = OVERLAP, floor: float = SCORE_FLOOR) -> list[Boxes]:
    """Each image's detections, from (batch, n, 4) xyxy boxes and (batch, n, classes) scores.

    One box may be reported under several classes.
    """
    classes = scores.shape[2]
    best, where = scores.flatten(1).topk(min(MOST_CANDIDATES, scores[0].numel()))
    corners = boxes.gather(1, (where // classes)[..., None].expand(-1, -1, 4))
    each = zip(corners.cpu(), best.cpu(), (where % classes).cpu(), (best > floor).sum(1).tolist(), strict=True)
    found = []
    for xyxy, score, label, count in each:
        # Only better boxes decide a box's fate, so once enough have survived the rest need no look.
        looked_at = FIRST_LOOK
        while (
            len(kept := batched_nms(*(own[: min(looked_at, count)] for own in (xyxy, score, label)), overlap))
            < MOST_DETECTIONS
            and looked_at < count
        ):
            looked_at *= 2
        found.append(Boxes(*(own.numpy()[kept.numpy()[:MOST_DETECTIONS]] for own in (xyxy, label, score))))
    return found
