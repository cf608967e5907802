"""CXR_EVAL CODEC: compresses seeded images in many ways, and prints whether we decode each exactly."""

import io
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import imagecodecs
import jpeg_ls
import numpy as np
from PIL import Image
from pixels_dicom import data_set, save
from pydicom import uid
from pydicom.encaps import encapsulate

RANDOM = np.random.default_rng(7)
Streams = Iterator[tuple[str, bytes, np.ndarray, int]]


def images(depths: list[int]) -> Iterator[tuple[str, np.ndarray, int]]:
    """Noise takes the longest codes, flat parts take runs, and a lone spike takes an escape."""
    for bits in depths:
        top = 2**bits - 1
        for kind in ("noise", "smooth", "patches", "spikes", "line"):
            height, width = RANDOM.integers(1, 150, 2) if kind != "line" else (3, 9000)
            y, x = np.mgrid[:height, :width]
            pixels = {
                "noise": RANDOM.integers(0, top + 1, x.shape),
                "smooth": top * (0.5 + 0.5 * np.sin(x / 17) * np.cos(y / 11)) + RANDOM.normal(0, 1.5, x.shape),
                "patches": RANDOM.integers(0, top + 1, (height, width))[y // 13, x // 29],
                "spikes": top * (RANDOM.random(x.shape) < 0.02),
                "line": np.where(x == 8000 + y, 0, top),
            }[kind]
            yield f"{kind}, {bits} bits", np.clip(pixels, 0, top).astype(np.uint8 if bits <= 8 else np.uint16), bits


def jpeg_ls_streams() -> Streams:
    for name, pixels, bits in images([2, 4, 7, 8, 10, 12, 15, 16]):
        for near in (0, 1) if bits < 7 else (0, 1, 9):
            height, width = pixels.shape
            stream = bytes(jpeg_ls.encode_buffer(pixels.tobytes(), height, width, 1, bits, near))
            yield f"{name}, within {near}", stream, imagecodecs.jpegls_decode(stream), bits


def htj2k_streams() -> Streams:
    for name, pixels, bits in images([8, 16]):
        for tile in (None, (64, 32), (37, 21)):
            yield f"{name}, tiles {tile}", imagecodecs.htj2k_encode(pixels, reversible=True, tile=tile), pixels, bits
    for name, pixels, bits in images([8]):
        colour = np.dstack([pixels, pixels[::-1], 255 - pixels])
        yield f"{name}, colour", imagecodecs.htj2k_encode(colour, reversible=True), colour, bits


def lossy_htj2k_streams() -> Streams:
    for name, pixels, bits in images([8, 16]):
        for tile in (None, (37, 21)):
            # OpenJPH wraps a value that overshoots 16 bits.
            stream = imagecodecs.htj2k_encode(pixels // 2 + 2**bits // 4, 0.002, reversible=False, tile=tile)
            yield f"{name}, tiles {tile}", stream, imagecodecs.htj2k_decode(stream), bits


def j2k_streams() -> Streams:
    for name, pixels, bits in images([8, 12, 16]):
        yield name, imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=bits), pixels, bits
    for name, pixels, bits in images([8, 8]):
        for order in ("LRCP", "RLCP", "RPCL", "PCRL", "CPRL"):
            block = [(16, 8), (32, 32), (64, 64), (128, 16)][RANDOM.integers(4)]
            parts = {"tile_size": (75, 50), "precinct_size": (32, 64), "codeblock_size": block}
            levels, stream = int(RANDOM.integers(1, 4)), io.BytesIO()
            coding = {"progression": order, "quality_layers": [20, 5, 0], "num_resolutions": levels}
            Image.fromarray(pixels).save(stream, "JPEG2000", no_jp2=True, plt=True, **parts, **coding)
            yield f"{name}, {pixels.shape}, {order}, blocks {block}", stream.getvalue(), pixels, bits


def main(binary: str, codec: str) -> None:
    streams, syntax, tolerance = {
        "JPEG-LS": (jpeg_ls_streams, uid.JPEGLSNearLossless, 0),
        "HTJ2K": (htj2k_streams, uid.HTJ2KLossless, 0),
        "JPEG 2000": (j2k_streams, uid.JPEG2000Lossless, 0),
        # The standard leaves the rounding of the 9-7 wavelet open.
        "lossy HTJ2K": (lossy_htj2k_streams, uid.HTJ2K, 1),
    }[codec]
    verdicts = {}
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "image.dcm"), Path(folder, "stored.npy")
        for name, stream, expected, bits in streams():
            made = data_set(expected, bits, "RGB" if expected.ndim == 3 else "MONOCHROME2")
            made.PixelData = encapsulate([stream])
            made["PixelData"].VR = "OB"
            command = [binary, "tensor", save(path, made, syntax), "--stored", "--out", out]
            done = subprocess.run(command, capture_output=True, text=True)
            is_exact = done.returncode == 0 and np.abs(np.load(out).ravel() - expected.ravel()).max() <= tolerance
            verdicts[name] = "exact" if is_exact else done.stderr or "other pixels"
    print(json.dumps(verdicts))


if __name__ == "__main__":
    main(*sys.argv[1:])
