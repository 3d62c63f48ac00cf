#!/usr/bin/env python3
"""Checks that `--precision mixed` keeps a `thesis` step's gradients as close to f32 as PyTorch's bf16 does.

python reference/mixed_precision.py target/release/pareido
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import torch
from cyclegan_parity import four_networks, gradients, pareido, random_picture, signed, step
from safetensors.torch import load_file
from torch import Tensor


def distances(found: dict[str, Tensor], wanted: dict[str, Tensor]) -> list[float]:
    """For each convolution's weights, as a share of their gradient's norm."""
    names = [name for name in wanted if name.endswith("weight")]
    return [((found[name] - wanted[name]).norm() / wanted[name].norm()).item() for name in names]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    for name, default in (("size", 64), ("width", 64), ("blocks", 9)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scenes").mkdir()
        for seed in range(2):
            random_picture(options.size, options.size, seed).save(folder / f"scenes/{seed}.png")
        sizes = ("--size", options.size, "--train", 1, "--test", 1, "--preprocess", "noise")
        pareido(options.program, "prepare", "--scenes", folder / "scenes", "-o", folder / "set", *sizes)
        face, scene = (signed(next((folder / "set/noise" / domain).iterdir())) for domain in ("trainA", "trainB"))

        def checkpoint(precision: str, steps: int) -> dict[str, Tensor]:
            run = folder / f"{precision}{steps}"
            recipe = ("--recipe", "thesis", "--no-augment", "--width", options.width, "--blocks", options.blocks)
            pareido(
                options.program, "train", folder / "set", "-o", run, *recipe, "--precision", precision, "--steps", steps
            )
            return load_file(next(run.glob("*/checkpoint.safetensors")))

        start = {name: value for name, value in checkpoint("f32", 0).items() if not name.startswith("adam.")}
        after = {precision: checkpoint(precision, 1) for precision in ("f32", "mixed")}

    def in_pytorch(dtype: torch.dtype) -> dict[str, Tensor]:
        networks, stored = four_networks(options.width, options.blocks), torch.promote_types(dtype, torch.float32)
        networks.load_state_dict(start)
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16, cache_enabled=False):
            step(networks.to(stored), face.to(stored), scene.to(stored))
        return gradients(networks)

    wanted = in_pytorch(torch.float32)
    found = {f"PyTorch {name}": in_pytorch(dtype) for name, dtype in (("f64", torch.float64), ("bf16", torch.bfloat16))}
    # After one step, Adam's first moment is half the gradient.
    found |= {
        f"Pareido {key}": {name: 2 * state[f"adam.{name}.exp_avg"] for name in wanted} for key, state in after.items()
    }
    apart = {name: distances(values, wanted) for name, values in found.items()}
    for name, shares in apart.items():
        print(f"{name:14} median {statistics.median(shares):.1e}, worst {max(shares):.1e} from PyTorch f32")
    assert all(ours <= theirs for ours, theirs in zip(apart["Pareido mixed"], apart["PyTorch bf16"], strict=True))


if __name__ == "__main__":
    main()
