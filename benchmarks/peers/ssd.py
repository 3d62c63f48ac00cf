"""The slim-320 SSD in PyTorch."""

import torch
from harness import Job
from torch import Tensor, nn
from torch.nn import functional

from peers.common import autocast, optimiser, pictures, prepared, repeated
from peers.setups import Setup

# The channels and stride of each block, and the anchors in a cell of the head that follows them.
LEVELS = [
    ([(32, 1), (32, 2), (32, 1), (64, 2), (64, 1), (64, 1), (64, 1)], 3),
    ([(128, 2), (128, 1), (128, 1)], 2),
    ([(256, 2), (256, 1)], 2),
]
POSITIVES = 8


def normed(inputs: int, outputs: int, kernel: int, stride: int, groups: int) -> list[nn.Module]:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return [conv, nn.BatchNorm2d(outputs), nn.ReLU(True)]


def separable(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    depthwise = nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs)
    return nn.Sequential(depthwise, nn.ReLU(True), nn.Conv2d(inputs, outputs, 1))


class Ssd(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunks, self.logits, self.offsets = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        layers, channels = normed(3, 16, 3, 2, 1), 16
        for blocks, anchors in LEVELS:
            for outputs, stride in blocks:
                layers += normed(channels, channels, 3, stride, channels) + normed(channels, outputs, 1, 1, 1)
                channels = outputs
            self.trunks.append(nn.Sequential(*layers))
            self.logits.append(separable(channels, 2 * anchors))
            self.offsets.append(separable(channels, 4 * anchors))
            layers = []
        self.trunks.append(nn.Sequential(nn.Conv2d(256, 64, 1), nn.ReLU(True), separable(64, 256, 2), nn.ReLU(True)))
        self.logits.append(nn.Conv2d(256, 6, 3, padding=1))
        self.offsets.append(nn.Conv2d(256, 12, 3, padding=1))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        logits, offsets = [], []
        for trunk, logit, offset in zip(self.trunks, self.logits, self.offsets, strict=True):
            x = trunk(x)
            logits.append(logit(x).permute(0, 2, 3, 1).reshape(len(x), -1, 2))
            offsets.append(offset(x).permute(0, 2, 3, 1).reshape(len(x), -1, 4))
        return torch.cat(logits, 1).float(), torch.cat(offsets, 1).float()


def step(setup: Setup, batch: int, count: int) -> Job:
    """Unlike Pareido, it is handed ready tensors and ready matches of anchors to faces."""
    network = prepared(Ssd(), setup)
    descend, x = optimiser(network.parameters(), (0.9, 0.99)), pictures(batch, 3, 240, 320)
    targets = torch.randn(batch, POSITIVES, 4)

    def one_step() -> None:
        with autocast(setup):
            logits, offsets = network(x)
        margins = logits[..., 1] - logits[..., 0]
        wrong = torch.cat([-margins[:, :POSITIVES], margins[:, POSITIVES:].topk(3 * POSITIVES).values], 1)
        misplaced = functional.smooth_l1_loss(offsets[:, :POSITIVES], targets, reduction="sum")
        descend((functional.softplus(wrong).sum() + misplaced) / (batch * POSITIVES))

    return repeated(one_step, count)
