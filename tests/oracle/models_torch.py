"""Exports classifiers with both of PyTorch's ONNX exporters, each with onnxruntime's outputs.

Without arguments it writes miniatures to tests/fixtures/models. With `--full` it writes the real
architectures to the model cache. Only `resnet18` has trained weights; the others are seeded.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import onnx
import timm
import torch
import torchxrayvision
from model_cases import CACHE, FIXTURES, synthetic_images, write_case
from torch import nn
from torchvision import models
from torchvision.models.efficientnet import MBConvConfig
from torchvision.models.resnet import BasicBlock


class Network(NamedTuple):
    """How to build a network, and the image that it takes."""

    build: Callable[[], nn.Module]
    shape: tuple[int, int, int]
    trained: bool = False


class Thresholded(nn.Module):
    """Rescales scores around an operating point through boolean masks, as TorchXRayVision's models do."""

    def __init__(self) -> None:
        super().__init__()
        self.body = small_resnet()

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        scores = torch.sigmoid(self.body(image))
        rescaled = torch.zeros_like(scores) + 0.5
        low = scores < 0.5
        rescaled[low] = scores[low] / 1.2
        rescaled[~low] = 1 - (1 - scores[~low]) / 0.8
        return rescaled


def small_resnet() -> nn.Module:
    shortcut = nn.Sequential(nn.Conv2d(16, 24, 1, 2, bias=False), nn.BatchNorm2d(24))
    stem = [nn.Conv2d(1, 16, 7, 2, 3, bias=False), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(24, 5)]
    return nn.Sequential(*stem, BasicBlock(16, 16), BasicBlock(16, 24, 2, shortcut), *head)


def small_efficientnet() -> nn.Module:
    blocks = [MBConvConfig(1, 3, 1, 16, 8, 1), MBConvConfig(3, 5, 2, 8, 16, 2)]
    return models.EfficientNet(blocks, dropout=0.2, num_classes=5, last_channel=32)


def small_mobilenet() -> nn.Module:
    blocks = [[1, 16, 1, 1], [3, 32, 2, 2]]
    features = models.MobileNetV2(width_mult=0.5, inverted_residual_setting=blocks).features[:-1]
    return nn.Sequential(features, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 5))


def with_operating_points(**sizes: object) -> nn.Module:
    """TorchXRayVision's DenseNet. As in its published models, some outputs have no operating point."""
    points = torch.linspace(0.3, 0.7, 18)
    points[[2, 15]] = torch.nan
    return torchxrayvision.models.DenseNet(op_threshs=points, **sizes)


def small_standardised() -> nn.Module:
    """timm standardises these weights with a batch norm in training mode, as in BiT and NF-ResNet."""
    layers = [timm.layers.StdConv2d(3, 8, 3, eps=1e-8), nn.GroupNorm(2, 8), nn.ReLU()]
    layers += [timm.layers.ScaledStdConv2d(8, 16, 3, stride=2), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 5))


def small_levit() -> nn.Module:
    sizes = {"embed_dim": (16, 24), "key_dim": 4, "depth": (1, 1), "num_heads": (2, 2)}
    return timm.models.levit.LevitDistilled(img_size=64, num_classes=5, **sizes)


def from_timm(name: str) -> Network:
    return Network(lambda: timm.create_model(name, num_classes=14), (3, 224, 224))


