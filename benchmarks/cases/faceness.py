"""`score`, beside ONNX Runtime on the same network."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import Case, Job, Side, pareido

PICTURES = 200
# Pillow's resizing rounds differently from ours.
MOST_DIFFERENCE_IN_LOG_ODDS = 0.15


def files(scratch: Path) -> list[Path]:
    return sorted((scratch / "pictures").iterdir())


def peer(side_by_side: bool, scratch: Path) -> Job:
    from peers.onnx_faceness import in_files

    return in_files(side_by_side, files(scratch))


def check_the_peer_agrees(path: Path) -> None:
    from peers.onnx_faceness import in_files

    cells = json.loads(pareido("detector", "run", path, "--anchors", "--json"))["images"][0]["anchors"]
    ours = max(cell["score"] for cell in cells)
    theirs = in_files(True, [path])()
    assert isinstance(theirs, list)
    assert abs(math.log(ours / (1 - ours)) - theirs[0]) < MOST_DIFFERENCE_IN_LOG_ODDS, (ours, theirs)


def make_photographs(count: int, size: tuple[int, int], scratch: Path) -> None:
    from PIL import Image

    pareido("gan", "generate", "-o", scratch / "form", "--count", 5, "--size", 512)
    scenes = sorted(set(scratch.glob("form/*.png")) - {scratch / "form" / "contact-sheet.png"})
    (scratch / "pictures").mkdir()
    for index in range(count):
        scene = Image.open(scenes[index % len(scenes)]).convert("RGB")
        scene.resize(size).save(scratch / "pictures" / f"{index}.jpg", quality=90)
    check_the_peer_agrees(files(scratch)[0])


def make_noise(scratch: Path) -> None:
    pareido("form", "noise", "-o", scratch / "form", "--items", PICTURES, "--practice", 0)
    (scratch / "pictures").mkdir()
    for path in set(scratch.glob("form/*.png")) - {scratch / "form" / "contact-sheet.png"}:
        path.rename(scratch / "pictures" / path.name)


def case(name: str, work: str, prepare: Callable[[Path], None]) -> Case:
    ours = Side("pareido", lambda scratch: partial(pareido, "score", scratch / "pictures", "--json"))
    ways = {"a picture to a thread": True, "all threads to a picture": False}
    peers = [Side(f"ONNX Runtime, {way}", partial(peer, side_by_side)) for way, side_by_side in ways.items()]
    return Case(name, work, ours, peers, prepare)


CASES = [
    case("score-one", "One JPEG of 640×480, with the program's start", partial(make_photographs, 1, (640, 480))),
    case("score-photos", f"{PICTURES} JPEGs of 640×480", partial(make_photographs, PICTURES, (640, 480))),
    case("score-large", "20 JPEGs of 4000×3000", partial(make_photographs, 20, (4000, 3000))),
    case("score-noise", f"{PICTURES} pictures of a noise form", make_noise),
]
