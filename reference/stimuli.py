"""Measures forms from outside, with NumPy, SciPy and Pillow. Exits with 1 if a figure is out of bounds.

python reference/stimuli.py noise FORM    # can share of black or edge length tell faces from noise?
python reference/stimuli.py blend FORM    # does the face rise with power while detail and luminance stay?
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter, laplace
from scipy.stats import mannwhitneyu

Item = dict[str, Any]


def luminance(path: Path) -> NDArray[np.float32]:
    return np.asarray(Image.open(path).convert("L"), np.float32)


def check_noise(form: Path, items: list[Item]) -> bool:
    measures = defaultdict(list)
    for item in items:
        black = luminance(form / item["file"]) < 128
        edges = (black[1:] != black[:-1]).sum() + (black[:, 1:] != black[:, :-1]).sum()
        measures[item["truth"]].append([black.mean(), edges])
    signal, noise = measures["signal"], measures["noise"]
    auc = mannwhitneyu(signal, noise).statistic / (len(signal) * len(noise))
    print(f"AUC over {len(signal)} + {len(noise)}: share of black {auc[0]:.3f}, edge length {auc[1]:.3f}")
    return bool(np.all(np.abs(auc - 0.5) <= 0.1))


def tone_and_detail(picture: NDArray[np.float32], inside: NDArray[np.bool_]) -> NDArray[np.float32]:
    details = [laplace(picture), *(picture - gaussian_filter(picture, sigma) for sigma in (1, 2))]
    return np.array([picture[inside].mean(), *((detail[inside] ** 2).mean() for detail in details)])


def check_blend(form: Path, items: list[Item]) -> bool:
    """Needs power 0 in the form. The planted face is taken to be its mask of eyes and mouth, blurred and dark."""
    dials: dict[str, dict[float, Item]] = defaultdict(dict)
    for item in items:
        if item["conditions"].get("control", "none") == "none":
            dials[item["conditions"]["source"]][float(item["conditions"]["power"])] = item
    rising, contained, ratios = 0, 0, []
    for dial in dials.values():
        pictures = [luminance(form / dial[power]["file"]) for power in sorted(dial)]
        (region,), mask = dial[max(dial)]["regions"], dial[max(dial)]["mask"]
        y, x = np.indices(pictures[0].shape) + 0.5
        inside = np.hypot((x - region["cx"]) / region["rx"], (y - region["cy"]) / region["ry"]) <= 1
        face = -gaussian_filter(luminance(form / mask), region["ry"] / 30)[inside]
        rising += all(np.diff([np.corrcoef(picture[inside], face)[0, 1] for picture in pictures]) > 0)
        contained += all((picture == pictures[0])[~inside].all() for picture in pictures)
        original, *blends = (tone_and_detail(picture, inside) for picture in pictures)
        ratios += [blend / original for blend in blends]
    print(f"Of {len(dials)} photographs, {rising} rise at every step and {contained} change only in their region.")
    names = ["mean luminance", "Laplacian energy", "energy under 1 px", "energy under 2 px"]
    for name, ratio in zip(names, np.transpose(ratios), strict=True):
        print(f"{name}: {ratio.min():.3f} to {ratio.max():.3f} of the original's")
    is_kept = (np.abs(np.array(ratios) - 1) <= [0.03, 0.2, 0.2, 0.2]).all()
    return bool(is_kept and contained == len(dials) and rising >= 0.95 * len(dials))


def main() -> None:
    check, form = {"noise": check_noise, "blend": check_blend}[sys.argv[1]], Path(sys.argv[2])
    items = json.loads((form / "manifest.json").read_text(encoding="utf-8"))["items"]
    sys.exit(not check(form, [item for item in items if not item["practice"]]))


if __name__ == "__main__":
    main()
