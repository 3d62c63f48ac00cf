"""The thesis's CycleGAN in PyTorch."""

import sys

from harness import ROOT, Job
from torch import nn

from peers.common import autocast, inference, optimiser, pictures, prepared, repeated
from peers.setups import Setup

sys.path.append(str(ROOT / "reference"))
from cyclegan_torch import critic, generator, l1, squared  # noqa: E402


def step(setup: Setup, count: int) -> Job:
    to_b, to_a, judge_a, judge_b = (prepared(make(), setup) for make in (generator, generator, critic, critic))
    generators, critics = nn.ModuleList([to_b, to_a]), nn.ModuleList([judge_a, judge_b])
    update_generators, update_critics = (optimiser(both.parameters(), (0.5, 0.999)) for both in (generators, critics))
    a, b = pictures(1, 3, 256, 256), pictures(1, 3, 256, 256)

    def one_step() -> None:
        critics.requires_grad_(False)
        with autocast(setup):
            fake_b, fake_a = to_b(a), to_a(b)
            adversarial = squared(judge_b(fake_b), 1) + squared(judge_a(fake_a), 1)
            cycle = l1(to_a(fake_b), a) + l1(to_b(fake_a), b)
            identity = l1(to_b(b), b) + l1(to_a(a), a)
        update_generators(adversarial + 10 * cycle + 5 * identity)
        critics.requires_grad_(True)
        with autocast(setup):
            real = squared(judge_a(a), 1) + squared(judge_b(b), 1)
            fake = squared(judge_a(fake_a.detach()), 0) + squared(judge_b(fake_b.detach()), 0)
        update_critics((real + fake) / 2)

    return repeated(one_step, count)


def generate(setup: Setup, size: int, count: int) -> Job:
    return inference(setup, generator(), pictures(1, 3, size, size), count)
