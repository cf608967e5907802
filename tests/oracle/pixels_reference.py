"""What Pillow, OpenCV, scikit-image and pydicom make of an image. Each recipe gives rows x columns x channels."""

from pathlib import Path

import cv2
import numpy as np
import skimage.transform
from PIL import Image
from pydicom import Dataset
from pydicom.pixels import apply_modality_lut, apply_voi_lut


def pillow_rgb(path: Path) -> Image.Image:
    with Image.open(path) as image:
        return image.convert("RGB")


def pilot(path: Path, mode: str, size: tuple[int, int] = (128, 128)) -> np.ndarray:
    with Image.open(path) as image:
        resized = image.convert(mode).resize(size, Image.Resampling.BILINEAR)
    return np.atleast_3d(np.asarray(resized, np.float32) / 255)


def imagenet(path: Path, size: tuple[int, int] = (224, 224)) -> np.ndarray:
    return (pilot(path, "RGB", size) - np.float32([0.485, 0.456, 0.406])) / np.float32([0.229, 0.224, 0.225])


def covid_net(path: Path, channels: int, size: tuple[int, int] = (480, 480)) -> np.ndarray:
    image = cv2.imread(str(path))
    if channels == 1:
        image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    image = image[int(image.shape[0] * 0.08) :]
    side = min(image.shape[:2])
    top, left = ((length - side) // 2 for length in image.shape[:2])
    return np.atleast_3d(cv2.resize(image[top : top + side, left : left + side], size).astype(np.float32) / 255)


def torchxrayvision(pixels: np.ndarray, white: int, side: int = 224) -> np.ndarray:
    """The steps of that library's normalize, XRayCenterCrop and XRayResizer, done with scikit-image."""
    scaled = (2 * (np.atleast_3d(pixels)[:, :, 0].astype(np.float32) / white) - 1) * 1024
    kept = min(scaled.shape)
    top, left = (length // 2 - kept // 2 for length in scaled.shape)
    square = scaled[top : top + kept, left : left + kept]
    return np.atleast_3d(skimage.transform.resize(square, (side, side), mode="constant", preserve_range=True))


def stored_range(data_set: Dataset) -> np.ndarray:
    lowest = -(2 ** (data_set.BitsStored - 1)) if data_set.PixelRepresentation else 0
    return np.array([lowest, lowest + 2**data_set.BitsStored - 1])


def upright(data_set: Dataset, fraction: np.ndarray) -> np.ndarray:
    inverted = data_set.PhotometricInterpretation == "MONOCHROME1" or data_set.get("PresentationLUTShape") == "INVERSE"
    return 255 * (1 - fraction if inverted else fraction)


def viewer(data_set: Dataset, stored: np.ndarray) -> np.ndarray:
    """pydicom's modality and VOI transforms, from the range that they give to 0..255."""
    shown = apply_voi_lut(apply_modality_lut(stored.astype(np.int32), data_set), data_set).astype(np.float64)
    table = data_set.get("VOILUTSequence") or data_set.get("ModalityLUTSequence")
    if table and ("VOILUTSequence" in data_set or "WindowWidth" not in data_set):
        # pydicom leaves a table's output unscaled. White is the top of the bits that its entries use.
        entries = table[0].LUTData
        entries = np.frombuffer(entries, "<u2") if isinstance(entries, bytes) else entries
        black, white = 0, 2 ** int(max(entries)).bit_length() - 1
    elif table:
        black, white = 0, 2 ** table[0].LUTDescriptor[2] - 1
    else:
        black, white = apply_modality_lut(stored_range(data_set), data_set)
    return upright(data_set, (shown - black) / (white - black))


def full_range(data_set: Dataset, stored: np.ndarray) -> np.ndarray:
    lowest, highest = stored_range(data_set)
    return upright(data_set, (stored.astype(np.float64) - lowest) / (highest - lowest))


def min_max(data_set: Dataset, stored: np.ndarray) -> np.ndarray:
    values = apply_modality_lut(stored.astype(np.int32), data_set).astype(np.float64)
    return upright(data_set, (values - values.min()) / np.ptp(values))
