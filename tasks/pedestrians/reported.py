"""Published figures, as printed."""

import radarbench as rb


def _rows(columns: tuple[str, ...], rows: dict[str, tuple[float, ...]]) -> dict[str, dict[str, float]]:
    return {model: dict(zip(columns, figures, strict=True)) for model, figures in rows.items()}


PAPER = rb.Report(
    source="Lightweight multi-modal pedestrian detection algorithm based on YOLO",
    data="a split that its tables do not define",
    rows=_rows(
        ("miss_rate", "map50", "size_mb", "fps"),
        {
            "yolov4": (0.176, 0.870, 244, 15.6),
            "m-yolo": (0.223, 0.822, 53.8, 25.6),
            "em-yolo": (0.188, 0.868, 50.6, 26.0),
            "dem-yolo": (0.189, 0.864, 42.5, 28.7),
            "f-dem-yolo": (0.103, 0.906, 65.0, 29.5),
            "ef-dem-yolo": (0.066, 0.955, 55.3, 33.4),
            "TC-D": (0.217, 0.828, 235, 15.6),
            "MSDS-RCNN": (0.116, 0.903, 356, 10.8),
        },
    ),
    notes=(
        "Its tables define neither the miss rate nor the IoU of its mAP, and its MSDS-RCNN differs from the "
        "published 0.1134. Do not take these for figures of the KAIST protocol.",
    ),
)
KAIST = rb.Report(
    source="MLPD: Multi-Label Pedestrian Detector in Multispectral Domain",
    data="KAIST's 2,252 test images with the improved labels",
    rows=_rows(
        ("miss_rate", "miss_rate_day", "miss_rate_night"),
        {
            "ACF": (0.4732, 0.4257, 0.5617),
            "Halfway Fusion": (0.2575, 0.2488, 0.2659),
            "Fusion RPN+BF": (0.1829, 0.1957, 0.1627),
            "IAF R-CNN": (0.1573, 0.1455, 0.1826),
            "IATDNN+IASS": (0.1495, 0.1467, 0.1572),
            "CIAN": (0.1412, 0.1477, 0.1113),
            "MSDS-RCNN": (0.1134, 0.1053, 0.1294),
            "AR-CNN": (0.0934, 0.0994, 0.0838),
            "MBNet": (0.0813, 0.0828, 0.0786),
            "MLPD-ResNet50": (0.0761, 0.0836, 0.0635),
            "MLPD": (0.0758, 0.0795, 0.0695),
        },
    ),
    notes=("From the table in its code repository. Figures on the original 2015 labels are not comparable.",),
)
