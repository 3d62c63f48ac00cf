#!/usr/bin/env python3
"""Checks Pareido's `thesis` recipe and `gan translate` against PyTorch.

    python reference/cyclegan_parity.py target/release/pareido
    python reference/cyclegan_parity.py PAREIDO --fixture crates/neural/fixtures/cyclegan_step.safetensors

The program takes one training step, and PyTorch takes the same step from the same weights and pictures. Adam's first
moment after one step is half the gradient, so the program's checkpoint holds every gradient.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from cyclegan_torch import critic, generator, l1, squared
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

LAMBDA = 10
TOLERANCE = 1e-3


def pareido(program: Path, *arguments: object) -> dict[str, Any]:
    command = [str(part) for part in (program.resolve(), "gan", *arguments, "--json")]
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def random_picture(width: int, height: int, seed: int) -> Image.Image:
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 3, width // 3, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)


def signed(path: Path) -> Tensor:
    return torch.from_numpy(np.array(Image.open(path).convert("RGB"))).permute(2, 0, 1)[None] / 127.5 - 1


def four_networks(width: int, blocks: int) -> nn.ModuleDict:
    generators = {name: generator(width, blocks) for name in ("to_scene", "to_face")}
    return nn.ModuleDict(generators | {name: critic(width) for name in ("scene_critic", "face_critic")})


def step(networks: nn.ModuleDict, face: Tensor, scene: Tensor) -> dict[str, Tensor]:
    """The losses of one step. It leaves each network's gradients on its parameters."""
    to_scene, to_face, scene_critic, face_critic = networks.values()
    fake_scene, fake_face = to_scene(face), to_face(scene)
    losses = {
        "adversarial_scene": squared(scene_critic(fake_scene), 1),
        "adversarial_face": squared(face_critic(fake_face), 1),
        "cycle_face": l1(to_face(fake_scene), face),
        "cycle_scene": l1(to_scene(fake_face), scene),
        "identity_scene": l1(to_scene(scene), scene),
        "identity_face": l1(to_face(face), face),
    }
    weights = {"adversarial": 1, "cycle": LAMBDA, "identity": LAMBDA / 2}
    torch.autograd.backward([weights[name.split("_")[0]] * loss for name, loss in losses.items()])
    for name, judge, real, fake in (("scene", scene_critic, scene, fake_scene), ("face", face_critic, face, fake_face)):
        judge.zero_grad()
        losses[f"critic_{name}"] = (squared(judge(real), 1) + squared(judge(fake.detach()), 0)) / 2
        torch.autograd.backward(losses[f"critic_{name}"])
    return {name: loss.detach() for name, loss in losses.items()}


def gradients(networks: nn.Module) -> dict[str, Tensor]:
    return {name: parameter.grad for name, parameter in networks.named_parameters() if parameter.grad is not None}


