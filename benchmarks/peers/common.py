"""What the PyTorch peers share."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import torch
from harness import Job
from torch import Tensor, nn

from peers.setups import Setup

M = TypeVar("M", bound=nn.Module)


def prepared(network: M, setup: Setup) -> M:
    cast(Any, network).to(memory_format=torch.channels_last)
    if setup.compiled:
        # Freezing packs the weights once and fuses activations into convolutions, where no gradient is wanted.
        network.compile(options={"freezing": True})
    return network


def autocast(setup: Setup) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=setup.bf16)


def pictures(count: int, channels: int, rows: int, columns: int) -> Tensor:
    return (torch.rand(count, rows, columns, channels) * 2 - 1).permute(0, 3, 1, 2)


def optimiser(parameters: Iterable[nn.Parameter], betas: tuple[float, float]) -> Callable[[Tensor], None]:
    """Takes one step down a loss."""
    adam = torch.optim.Adam([parameter for parameter in parameters if parameter.requires_grad], 2e-4, betas, fused=True)

    def descend(loss: Tensor) -> None:
        adam.zero_grad()
        torch.autograd.backward(loss)
        adam.step()

    return descend


def repeated(job: Job, count: int) -> Job:
    return lambda: [job() for _ in range(count)]


def inference(setup: Setup, network: nn.Module, picture: Tensor, count: int) -> Job:
    prepared(network.eval().requires_grad_(False).to(torch.bfloat16 if setup.bf16 else torch.float32), setup)
    picture = picture.to(next(network.parameters()).dtype) if picture.is_floating_point() else picture
    threads = os.cpu_count() or 1
    torch.set_num_threads(1 if setup.side_by_side else threads)
    run = torch.no_grad()(lambda _: network(picture).shape)
    run(0)
    pool = ThreadPoolExecutor(threads if setup.side_by_side else 1)
    return lambda: list(pool.map(run, range(count)))
