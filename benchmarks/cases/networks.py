"""Training and running the networks. `crates/neural/examples/timer.rs` is Pareido's side of most.

The detection cases need the published slim-320 weights, as `detector/version-slim-320.onnx` and `.pth` in the folder
that PAREIDO_DATA names. Without it they are left out.
"""

import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from harness import BUILT, Case, Job, Side, pareido, start_timer
from peers.setups import AVX2, BF16, F32, SIDE_BY_SIDE, Setup, pytorch

PICTURES = 420
SET, GENERATOR = Path("set"), Path("generator.safetensors")


def timer(*arguments: object, environment: Mapping[str, str] = {}) -> Side:
    """Paths among the arguments are taken from the scratch folder."""

    def set_up(scratch: Path) -> Job:
        placed = [scratch / argument if isinstance(argument, Path) else argument for argument in arguments]
        return start_timer([BUILT / "examples" / "timer", *placed])

    return Side("pareido", set_up, environment)


def make_set(scratch: Path) -> None:
    from PIL import Image

    (scratch / "scenes").mkdir()
    for index in range(4):
        Image.effect_noise((320, 320), 40).convert("RGB").save(scratch / "scenes" / f"{index}.png")
    pareido("gan", "prepare", "--scenes", scratch / "scenes", "-o", scratch / SET, "--train", 3, "--test", 1)


def training(recipe: str, precision: str, count: int, setups: Sequence[Setup], held: Mapping[str, str] = {}) -> Case:
    name, work = f"{'avx2-' * bool(held)}{recipe}-{precision}", f"{count} × a `{recipe}` step"
    ours = timer("train", SET, recipe, precision, count, environment=held)
    return Case(name, work, ours, pytorch(f"{recipe}.step", setups, count, environment=held), make_set)


def fine_tuning(setups: Sequence[Setup], held: Mapping[str, str] = {}) -> Case:
    ours, peers = timer("fine-tune", 8, 10, environment=held), pytorch("ssd.step", setups, 8, 10, environment=held)
    return Case(f"{'avx2-' * bool(held)}fine-tune", "10 × a detector step of 8 pictures", ours, peers)


def generation(recipe: str, size: int, count: int) -> Case:
    def make_generator(scratch: Path) -> None:
        make_set(scratch)
        pareido("gan", "train", scratch / SET, "-o", scratch / "run", "--recipe", recipe, "--steps", 0)
        next(scratch.glob(f"run/*/{GENERATOR}")).rename(scratch / GENERATOR)

    ours = timer("generate", GENERATOR, size, count)
    peers = pytorch(f"{recipe}.generate", F32 + BF16 + SIDE_BY_SIDE, size, count)
    return Case(f"generate-{recipe}-{size}", f"{count} × a picture of {size} px", ours, peers, make_generator)


def onnx_runtime(function: str, model: Path, pictures: Callable[[Path], object]) -> list[Side]:
    def set_up(side_by_side: bool, scratch: Path) -> Job:
        return getattr(importlib.import_module("peers.onnx_detector"), function)(model, side_by_side, pictures(scratch))

    ways = {"a picture to a thread": True, "all threads to a picture": False}
    return [Side(f"ONNX Runtime, {way}", partial(set_up, side_by_side)) for way, side_by_side in ways.items()]


def detection(folder: Path) -> list[Case]:
    weights, model = folder / "version-slim-320.pth", folder / "version-slim-320.onnx"

    def files(scratch: Path) -> list[Path]:
        return sorted(set(scratch.glob("form/*.png")) - {scratch / "form" / "contact-sheet.png"})[:PICTURES]

    return [
        Case(
            "detect",
            f"Faces in {PICTURES} pictures in memory",
            timer("detect", weights, PICTURES),
            onnx_runtime("in_memory", model, lambda _: PICTURES),
        ),
        Case(
            "detect-files",
            f"`detector run` on {PICTURES} files of a noise form",
            Side("pareido", lambda scratch: partial(pareido, "detector", "run", *files(scratch), "--weights", weights)),
            onnx_runtime("in_files", model, files),
            prepare=lambda scratch: pareido("form", "noise", "-o", scratch / "form", "--items", PICTURES),
        ),
    ]


CASES = [
    training("thesis", "f32", 1, F32),
    training("thesis", "mixed", 1, BF16),
    training("compact", "mixed", 40, F32 + BF16),
    fine_tuning(F32 + BF16),
    generation("compact", 256, 100),
    generation("compact", 1024, 8),
    generation("thesis", 256, 4),
    generation("thesis", 1024, 2),
    *(detection(Path(os.environ["PAREIDO_DATA"]).resolve() / "detector") if "PAREIDO_DATA" in os.environ else []),
    # Without AVX-512, only f32 is quick in either.
    training("thesis", "f32", 1, F32, AVX2),
    training("compact", "f32", 40, F32, AVX2),
    fine_tuning(F32, AVX2),
]
