#!/usr/bin/env python3
"""Trains the `learned` saliency model, and writes its weights. It needs torch, pillow and mindseye, and minutes on a GPU.

The folder has OSIE's pictures 1001.jpg to 1400.jpg at 200×150, and a fixations.csv with image, x and y. Later pictures are never
read, and are left for scoring. docs/saliency.md describes the model, and shaders/src/network.rs has the same layers.
"""

import argparse
import csv
import math
from dataclasses import dataclass
from pathlib import Path

import mindseye
import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
PICTURES = range(1001, 1401)
#: With --validate these are scored, and not trained on.
VALIDATION = 60
CELLS = 64
BATCH = 256
#: New examples are made for this many steps at a time.
STEPS_AT_A_TIME = 32
#: The share of them that are drawn displays, and not photographs.
DISPLAYS = 0.1875
#: A map's value of 1 stands for this many times the mean density of fixations.
FULL_DENSITY = 30
MAP_MIDPOINT = 12
DROPOUT = 0.06
#: Channels in and out, stride and dilation.
LAYERS = [
    (16, 32, 1, 1),
    (32, 32, 2, 1),
    (32, 32, 1, 1),
    (32, 48, 2, 1),
    (48, 48, 1, 1),
    (48, 32, 1, 2),
    (32, 32, 1, 1),
    (32, 32, 1, 1),
    (32, 16, 1, 1),
]
#: This layer goes back to the output of that one, and adds the coarser output of the one before it.
MERGING, REJOINED = 6, 2


