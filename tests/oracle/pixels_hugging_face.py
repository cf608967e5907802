"""Writes tests/fixtures/hugging-face: what each Pillow processor of transformers makes of a synthetic image.

It needs transformers, which the other oracles do not. The fixture is that of version 4.57.1.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import transformers
from PIL import Image
from pixels_cases import picture
from transformers.image_utils import load_image

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "hugging-face"
SAMPLES = 24
PROCESSORS = [
    "Beit", "Bit", "CLIP", "ConvNext", "DeiT", "EfficientFormer", "EfficientNet", "Levit", "MobileNetV1", "MobileNetV2",
    "MobileViT", "PoolFormer", "Pvt", "Segformer", "Siglip", "ViT", "ViTHybrid",
]  # fmt: skip
MODEL_TYPES = [
    "beit", "bit", "clip", "convnext", "convnextv2", "cvt", "data2vec-vision", "deit", "dinat", "dinov2",
    "efficientnet", "focalnet", "hiera", "ijepa", "levit", "mobilenet_v1", "mobilenet_v2", "mobilevit", "mobilevitv2",
    "poolformer", "pvt", "pvt_v2", "regnet", "resnet", "segformer", "siglip", "swiftformer", "swin", "swinv2", "vit",
    "vit_msn",
]  # fmt: skip
SQUARE, STATISTICS = {"height": 14, "width": 14}, {"image_mean": [0.4, 0.5, 0.6], "image_std": [0.2, 0.3, 0.25]}
SETTINGS = [
    {},
    {"size": 14, "crop_size": 10},
    {"size": SQUARE, "crop_size": 11, "crop_pct": 0.8, "do_center_crop": True, "resample": 3, **STATISTICS},
    {"size": {"height": 12, "width": 15}, "do_center_crop": None, "crop_pct": None, "do_normalize": False},
    {"size": {"shortest_edge": 21}, "crop_size": {"height": 24, "width": 16}, "crop_pct": 0.7, "resample": 1},
    {"size": SQUARE, "crop_size": 9, "rescale_factor": 1 / 127.5, "rescale_offset": True, "include_top": False},
    {"size": 14, "crop_size": 12, "do_rescale": False, "do_flip_channel_order": False, **STATISTICS},
]


def tensor(settings: dict[str, object], config: dict[str, object]) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "preprocessor_config.json").write_text(json.dumps(settings))
        Path(folder, "config.json").write_text(json.dumps(config))
        processor = transformers.AutoImageProcessor.from_pretrained(folder, use_fast=False)
    return np.asarray(processor(load_image(str(FOLDER / "turned.png")))["pixel_values"], np.float64)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(picture(8, 3, 37, 29)).save(FOLDER / "turned.png", exif=exif)
    cases = [({"image_processor_type": f"{name}ImageProcessor", **own}, {}) for name in PROCESSORS for own in SETTINGS]
    cases += [(SETTINGS[1], {"model_type": name}) for name in MODEL_TYPES]
    rows = []
    for settings, config in cases:
        try:
            made = tensor(settings, config)
        except (ValueError, KeyError, AttributeError, TypeError) as error:
            print(f"refused: {settings} {config}: {error!s:.60}")
            continue
        samples = made.ravel()[np.arange(SAMPLES) * 7919 % made.size]
        values = [float(f"{value:.7g}") for value in (made.mean(), *samples)]
        rows.append(json.dumps({"settings": settings, "config": config, "shape": made.shape, "values": values}))
    (FOLDER / "cases.json").write_text("[\n" + ",\n".join(rows) + "\n]\n")
    print(f"{len(rows)} cases from transformers {transformers.__version__}")


if __name__ == "__main__":
    main()
