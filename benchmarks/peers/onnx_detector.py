"""The published slim-320 SSD in ONNX Runtime, with NumPy and Pillow around it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from harness import Job
from PIL import Image

T = TypeVar("T")


def suppress(boxes: np.ndarray, scores: np.ndarray) -> list[np.ndarray]:
    boxes, kept = boxes[np.argsort(-scores)], []
    while len(boxes):
        best, boxes = boxes[0], boxes[1:]
        kept.append(best)
        shared = (np.minimum(best[2:], boxes[:, 2:]) - np.maximum(best[:2], boxes[:, :2])).clip(0).prod(1)
        areas = (best[2:] - best[:2]).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1)
        boxes = boxes[shared <= 0.3 * (areas - shared)]
    return kept


def as_input(picture: Image.Image) -> np.ndarray:
    pixels = np.asarray(picture.resize((320, 240), Image.Resampling.BILINEAR).convert("RGB"))
    return (pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C") - 127) / 128


def detect_all(model: Path, side_by_side: bool, items: Sequence[T], load: Callable[[T], np.ndarray]) -> Job:
    """The threads either take a picture each, or share every picture."""
    threads = os.cpu_count() or 1
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1 if side_by_side else threads, 3
    session = onnxruntime.InferenceSession(model, options)
    pool = ThreadPoolExecutor(threads if side_by_side else 1)

    def detect(item: T) -> list[np.ndarray]:
        scores, boxes = session.run(None, {"input": load(item)})
        strong = scores[0, :, 1] > 0.5
        return suppress(boxes[0, strong], scores[0, strong, 1])

    return lambda: list(pool.map(detect, items))


def in_memory(model: Path, side_by_side: bool, count: int) -> Job:
    rng = np.random.default_rng(1)
    inputs = [as_input(Image.fromarray(rng.integers(0, 256, (240, 320), dtype=np.uint8))) for _ in range(count)]
    return detect_all(model, side_by_side, inputs, lambda ready: ready)


def in_files(model: Path, side_by_side: bool, paths: Sequence[Path]) -> Job:
    return detect_all(model, side_by_side, paths, lambda path: as_input(Image.open(path)))
