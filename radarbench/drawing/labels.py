"""Placing points' names so that they cover as little as may be."""

from collections.abc import Sequence

Box = tuple[float, float, float, float]
CHARACTER_WIDTH = 0.56


def label_places(
    points: Sequence[tuple[float, float]], names: Sequence[str], font: float, width: float
) -> list[tuple[float, float]]:
    """For each point, the offset to the left end of its name's centre line. All is in the units of `font`."""
    taken: list[Box] = [(x - font / 3, y - font / 3, x + font / 3, y + font / 3) for x, y in points]
    offsets = []
    for (x, y), name in zip(points, names, strict=True):
        length, gap = CHARACTER_WIDTH * font * len(name), 0.6 * font
        options = [(dx, lift * font) for lift in (0.75, -0.75, 0, 1.7, -1.7, 2.6, -2.6) for dx in (gap, -gap - length)]
        boxes = [(x + dx, y + dy - font / 2, x + dx + length, y + dy + font / 2) for dx, dy in options]
        costs = [sum(_shared(box, other) for other in taken) + font * max(0, -box[0], box[2] - width) for box in boxes]
        taken.append(boxes[best := costs.index(min(costs))])
        offsets.append(options[best])
    return offsets


def _shared(a: Box, b: Box) -> float:
    return max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
