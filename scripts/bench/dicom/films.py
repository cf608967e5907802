"""FOLDER IMAGE...: writes each image as a radiograph of 3,000 x 3,000 and 12 bits, once in each lossless compression.

Noise takes the place of the detail that enlarging cannot give, so that the files shrink to about half, as real ones do.
"""

import sys
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

sys.path.insert(0, str(Path(__file__).parents[3] / "tests" / "oracle"))
from pixels_dicom import data_set, save

SIDE = 3000


def main(folder: Path, sources: list[str]) -> None:
    random = np.random.default_rng(1)
    (folder / "films").mkdir(exist_ok=True)
    for number, source in enumerate(sources):
        large = Image.open(source).convert("L").convert("F").resize((SIDE, SIDE), Image.BICUBIC)
        pixels = np.clip(np.asarray(large) * 16 + random.normal(0, 12, (SIDE, SIDE)), 0, 4095).astype(np.uint16)
        j2k = imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=12, reversible=True)
        jpeg = imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, bitspersample=12)
        for name, syntax, stream in [
            ("j2k", uid.JPEG2000Lossless, j2k),
            ("htj2k", uid.HTJ2KLossless, imagecodecs.htj2k_encode(pixels, reversible=True)),
            ("jpeg-ls", uid.JPEGLSLossless, imagecodecs.jpegls_encode(pixels)),
            ("jpeg-lossless", uid.JPEGLosslessSV1, jpeg),
        ]:
            made = data_set(pixels, 12)
            made.PixelData = encapsulate([stream])
            made["PixelData"].VR = "OB"
            save(folder / "films" / f"{name}-{number}.dcm", made, syntax)
            if number == 0:
                (folder / f"{name}.stream").write_bytes(stream)
        if number == 0:
            save(folder / "plain.dcm", data_set(pixels, 12))
    (folder / "written").touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
