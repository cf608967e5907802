"""Compares `cxr-eval tensor` with the reference libraries on real images, and prints the largest gap per file.

Usage: pixels_real.py CXR_EVAL DATA_FOLDER CHECK. Gaps are in grey levels of 255, or in stored values for `stored`.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pixels_reference as reference
import pydicom
from pydicom.uid import ImplicitVRLittleEndian

BINARY, DATA, CHECK = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
Gaps = Iterator[tuple[str, float]]


def ours(folder: Path, path: Path, *options: str) -> np.ndarray:
    out = folder / "tensor.npy"
    out.unlink(missing_ok=True)
    done = subprocess.run([BINARY, "tensor", path, *options, "--out", out], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return np.load(out)


def gap(found: np.ndarray, expected: np.ndarray) -> float:
    found, expected = np.squeeze(found), np.squeeze(expected)
    assert found.shape == expected.shape, (found.shape, expected.shape)
    return float(np.abs(found.astype(np.float64) - expected).max())


def recipe_gaps(folder: Path) -> Gaps:
    for path in sorted([*DATA.glob("cohen/images/*"), *DATA.glob("nih/images/*")]):
        if CHECK == "torchxrayvision":
            expected = reference.torchxrayvision(np.asarray(reference.pillow_rgb(path)), 255)
            yield path.name, gap(ours(folder, path, "--recipe", CHECK, "--channels", "1"), expected) * 255 / 2048
            continue
        for channels, mode in {3: "RGB", 1: "L"}.items():
            if CHECK == "covid-xray-pilot":
                expected = reference.pilot(path, mode).transpose(2, 0, 1)
            else:
                expected = reference.covid_net(path, channels)
            found = ours(folder, path, "--recipe", CHECK, "--channels", str(channels))
            yield f"{path.name}, {mode}", gap(found, expected) * 255


def dicom_files() -> Iterator[tuple[Path, pydicom.Dataset]]:
    """Single frames that pydicom decodes, once it is told the syntax of the file that states none."""
    warnings.simplefilter("ignore")
    for path in sorted(DATA.glob("dicom/*/*")):
        data_set = pydicom.dcmread(path, force=True)
        data_set.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
        if "PixelData" in data_set and (data_set.get("NumberOfFrames") or 1) == 1 and path.name != "RG3_JPLY":
            yield path, data_set


def stored_gaps(folder: Path) -> Gaps:
    for path, data_set in dicom_files():
        syntax = data_set.file_meta.TransferSyntaxUID
        # The rest are checked against their hashes by the Rust tests.
        if syntax.rsplit(".", 1)[1] in ("50", "51", "91") or not data_set.preamble:
            kind = "colour" if data_set.SamplesPerPixel == 3 else "grey"
            yield f"{kind} {path.name}", gap(ours(folder, path, "--stored"), data_set.pixel_array)


def window_gaps(folder: Path) -> Gaps:
    """pydicom's transforms of our stored values, so that a lossy decoder's rounding plays no part."""
    for path, data_set in dicom_files():
        if data_set.SamplesPerPixel == 3:
            continue
        # pydicom cannot pass over elements that are present but empty.
        for element in list(data_set.group_dataset(0x0028)):
            if element.is_empty or (element.VR == "SQ" and not element.value[0].get("LUTData")):
                del data_set[element.tag]
        recipe = {"format": "cxr-eval-recipe", "version": 1, "modalities": "any", "precision": "float"}
        recipe |= {"width": data_set.Columns, "height": data_set.Rows}
        (folder / "recipe.json").write_text(json.dumps(recipe))
        found = ours(folder, path, "--recipe", str(folder / "recipe.json"), "--channels", "1") * 255
        yield path.name, gap(found, reference.viewer(data_set, ours(folder, path, "--stored")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check = {"stored": stored_gaps, "window": window_gaps}.get(CHECK, recipe_gaps)
        print(json.dumps(dict(check(Path(scratch)))))