def blurred(images: Tensor, taps: Tensor) -> Tensor:
    padded = functional.pad(images, [len(taps) // 2] * 4, mode="replicate")
    return functional.conv2d(functional.conv2d(padded, taps.view(1, 1, 1, -1)), taps.view(1, 1, -1, 1))


def bell(sigma: float) -> Tensor:
    return (-0.5 * (torch.arange(-int(3 * sigma), int(3 * sigma) + 1, device=DEVICE) / sigma) ** 2).softmax(0)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(
            nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False) for inputs, outputs, stride, dilation in LAYERS
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(outputs) for _, outputs, _, _ in LAYERS)
        self.register_buffer("tent", torch.tensor([1, 2, 3, 4, 3, 2, 1]) / 16)

    def forward(self, inputs: Tensor) -> Tensor:
        """From red, green, blue and `contrast`'s map, all from 0 to 1, to the map."""
        values = functional.pixel_unshuffle(4 * inputs - 2, 2).contiguous(memory_format=torch.channels_last)
        outputs: list[Tensor] = []
        for index, (convolution, norm) in enumerate(zip(self.convolutions, self.norms, strict=True)):
            values = norm(convolution(outputs[REJOINED] if index == MERGING else values))
            if index == MERGING:
                values = values + functional.interpolate(outputs[-1], scale_factor=2)
            if index + 1 < len(LAYERS):
                values = functional.dropout2d(values.relu(), DROPOUT * (0 < index < len(LAYERS) - 2), self.training)
            outputs.append(values)
        response = functional.pixel_shuffle(values, 4).clamp(-10, 5).exp()
        # As the engine smooths any response.
        smooth = blurred(functional.max_pool2d(response, 3, 1, 1), self.tent)
        return smooth**2 / (smooth**2 + MAP_MIDPOINT**2)

    def to_bytes(self) -> bytes:
        """For each layer and each 16 of its outputs: the biases, and then the weights by row, column and input, as float16."""
        parts = []
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            scales = norm.weight / (norm.running_var + norm.eps).sqrt()
            biases = norm.bias - norm.running_mean * scales
            weights = convolution.weight * scales.view(-1, 1, 1, 1)
            for some_biases, some_weights in zip(biases.split(16), weights.split(16), strict=True):
                parts += [some_biases, some_weights.permute(2, 3, 1, 0).flatten()]
        return torch.cat(parts).detach().cpu().numpy().astype("<f2").tobytes()


@dataclass
class Examples:
    #: The network's four channels.
    inputs: Tensor
    #: Of fixations, and of those that the place alone would draw. Both have a mean of about 1.
    density: Tensor
    prior: Tensor


def between(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(shape, device=DEVICE)


def with_contrast(colors: Tensor, before: Tensor | None = None) -> Tensor:
    frames = colors if before is None else torch.stack([before, colors], 1).flatten(0, 1)
    pixels = (255 * frames.clamp(0, 1)).round().byte().permute(0, 2, 3, 1).contiguous()
    maps = torch.from_numpy(mindseye.saliency(pixels.cpu().numpy(), sequence=before is not None, backend="cpu")).to(DEVICE)
    inputs = torch.cat([pixels.permute(0, 3, 1, 2) / 255, maps[:, None]], 1)
    return inputs if before is None else inputs[1::2]


def read(folder: Path) -> tuple[Tensor, Tensor]:
    """The colours, and the number of fixations on each pixel."""
    colors = np.stack([np.asarray(Image.open(folder / f"{number}.jpg").convert("RGB")) for number in PICTURES])
    counts = np.zeros(colors.shape[:3], np.float32)
    with (folder / "fixations.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            if (number := int(Path(row["image"]).stem)) in PICTURES:
                counts[number - PICTURES.start, int(row["y"]), int(row["x"])] += 1
    return torch.tensor(colors, device=DEVICE).permute(0, 3, 1, 2) / 255, torch.tensor(counts, device=DEVICE)[:, None]


def photographs(sources: Tensor, count: int) -> Examples:
    """Crops at many scales, mirrored, turned, recoloured and pasted together. `sources` have colours, density and prior."""
    zoom = between(math.log(0.55), math.log(1.35), count, 1).exp() * between(-0.15, 0.15, count, 2).exp()
    zoom[:, 0] *= between(-1, 1, count).sign()
    angle = between(-0.45, 0.45, count) ** 2 * between(-1, 1, count).sign()
    turn = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], 1).view(count, 2, 2)
    shift = between(-1, 1, count, 2) * ((1 - zoom.abs()).abs() + 0.1)
    warp = torch.cat([turn * zoom[:, None], shift[..., None]], 2)
    grid = functional.affine_grid(warp, [count, 1, 3 * CELLS, 3 * CELLS], align_corners=False)
    chosen = sources[torch.randint(len(sources), (count,), device=DEVICE)]
    crops = functional.avg_pool2d(functional.grid_sample(chosen, grid, padding_mode="reflection", align_corners=False), 3)

    colors = crops[:, :3] ** between(-0.35, 0.35, count, 1, 1, 1).exp() * between(0.9, 1.1, count, 3, 1, 1)
    grey = colors.mean(1, keepdim=True)
    colors = grey + (colors - grey) * between(0.5, 1.4, count, 1, 1, 1) * (between(0, 1, count, 1, 1, 1) > 0.04)
    crops[:, :3] = 0.5 + (colors - 0.5) * between(0.7, 1.2, count, 1, 1, 1) + between(-0.1, 0.1, count, 1, 1, 1)

    places = torch.linspace(-1, 1, CELLS, device=DEVICE)
    way = between(0, 2 * math.pi, count, 1, 1, 1)
    along = places * way.cos() + places[:, None] * way.sin() - between(0, 1.6, count, 1, 1, 1)
    crops = crops.lerp(crops.roll(1, 0), (12 * along).sigmoid())
    return Examples(with_contrast(crops[:, :3]), crops[:, 3:4], crops[:, 4:])


def displays(count: int) -> Examples:
    """Rows of like things, of which one differs in colour, in brightness, in tilt or in moving; and empty pictures."""

    def each(low: float, high: float, channels: int = 1) -> Tensor:
        return between(low, high, count, channels, 1, 1)

    is_colored, is_lit, is_tilted, is_moving, is_empty = (
        torch.bucketize(each(0, 1), torch.tensor([0.24, 0.48, 0.82, 0.94], device=DEVICE)).eq(kind) for kind in range(5)
    )
    across = each(3, 9).floor()
    pitch = CELLS / across * (1 - 0.25 * each(0, 1) ** 2) * (1 - 0.1 * each(0, 1, 2) ** 2)
    places = (torch.arange(3 * CELLS, device=DEVICE) + 0.5) / 3
    at = (torch.stack(torch.meshgrid(places, places, indexing="xy")) - CELLS / 2 - each(-2, 2, 2)) / pitch + across / 2
    item = at.floor()
    is_odd = (item == (each(0, 1, 2) * across).floor()).all(1, keepdim=True)
    is_shown = ((item >= 0) & (item < across)).all(1, keepdim=True) & ~is_empty
    scatter = (item[:, :1] * each(1, 9, 2) + item[:, 1:] * each(1, 9, 2) + item.prod(1, keepdim=True) * each(1, 9, 2)).sin()
    offset = at - item - 0.5 - scatter * each(-0.05, 0.12).clamp(min=0)

    is_bar = is_tilted | (each(0, 1) < 0.3)
    length = torch.where(is_bar, each(0.24, 0.42), each(0.15, 0.36))
    width = length * torch.where(is_bar, each(0.1, 0.36), 1)
    tilt = torch.where(each(0, 1) < 0.6, (each(0, 1) < 0.75) * math.pi / 2, each(0, math.pi))
    tilt = tilt + (is_odd & is_tilted) * each(0.3, math.pi - 0.3)
    power = torch.where(each(0, 1) < 0.5, 2, 8)

    # Three greys that are well apart, in any order, so that the odd one may be brighter or darker than the rest and than the ground.
    levels = torch.cat([each(0, 0.25), each(0.4, 0.6), each(0.75, 1)], 1).gather(1, each(0, 1, 3).argsort(1))
    ground = levels[:, :1] + each(-0.3, 0.3, 3) * (each(0, 1) < 0.3)
    common = levels[:, 1:2] + each(-0.5, 0.5, 3) * (each(0, 1) < 0.5)
    common = torch.where(is_colored & (each(0, 1) < 0.5), ground + each(-0.5, 0.5, 3), common).clamp(0, 1)
    rare = torch.where(is_lit, levels[:, 2:], common)
    rare = torch.where(is_colored, (common + each(0.3, 0.7, 3) * (each(0, 1, 3) < 0.9)) % 1, rare)
    shading = (places / CELLS - 0.5)[:, None] * each(-0.4, 0.4) * (each(0, 1) < 0.3)

    def frame(offset: Tensor) -> Tensor:
        along = offset[:, :1] * tilt.cos() + offset[:, 1:] * tilt.sin()
        aside = offset[:, 1:] * tilt.cos() - offset[:, :1] * tilt.sin()
        is_within = is_shown & ((along / length).abs() ** power + (aside / width).abs() ** power < 1)
        fine = torch.where(is_within, torch.where(is_odd, rare, common), ground + shading)
        # Half are as sharp as an eye's pixels are.
        return torch.where(is_sharp, fine[..., 1::3, 1::3], functional.avg_pool2d(fine, 3))

    is_sharp = (each(0, 1) < 0.4) & (width * pitch[:, :1] > 0.7)
    way = each(0, 2 * math.pi)
    step = (is_odd & is_moving) * each(0.1, 0.25) * torch.cat([way.cos(), way.sin()], 1)
    gaze = (-0.5 * ((offset * pitch) ** 2).sum(1, keepdim=True) / 2.5**2).exp() * is_shown * torch.where(is_odd, 28, 0.4)
    density = functional.avg_pool2d(gaze, 3)
    return Examples(with_contrast(frame(offset), frame(offset + step)), density, torch.ones_like(density))


def loss_of(maps: Tensor, density: Tensor, prior: Tensor) -> Tensor:
    """The prior is added only here, so the map has no centre bias.

    The first term is for where in a picture people look. The second, Poisson's, makes maps comparable between pictures.
    """
    rate = (FULL_DENSITY * maps + 0.003) * prior
    where = -density * (rate / rate.mean((2, 3), keepdim=True)).log()
    how_much = rate - density * rate.log()
    return (where + 0.2 * how_much).mean()


def score(network: Network, colors: Tensor, counts: Tensor) -> str:
    fine = functional.interpolate(colors, (8 * CELLS, 8 * CELLS))
    with torch.no_grad():
        maps = network.eval()(with_contrast(functional.avg_pool2d(fine, 8)))
    maps = functional.interpolate(maps, counts.shape[2:], mode="bilinear").flatten(1)
    own = counts.flatten(1) / counts.flatten(1).sum(1, keepdim=True)
    others = (own.sum(0) - own) / (len(own) - 1)
    order = maps.argsort(1)
    shuffled_auc = (own.gather(1, order) * (others.gather(1, order).cumsum(1) - others.gather(1, order) / 2)).sum(1)
    nss = ((maps * own).sum(1) - maps.mean(1)) / maps.std(1)
    network.train()
    return f"shuffled AUC {shuffled_auc.mean():.4f}, NSS {nss.mean():.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("weights.bin"))
    parser.add_argument("--steps", type=int, default=6400)
    parser.add_argument("--decay", type=float, default=0.2)
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    torch.manual_seed(1)

    colors, counts = read(options.folder)
    trained = len(colors) - VALIDATION * options.validate
    density = blurred(counts[:trained], bell(3))
    density /= density.mean((2, 3), keepdim=True)
    prior = blurred((density.mean(0, keepdim=True) + density.mean(0, keepdim=True).flip(3)) / 2, bell(10))
    sources = torch.cat([colors[:trained], density, prior.expand_as(density)], 1)

    network = Network().to(DEVICE)
    weights = {"params": network.convolutions.parameters(), "weight_decay": options.decay}
    optimiser = torch.optim.AdamW([weights, {"params": network.norms.parameters(), "weight_decay": 0}], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.008, total_steps=options.steps, pct_start=0.1)
    for step in range(options.steps):
        if step % STEPS_AT_A_TIME == 0:
            count = BATCH * STEPS_AT_A_TIME
            drawn = int(count * DISPLAYS)
            parts = [photographs(sources, count - drawn), displays(drawn)]
            order = torch.randperm(count, device=DEVICE)
            columns = (torch.cat([vars(part)[name] for part in parts])[order] for name in vars(parts[0]))
            batches = list(zip(*(column.split(BATCH) for column in columns), strict=True))
        inputs, density, prior = batches.pop()
        loss = loss_of(network(inputs), density, prior)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if (step + 1) % (options.steps // 4) == 0:
            print(step + 1, f"loss {loss:.3f}", score(network, colors[trained:], counts[trained:]) if options.validate else "")
    options.out.write_bytes(network.to_bytes())


if __name__ == "__main__":
    main()