def check_step(program: Path, folder: Path, options: argparse.Namespace) -> Path:
    """Returns the job's folder."""
    (folder / "scenes").mkdir()
    for seed in range(2):
        random_picture(options.size, options.size, seed).save(folder / f"scenes/{seed}.png")
    sizes = ("--size", options.size, "--train", 1, "--test", 1)
    pareido(program, "prepare", "--scenes", folder / "scenes", "--preprocess", "noise", "-o", folder / "set", *sizes)
    face, scene = (signed(next((folder / "set/noise" / domain).iterdir())) for domain in ("trainA", "trainB"))
    train = ("train", folder / "set", "-o", folder / "run", "--recipe", "thesis", "--no-augment")
    shape = ("--width", options.width, "--blocks", options.blocks, "--device", options.device)
    job = folder / "run" / str(pareido(program, *train, *shape, "--steps", 0)["jobs"][0]["name"])
    networks = four_networks(options.width, options.blocks)
    before = load_file(job / "checkpoint.safetensors")
    networks.load_state_dict({name: value for name, value in before.items() if not name.startswith("adam.")})
    losses = pareido(program, *train, *shape, "--steps", 1)["jobs"][0]["losses"]
    after = load_file(job / "checkpoint.safetensors")

    expected = step(networks, face, scene)
    worst_loss = max(abs(losses[name] / loss.item() - 1) for name, loss in expected.items())
    worst_gradient = worst_zero = 0.0
    last_layers = (f"model.{17 + options.blocks}.bias", "critic.model.0.bias", "critic.model.11.bias")
    for name, gradient in gradients(networks).items():
        found = 2 * after[f"adam.{name}.exp_avg"]
        if name.endswith("bias") and not name.endswith(last_layers):
            worst_zero = max(worst_zero, found.abs().max().item())
        else:
            worst_gradient = max(worst_gradient, ((found - gradient).norm() / gradient.norm()).item())
    print(f"step: losses within {worst_loss:.1e}, gradients within {worst_gradient:.1e} of their norms")
    print(f"      biases before a norm have gradients under {worst_zero:.1e}")
    assert max(worst_loss, worst_gradient, worst_zero) < TOLERANCE
    return job


def check_translation(program: Path, folder: Path, network: nn.Module, weights: Path) -> None:
    pictures = [folder / "square.png", folder / "odd.png"]
    random_picture(64, 64, 5).save(pictures[0])
    random_picture(75, 42, 6).save(pictures[1])
    pareido(program, "translate", *pictures, "--weights", weights, "-o", folder / "out", "--force")
    worst = 0.0
    for picture in pictures:
        found = signed(folder / "out" / picture.name)
        expected = network(signed(picture))[..., : found.shape[2], : found.shape[3]]
        worst = max(worst, 127.5 * (found - expected).abs().max().item())
    print(f"translate, {weights.name}: within {worst:.2f} grey levels")
    assert worst < 1


def check_weights_both_ways(program: Path, folder: Path, job: Path, options: argparse.Namespace) -> None:
    ours = generator(options.width, options.blocks)
    ours.load_state_dict(load_file(job / "generator.safetensors"))
    check_translation(program, folder, ours, job / "generator.safetensors")
    theirs = generator(12, 6)
    # Checkpoints from before PyTorch 0.4 carry running statistics that instance norm does not use.
    state = theirs.state_dict() | {"model.2.running_mean": torch.zeros(12), "model.2.running_var": torch.ones(12)}
    torch.save(state, folder / "latest_net_G_A.pth")
    torch.save(state, folder / "legacy_net_G_A.pth", _use_new_zipfile_serialization=False)
    save_file(state, folder / "theirs.safetensors")
    for name in ("latest_net_G_A.pth", "legacy_net_G_A.pth", "theirs.safetensors"):
        check_translation(program, folder, theirs, folder / name)


def write_fixture(path: Path) -> None:
    """A step of the smallest networks, for the test that runs without Python."""
    networks = four_networks(2, 1)
    face, scene = torch.rand(2, 1, 3, 32, 32) * 2 - 1
    tensors = {f"loss.{name}": loss[None] for name, loss in step(networks, face, scene).items()}
    tensors |= {f"weights.{name}": value for name, value in networks.state_dict().items()}
    tensors |= {f"gradient.{name}": value for name, value in gradients(networks).items()}
    tensors |= {"face": face.permute(0, 2, 3, 1).contiguous(), "scene": scene.permute(0, 2, 3, 1).contiguous()}
    save_file(tensors, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--fixture", type=Path, help="write this file, and check nothing")
    for name, default in (("size", 64), ("width", 16), ("blocks", 3), ("device", "cpu")):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    torch.manual_seed(1)
    if options.fixture:
        write_fixture(options.fixture)
        return
    with tempfile.TemporaryDirectory() as name:
        job = check_step(options.program, Path(name), options)
        check_weights_both_ways(options.program, Path(name), job, options)


if __name__ == "__main__":
    main()