SMALL = {
    "resnet": Network(small_resnet, (1, 48, 48)),
    "densenet": Network(lambda: models.DenseNet(8, (2, 2), 16, 2, num_classes=5), (3, 40, 40)),
    "efficientnet": Network(small_efficientnet, (3, 24, 24)),
    "mobilenet": Network(small_mobilenet, (3, 24, 24)),
    "convnext": Network(
        lambda: timm.models.ConvNeXt(num_classes=5, depths=(1, 1, 1, 1), dims=(8, 8, 16, 16), ls_init_value=0.5),
        (3, 32, 32),
    ),
    "vit": Network(
        lambda: timm.models.VisionTransformer(16, 4, num_classes=5, embed_dim=16, depth=2, num_heads=2),
        (3, 16, 16),
    ),
    "masked": Network(Thresholded, (1, 24, 24)),
    "xrv": Network(
        lambda: with_operating_points(growth_rate=8, block_config=(1, 1), num_init_features=8, bn_size=1), (1, 24, 24)
    ),
    "standardised": Network(small_standardised, (3, 16, 16)),
    "levit": Network(small_levit, (3, 64, 64)),
}
FULL = {
    "densenet121": Network(lambda: timm.create_model("densenet121", in_chans=1, num_classes=14), (1, 224, 224)),
    "resnet18": Network(lambda: timm.create_model("resnet18.a1_in1k", pretrained=True), (3, 224, 224), True),
    "resnet18-128": Network(lambda: timm.create_model("resnet18", in_chans=1, num_classes=2), (1, 128, 128)),
    "mobilenetv2": Network(lambda: models.mobilenet_v2(num_classes=2), (3, 480, 480)),
    "efficientnet-b0": Network(lambda: models.efficientnet_b0(num_classes=14), (3, 224, 224)),
    "convnext-tiny": Network(
        lambda: timm.create_model("convnext_tiny", num_classes=14, ls_init_value=0.2), (3, 224, 224)
    ),
    "vit-small": from_timm("vit_small_patch16_224"),
    "swin-tiny": from_timm("swin_tiny_patch4_window7_224"),
    "resnext50": from_timm("resnext50_32x4d"),
    "regnety-032": from_timm("regnety_032"),
    "mobilenetv3": from_timm("mobilenetv3_large_100"),
    "xrv-densenet121": Network(with_operating_points, (1, 224, 224)),
    "resnetv2-50x1-bit": from_timm("resnetv2_50x1_bit"),
    "nf-resnet26": from_timm("nf_resnet26"),
    "levit-128s": from_timm("levit_128s"),
}


def calibrate(network: nn.Module, shape: tuple[int, int, int]) -> None:
    """Gives each batch norm a scale, a shift and the statistics of its input, as training would."""
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm1d | nn.BatchNorm2d)]
    for name, values in network.named_parameters():
        # These start at zero, which would hide whole branches from the comparison.
        if name.endswith(("gain", "attention_biases")):
            nn.init.uniform_(values, 0.3, 0.9)
    for norm in norms:
        nn.init.uniform_(norm.weight, 0.5, 1.2)
        nn.init.normal_(norm.bias, 0.2, 0.3)
        norm.momentum = None
    # A norm of pooled features gets one value from each image, and two would give it a spread near zero.
    count = 24 if any(isinstance(norm, nn.BatchNorm1d) for norm in norms) else 2
    if norms:
        with torch.no_grad():
            network.train()(torch.from_numpy(synthetic_images(count, shape, seed=0)))


def export(network: nn.Module, shape: tuple[int, int, int], path: Path, dynamo: bool) -> None:
    """Exports with a dynamic batch, and drops the notes that name source files."""
    if dynamo:
        options = {"dynamic_shapes": [{0: torch.export.Dim.DYNAMIC}], "external_data": False, "verbose": False}
    else:
        options = {"dynamic_axes": {"image": {0: "batch"}, "scores": {0: "batch"}}, "opset_version": 17}
    example = (torch.zeros(2, *shape),)
    torch.onnx.export(network, example, path, input_names=["image"], output_names=["scores"], dynamo=dynamo, **options)
    model = onnx.load(path)
    graph = model.graph
    for part in [graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer]:
        del part.metadata_props[:]
        part.ClearField("doc_string")
    onnx.save(model, path)
    write_case(path, shape)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--exporter", choices=["torchscript", "dynamo"], help="default: both")
    parser.add_argument("--only", metavar="NAME", nargs="+", help="default: all networks")
    arguments = parser.parse_args()
    folder, networks = (CACHE, FULL) if arguments.full else (FIXTURES, SMALL)
    folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    for name, (build, shape, trained) in networks.items():
        if arguments.only and name not in arguments.only:
            continue
        torch.manual_seed(0)
        network = build()
        if not trained:
            calibrate(network, shape)
        if arguments.exporter != "dynamo":
            export(network.eval(), shape, folder / f"{name}.onnx", dynamo=False)
        if arguments.exporter != "torchscript" and name != "masked":
            export(network.eval(), shape, folder / f"{name}-dynamo.onnx", dynamo=True)


if __name__ == "__main__":
    main()
