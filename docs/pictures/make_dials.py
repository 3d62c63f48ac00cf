"""Draws the sheets of docs/stimuli.md and the README from the program's own output. Needs Pillow.

python docs/pictures/make_dials.py target/release/pareido
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

HERE = Path(__file__).parent
POWERS = ["0", "0.3", "0.5", "0.7", "1"]
ROWS = 4
HEADING_PX, GAP_PX = 22, 4


def pareido(*arguments: object) -> None:
    subprocess.run([sys.argv[1], *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def make(form: Path, *arguments: object) -> list[dict[str, Any]]:
    pareido(*arguments, "-o", form)
    items = json.loads((form / "manifest.json").read_text(encoding="utf-8"))["items"]
    return [{"path": form / item["file"], "regions": item["regions"], **item["conditions"]} for item in items]


def around_face(items: list[dict[str, Any]]) -> list[Image.Image]:
    """The same square of each picture, about the face of the last."""
    (face,) = items[-1]["regions"]
    left, top = (min(max(int(face[axis]) - 200, 0), side - 400) for axis, side in (("cx", 1024), ("cy", 768)))
    return [Image.open(item["path"]).crop((left, top, left + 400, top + 400)) for item in items]


def sheet(rows: list[list[Image.Image]], size: tuple[int, int]) -> Image.Image:
    width, height = (side + GAP_PX for side in size)
    whole = Image.new("RGB", (len(POWERS) * width, HEADING_PX + len(rows) * height), "white")
    for x, power in enumerate(POWERS):
        ImageDraw.Draw(whole).text((x * width, 2), f"power {power}", "black", font_size=15)
        for y, row in enumerate(rows):
            whole.paste(row[x].convert("RGB").resize(size), (x * width, HEADING_PX + y * height))
    return whole


def main(scratch: Path) -> None:
    pareido("faces", "sheet", "-o", scratch / "faces.png", "--count", 16)
    Image.open(scratch / "faces.png").save(HERE / "faces.jpg", quality=85)

    one_face = ["form", "noise", "--items", 1, "--signal", 1, "--practice", 0]
    dials = [
        [make(scratch / f"{seed}-{power}", *one_face, "--seed", seed, "--power", power)[0] for power in POWERS]
        for seed in range(1, ROWS + 1)
    ]
    sheet([around_face(dial) for dial in dials], (180, 180)).convert("L").quantize(4).save(
        HERE / "noise-dial.png", optimize=True
    )

    generated = make(scratch / "scenes", "gan", "generate", "--count", ROWS, "--power", 0, "--no-anchors")
    scenes = sorted({item["source"]: item["path"] for item in generated}.values())
    blends = make(scratch / "blends", "form", "blend", *scenes, "--power", ",".join(POWERS))
    paths = {(item["source"], item["power"]): item["path"] for item in blends}
    rows = [[Image.open(paths[scene.stem, power]) for power in POWERS] for scene in scenes]
    sheet(rows, (200, 200)).save(HERE / "blend-dial.jpg", quality=80)

    drawn = make(scratch / "drawn", "gan", "generate", "--count", 3, "--power", 0.9, "--no-anchors", "--seed", 2)
    kept = [Image.open(item["path"]) for item in drawn if item["features"] == "kept"]
    overview = Image.new("RGB", (4 * (256 + GAP_PX), 256), "white")
    for x, tile in enumerate([around_face(dials[0])[-1], rows[0][-2], *kept[:2]]):
        overview.paste(tile.convert("RGB").resize((256, 256)), (x * (256 + GAP_PX), 0))
    overview.save(HERE / "overview.jpg", quality=85)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
