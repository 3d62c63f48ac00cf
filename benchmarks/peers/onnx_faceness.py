"""The face-likeness network in ONNX Runtime, with NumPy and Pillow around it."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from harness import ROOT, Job
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from safetensors.numpy import load_file

WEIGHTS = ROOT / "crates/neural/assets/faceness.safetensors"
STEM_STRIDES = (2, 1, 2, 1, 2)
BLOCKS = 3
LEVEL_SIDES = (249, 177, 121, 81, 57, 41)
PRIOR_LOG_ODDS = -6
USUAL_CELLS = 256


def model() -> bytes:
    """ONNX Runtime folds the norms into the convolutions itself."""
    weights = {name: values.astype(np.float32) for name, values in load_file(WEIGHTS).items()}
    nodes = []

    def layer(name: str, x: str, stride: int) -> str:
        norm = [f"{name}.norm.{part}" for part in ("weight", "bias", "running_mean", "running_var")]
        conv = helper.make_node("Conv", [x, f"{name}.weight"], [f"{name}:z"], strides=[stride] * 2, pads=[1] * 4)
        nodes.append(conv)
        nodes.append(helper.make_node("BatchNormalization", [f"{name}:z", *norm], [f"{name}:normed"]))
        nodes.append(helper.make_node("Relu", [f"{name}:normed"], [name]))
        return name

    x = "input"
    for index, stride in enumerate(STEM_STRIDES):
        x = layer(f"stem.{index}", x, stride)
    for block in range(BLOCKS):
        change = layer(f"blocks.{2 * block + 1}", layer(f"blocks.{2 * block}", x, 1), 1)
        nodes.append(helper.make_node("Add", [x, change], [f"sum.{block}"]))
        x = f"sum.{block}"
    nodes.append(helper.make_node("Conv", [x, "head.weight", "head.bias"], ["output"]))

    graph = helper.make_graph(
        nodes,
        "faceness",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, [2, 3, "height", "width"])],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(values, name) for name, values in weights.items()],
    )
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()


def shrunk(picture: Image.Image, side: int, aspect: float) -> Image.Image:
    width, height = (8 * max(1, round((length - 1) / 8)) + 1 for length in (side * aspect**0.5, side / aspect**0.5))
    return picture.resize((width, height), Image.Resampling.BICUBIC)


def strongest_cell(session: onnxruntime.InferenceSession, path: Path) -> float:
    """The highest log odds at any cell. Pareido goes on to find the peaks and group them into faces."""
    opened = Image.open(path)
    picture = opened.convert("L" if opened.mode in ("1", "L") else "RGB")
    aspect = picture.width / picture.height
    largest = shrunk(picture, LEVEL_SIDES[0], aspect)
    strongest = -np.inf
    for side in LEVEL_SIDES:
        pixels = np.asarray(shrunk(largest, side, aspect).convert("RGB")).transpose(2, 0, 1)
        both_ways = (np.stack([pixels, pixels[:, :, ::-1]]).astype(np.float32) - 127) / 128
        (output,) = session.run(None, {"input": both_ways})
        odds = np.pad(np.exp((output[0, 0] + output[1, 0, :, ::-1]) / 2 + PRIOR_LOG_ODDS), 1)
        down = odds[:-2] + odds[1:-1] + odds[2:]
        nearby = down[:, :-2] + down[:, 1:-1] + down[:, 2:]
        strongest = max(strongest, np.log(nearby.max()) + 0.5 * np.log(USUAL_CELLS / nearby.size))
    return float(strongest)


def in_files(side_by_side: bool, paths: Sequence[Path]) -> Job:
    """The threads either take a picture each, or share every picture."""
    threads = os.cpu_count() or 1
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1 if side_by_side else threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model(), options)
    pool = ThreadPoolExecutor(threads if side_by_side else 1)
    return lambda: list(pool.map(lambda path: strongest_cell(session, path), paths))
