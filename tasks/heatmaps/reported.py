"""The paper's Table 3, as printed."""

import radarbench as rb

COLUMNS = ("map50_95", "map50", "precision", "recall", "params", "bflops")
ROWS = {
    "faster-rcnn-r101": (0.446, 0.828, 0.8214, 0.809, 60e6, 246),
    "yolox-x": (0.481, 0.8812, 0.8651, 0.8752, 99.1e6, 281.2),
    "yolov5-n": (0.4274, 0.7541, 0.871, 0.851, 1.9e6, 4.5),
    "yolov5-m": (0.4902, 0.8786, 0.8863, 0.867, 20.8e6, 47.9),
    "yolov5-x": (0.452, 0.8775, 0.8904, 0.8261, 86.2e6, 203.8),
    "yolov5-l": (0.497, 0.8847, 0.88, 0.8543, 46.1e6, 107.7),
    "yolov7-x": (0.4891, 0.8531, 0.8174, 0.8605, 71.3e6, 189),
    "pix2pix+yolov7-x": (0.5108, 0.896, 0.8521, 0.8643, 92.1e6, 231.2),
    "yolov7-pm": (0.4951, 0.901, 0.8923, 0.8412, 71.5e6, 189),
    "pix2pix+yolov7-pm": (0.5259, 0.9182, 0.9245, 0.8396, 92.3e6, 231.2),
    "yolov7-w6": (0.4831, 0.8905, 0.8211, 0.8474, 70.4e6, 360),
    "pix2pix+yolov7-w6": (0.497, 0.914, 0.8588, 0.8595, 91.2e6, 402.2),
    "yolov7-e6e": (0.4914, 0.8596, 0.8441, 0.8451, 151.7e6, 843.2),
    "pix2pix+yolov7-e6e": (0.4945, 0.8641, 0.8654, 0.8326, 172.5e6, 884.4),
}

TABLE_3 = rb.Report(
    source="New Approach Based on Pix2Pix-YOLOv7 mmWave Radar for Target Detection and Classification",
    data="its own 4,125 measured heatmaps",
    rows={model: dict(zip(COLUMNS, figures, strict=True)) for model, figures in ROWS.items()},
    notes=(
        "It names no scorer, and its four code bases each have their own. No cost is for its 100x100 heatmaps:",
        "faster-rcnn-r101: multiply-accumulates at about 800x1088, so about 492 in the other rows' unit.",
        "yolox-x, yolov5-n, yolov7-x: at 640 pixels with 80 classes (YOLOX publishes 281.9).",
        "yolov5-m, -l, -x: at 640 pixels with 5 classes.",
        "yolov7-pm: YOLOv7-X's figure at 640 pixels; its own input size is not given.",
        "yolov7-w6, -e6e: at 1280 pixels with 80 classes; at 640 they cost a quarter.",
        "pix2pix: 20.8M parameters and 42.2 BFLOPs match no standard generator. With E6E the sum would be 885.4.",
    ),
)
