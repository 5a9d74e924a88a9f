"""ultralytics as its users run it, in a process of its own: `peer.py train|predict|time ...`."""

import json
import sys
import time
from pathlib import Path

from ultralytics import YOLO


def train(model: str, export: str, size: str, epochs: str, out: str) -> None:
    options = {"imgsz": int(size), "epochs": int(epochs), "cache": "ram", "plots": False, "pretrained": False}
    YOLO(f"{model}.yaml").train(data=f"{export}/data.yaml", project=out, name="run", exist_ok=True, **options)


def predict(export: str, size: str, out: str) -> None:
    """As YOLO text, which is not timed."""
    network = YOLO(f"{out}/run/weights/best.pt")
    options = {"imgsz": int(size), "conf": 0.001, "save_txt": True, "save_conf": True, "stream": True}
    list(network.predict(f"{export}/images/test", project=out, name="found", exist_ok=True, **options))
    Path(out, "found/labels").mkdir(parents=True, exist_ok=True)


def timed(export: str, size: str, out: str, batch: str) -> None:
    """On images that are already in memory."""
    import cv2

    network, count = YOLO(f"{out}/run/weights/best.pt"), int(batch)
    images = [cv2.imread(str(file)) for file in sorted(Path(export, "images/test").iterdir())[:128]]
    seconds = []
    for _ in range(4):
        began = time.perf_counter()
        for first in range(0, len(images), count):
            network.predict(images[first : first + count], imgsz=int(size), conf=0.001, verbose=False)
        seconds.append(time.perf_counter() - began)
    Path(out, "seconds.json").write_text(json.dumps(seconds[1:]), "utf-8")


if __name__ == "__main__":
    {"train": train, "predict": predict, "time": timed}[sys.argv[1]](*sys.argv[2:])
