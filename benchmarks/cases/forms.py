"""Making forms: a noise test against NumPy with Pillow, and a blend, which has no peer.

The peer is spared some of Pareido's work: it is handed its faces ready drawn, and matches no backgrounds.
"""

import hashlib
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from pathlib import Path

from harness import Case, Job, Side, pareido

WIDTH, HEIGHT = 1024, 768
PRACTICE = 3
CORNER_CYCLES = 7
THRESHOLD_SD = -0.15
FACE_RADII = (98, 128)
PATCH_PX = 392
THUMBNAIL = (192, 144)


def draw_faces(scratch: Path) -> None:
    pareido("faces", "sheet", "-o", scratch / "faces.png", "--count", 8)


def numpy_form(items: int, scratch: Path) -> Job:
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image, ImageDraw, ImageFilter

    sheet = Image.open(scratch / "faces.png").convert("L")
    faces = [sheet.crop((4 + 132 * k, 4, 132 * (k + 1), 132)).resize((PATCH_PX, PATCH_PX)) for k in range(8)]
    # As in Pareido, only the columns of the spectrum that matter are drawn and transformed.
    frequency = np.hypot(np.fft.fftfreq(HEIGHT, 1 / HEIGHT)[:, None], np.arange(61) * HEIGHT / WIDTH) / CORNER_CYCLES
    kept = frequency <= 6.5
    amplitude = (np.maximum(frequency, 1) ** -3 * (1 - np.exp(-2 * frequency**2)))[kept].astype(np.float32)
    v, u = np.mgrid[:PATCH_PX, :PATCH_PX] - PATCH_PX / 2
    reach = np.hypot(u / FACE_RADII[0], v / FACE_RADII[1])
    ramp = np.clip((1.2 - reach) / 0.4, 0, 1).astype(np.float32)
    weight = ramp * ramp * (3 - 2 * ramp)
    folder = scratch / "numpy-form"

    def save(white: NDArray[np.bool_]) -> str:
        file = BytesIO()
        Image.frombytes("1", (WIDTH, HEIGHT), np.packbits(white).tobytes()).save(file, "PNG", compress_level=1)
        digest = hashlib.sha256(file.getvalue()).hexdigest()
        (folder / f"{digest[:16]}.png").write_bytes(file.getvalue())
        return digest

    def make_item(index: int) -> tuple[dict[str, object], Image.Image]:
        rng = np.random.default_rng(index)
        spectrum = np.zeros(kept.shape, np.complex64)
        spectrum[kept] = amplitude * rng.standard_normal(2 * len(amplitude), np.float32).view(np.complex64)
        spectrum /= np.sqrt(2) * np.linalg.norm(spectrum)
        field = np.fft.irfft(np.fft.ifft(spectrum, axis=0, norm="forward"), WIDTH, norm="forward")
        item: dict[str, object] = {"truth": "noise"}
        if index % 5 == 0:
            face, mask = faces[index // 5 % len(faces)], np.zeros((HEIGHT, WIDTH), bool)
            fine, coarse = (np.asarray(face.filter(ImageFilter.GaussianBlur(256 / k)), np.float32) for k in (48, 7))
            band = fine - coarse
            band = (band - band[reach < 1].mean()) / band[reach < 1].std()
            x, y = (int(rng.integers(side - PATCH_PX)) for side in (WIDTH, HEIGHT))
            place = np.s_[y : y + PATCH_PX, x : x + PATCH_PX]
            field[place] = (weight * band + (1 - weight) * field[place]) / np.hypot(weight, 1 - weight)
            mask[place] = weight * band < -1.5
            item = {"truth": "signal", "corner": [x, y], "mask": save(mask)}
        white = field > THRESHOLD_SD
        thumbnail = Image.fromarray(white.view(np.uint8) * np.uint8(255)).reduce(4).resize(THUMBNAIL).convert("RGB")
        if "mask" in item:
            ImageDraw.Draw(thumbnail).ellipse([side * 192 / WIDTH for side in (x, y, x + PATCH_PX, y + PATCH_PX)])
        return {**item, "sha256": save(white)}, thumbnail

    def job() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            listed, thumbnails = zip(*pool.map(make_item, range(items + PRACTICE)), strict=True)
        contact = Image.new("RGB", (8 * 196, -(-len(thumbnails[:240]) // 8) * 148))
        for k, thumbnail in enumerate(thumbnails[:240]):
            contact.paste(thumbnail, (k % 8 * 196, k // 8 * 148))
        contact.save(folder / "contact-sheet.png", compress_level=1)
        (folder / "manifest.json").write_text(json.dumps({"items": listed}, indent=2))

    return job


def our_form(items: int, scratch: Path) -> Job:
    return lambda: pareido("form", "noise", "-o", scratch / "form", "--items", items, "--force")


def draw_photograph(scratch: Path) -> None:
    import numpy as np
    from PIL import Image

    rng = np.random.default_rng(1)
    octaves = (Image.fromarray(rng.integers(0, 256, (2**k, 2**k, 3), np.uint8)) for k in range(3, 10))
    photograph = np.mean([np.asarray(octave.resize((1024, 1024))) for octave in octaves], axis=0)
    Image.fromarray(photograph.astype(np.uint8)).save(scratch / "photo.jpg", quality=92)


def our_blend(scratch: Path) -> Job:
    return lambda: pareido("form", "blend", scratch / "photo.jpg", "-o", scratch / "blend", "--power", 1, "--force")


CASES = [
    *(
        Case(
            name=f"noise-form-{items}",
            work=f"a noise form of {items} pictures at {WIDTH}x{HEIGHT}, written to disk",
            ours=Side("pareido", partial(our_form, items)),
            peers=[Side("NumPy with Pillow", partial(numpy_form, items))],
            prepare=draw_faces,
        )
        for items in (40, 400)
    ),
    Case(
        name="blend", work="one face in a 1024 px photograph", ours=Side("pareido", our_blend), prepare=draw_photograph
    ),
]
