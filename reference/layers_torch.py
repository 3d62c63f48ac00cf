#!/usr/bin/env python3
"""Writes the fixtures that hold Pareido's batch norm, Adam and `.pth` reader to PyTorch's.

python reference/layers_torch.py crates/neural/fixtures
"""

import sys
from pathlib import Path

import torch
from torch import nn


def main(folder: Path) -> None:
    torch.manual_seed(1)
    stem = [nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4), nn.ReLU()]
    network = nn.Sequential(*stem, nn.Conv2d(4, 4, 3, 1, 1, groups=4))
    pictures = torch.rand(2, 5, 6, 3)
    torch.save({**network.state_dict(), "pictures": pictures}, folder / "layers_before.pth")
    weights, vectors = ([p for p in network.parameters() if p.dim() == dimensions] for dimensions in (4, 1))
    groups = [{"params": weights, "weight_decay": 0.5}, {"params": vectors, "weight_decay": 0.0}]
    adam = torch.optim.AdamW(groups, 0.01, (0.9, 0.99))
    for _ in range(5):
        adam.zero_grad()
        network(pictures.permute(0, 3, 1, 2)).square().mean().backward()
        adam.step()
    # In the format from before PyTorch 1.6, so that both are read.
    torch.save(network.state_dict(), folder / "layers_after.pth", _use_new_zipfile_serialization=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
