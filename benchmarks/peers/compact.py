"""The compact recipe in PyTorch: the layers, batch and losses of `crates/neural/src/gan/compact`.

The layers that Pareido sets by hand have random weights here, which take the same time. PyTorch resizes maps of a few
channels slowly, so those steps are fixed convolutions too.
"""

import torch
from harness import Job
from torch import Tensor, nn
from torch.nn import functional

from peers.common import autocast, inference, optimiser, pictures, prepared, repeated
from peers.setups import Setup

WIDTH, BLOCKS, BATCH, CROP_PX = 32, 5, 5, 80
GUIDES, FOLDED = 8, 6


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, reflect: bool = False) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, padding_mode="reflect" if reflect else "zeros")


def leaky(layer: nn.Module) -> nn.Module:
    return nn.Sequential(layer, nn.LeakyReLU(0.2, True))


def fixed(layer: nn.Module) -> nn.Module:
    layer.bias = None
    return layer.requires_grad_(False)


def blocks(count: int, channels: int) -> nn.ModuleList:
    return nn.ModuleList(nn.Sequential(leaky(conv(channels, channels)), conv(channels, channels)) for _ in range(count))


def doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2, mode="bilinear")


def enlarging(inputs: int, outputs: int) -> nn.Module:
    """Bilinear doubling, and any mixing of channels."""
    return fixed(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1))


class Painter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = (2 * WIDTH, 3 * WIDTH // 2, WIDTH)
        self.guides = nn.ModuleList(conv(GUIDES, width) for width in widths)
        self.blocks = nn.ModuleList([blocks((BLOCKS + 1) // 2, widths[0]), blocks(BLOCKS // 2, widths[1])])
        self.ups = nn.ModuleList(conv(widths[level], widths[level + 1], 1) for level in range(2))
        self.last = nn.Sequential(leaky(conv(WIDTH, WIDTH)), leaky(conv(WIDTH, WIDTH)), conv(WIDTH, FOLDED))
        self.blur = fixed(nn.Conv2d(3, 3, 7, padding=3, groups=3))
        self.doubling, self.folding = enlarging(3, 3), fixed(conv(3, FOLDED))

    def guide(self, level: int, sketch: Tensor) -> Tensor:
        count, _, rows, columns = sketch.shape
        noise = torch.randn(count, rows, columns, 2).to(sketch.dtype).permute(0, 3, 1, 2)
        return self.guides[level](torch.cat([sketch, sketch - self.blur(sketch), noise], 1))

    def forward(self, sketch: Tensor) -> Tensor:
        half = self.doubling(sketch)
        x = self.guide(0, functional.avg_pool2d(sketch, 2))
        for level, finer in enumerate((sketch, half)):
            for block in self.blocks[level]:
                x = block(x).add_(x)
            x = self.guide(level + 1, finer).add_(doubled(self.ups[level](x)))
        return torch.add(self.folding(half), self.last(x), alpha=0.2)


class Sketcher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.blur = fixed(conv(3, 3, 5, reflect=True))
        first, second = leaky(conv(3, 16, reflect=True)), leaky(conv(16, 16, reflect=True))
        self.layers = nn.Sequential(first, second, conv(16, 3, 1))

    def forward(self, x: Tensor) -> Tensor:
        blurred = self.blur(x)
        return blurred + 0.1 * self.layers(blurred)


class SceneCritic(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = (WIDTH, 3 * WIDTH // 2, 3 * WIDTH, 4 * WIDTH)
        self.first = nn.Sequential(fixed(conv(FOLDED, 9, reflect=True)), leaky(conv(9, WIDTH)))
        self.layers = nn.ModuleList(leaky(conv(widths[at], widths[at + 1], 4, 2)) for at in range(3))
        self.verdicts = nn.ModuleList(conv(width, 1, 1) for width in widths[1:])

    def forward(self, x: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The verdicts, and each picture's mean features."""
        features = [self.first(x)]
        for layer in self.layers:
            features.append(layer(features[-1]))
        verdicts = [verdict(x) for verdict, x in zip(self.verdicts, features[1:], strict=True)]
        return verdicts, [x.mean((2, 3)) for x in features]


def distance(verdicts: list[Tensor], target: float) -> Tensor:
    return torch.stack([(verdict.float() - target).square().mean() for verdict in verdicts]).mean()


def step(setup: Setup, count: int) -> Job:
    """Unlike Pareido, it is handed ready crops and sketches."""
    face_critic = nn.Sequential(leaky(conv(3, 16, 4, 2)), leaky(conv(16, 32, 4, 2)), conv(32, 1, 1))
    networks = [prepared(network, setup) for network in (Painter(), Sketcher(), SceneCritic(), face_critic)]
    painter, sketcher, scene_critic, face_critic = networks
    generators, critics = (
        [p for n in both for p in n.parameters() if p.requires_grad] for both in (networks[:2], networks[2:])
    )
    update_generators, update_critics = (optimiser(learned, (0.5, 0.99)) for learned in (generators, critics))
    average = [parameter.detach().clone() for parameter in painter.parameters()]
    quartering = fixed(conv(FOLDED, 3, 2, 2))
    scenes, sketches = (
        pictures(BATCH, FOLDED, CROP_PX // 2, CROP_PX // 2),
        pictures(BATCH, 3, CROP_PX // 4, CROP_PX // 4),
    )

    def one_step() -> None:
        with autocast(setup):
            fake_face = sketcher(quartering(scenes[1:2]))
            fakes = painter(torch.cat([sketches[:1], fake_face.detach(), sketches[2:]]))
            face_as_scene = quartering(fakes[:1])
            real_verdicts, real_features = scene_critic(scenes)
            critics_loss = distance(real_verdicts, 1) + distance(scene_critic(fakes.detach())[0], 0)
            critics_loss += distance([face_critic(sketches[:1])], 1) + distance([face_critic(fake_face.detach())], 0)
        for parameter in critics:
            parameter.requires_grad_(False)
        with autocast(setup):
            verdicts, features = scene_critic(fakes)
            loss = distance(verdicts, 1) + distance([face_critic(fake_face)], 1) + (fakes - scenes)[1:].abs().mean()
            loss += (sketcher(face_as_scene) - sketches[:1]).abs().mean() + (face_as_scene * sketches[:1]).sum().relu()
            for fake, real in zip(features, real_features, strict=True):
                loss += (fake - real.detach()).abs().mean() / (real.detach().abs().mean() + 1e-3)
        update_generators(loss)
        for parameter in critics:
            parameter.requires_grad_(True)
        update_critics(critics_loss)
        torch._foreach_lerp_(average, [parameter.detach() for parameter in painter.parameters()], 0.002)

    return repeated(one_step, count)


class Translator(nn.Module):
    """From a picture's bytes to a picture's bytes."""

    def __init__(self) -> None:
        super().__init__()
        self.painter, self.to_sketch, self.to_rgb = Painter(), nn.Conv2d(3, 3, 4, 4), enlarging(FOLDED, 3)

    def forward(self, picture: Tensor) -> Tensor:
        folded = self.painter(self.to_sketch(picture.to(self.to_sketch.weight.dtype)))
        return self.to_rgb(folded).clamp_(0, 255).to(torch.uint8)


def generate(setup: Setup, size: int, count: int) -> Job:
    return inference(setup, Translator(), (pictures(1, 3, size, size).abs() * 255).to(torch.uint8), count)
