"""Synthetic DICOM files that are unusual, or whose header and pixels disagree, read back by pydicom."""

import json

import imagecodecs
import jpeg_ls
import numpy as np
import pydicom
from pixels_cases import FOLDER, Cases, picture
from pixels_dicom import data_set, save
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_color_lut


def wrapped(
    cases: Cases, name: str, made: Dataset, syntax: str, frame: bytes, within: int = 0, known: np.ndarray | None = None
) -> None:
    made.PixelData = encapsulate([frame])
    made["PixelData"].VR = "OB"
    path = save(cases.path(f"{name}.dcm"), made, syntax)
    cases.stored(path, pydicom.dcmread(path).pixel_array if known is None else known, within)


def j2k(pixels: np.ndarray, bits: int, **options: object) -> bytes:
    options = {"reversible": True, "resolutions": 3, **options}
    return imagecodecs.jpeg2k_encode(pixels, codecformat="j2k", bitspersample=bits, **options)


def depths(cases: Cases) -> None:
    grey, deep = picture(12), picture(14)
    signed, deep_signed = grey.astype(np.int16) - 2048, deep.astype(np.int16) - 8192
    for name, made, frame in [
        ("j2k-deeper", data_set(grey, 12), j2k(grey, 16)),
        ("j2k-shallower", data_set(grey, 16), j2k(grey, 12)),
        ("j2k-over", data_set(grey, 12), j2k(deep, 14)),
        ("j2k-over-signed", data_set(signed, 12), j2k(deep_signed, 16)),
        ("j2k-high-bit", data_set(grey, 12, HighBit=15), j2k(grey, 16)),
        ("j2k-unsigned-stream", data_set(signed, 12), j2k(signed.view(np.uint16) & 0xFFF, 12)),
        ("j2k-signed-stream", data_set(grey, 12), j2k(signed, 12)),
    ]:
        wrapped(cases, name, made, uid.JPEG2000Lossless, frame)
    wrapped(cases, "j2k-over-lossy", data_set(grey, 12), uid.JPEG2000, j2k(deep, 14, level=60, reversible=False), 1)
    wrapped(cases, "jpeg-ls-over", data_set(grey, 12), uid.JPEGLSLossless, imagecodecs.jpegls_encode(deep))
    for name, made in {
        "low-under-high-bit": data_set(grey, 12, HighBit=15),
        "low-under-high-bit-signed": data_set(signed, 12, HighBit=15),
        "overlay-signed": data_set(signed, 12, PixelData=(signed & 0xFFF | 0x4000).tobytes()),
    }.items():
        path = save(cases.path(f"{name}.dcm"), made)
        cases.stored(path, pydicom.dcmread(path).pixel_array)


def streams(cases: Cases) -> None:
    grey = picture(16)
    frame = j2k(grey, 16)
    tile = frame.index(b"\xff\x90\x00\x0a")
    open_ended = frame[: tile + 6] + bytes(4) + frame[tile + 10 :]
    wrapped(cases, "j2k-open-tile", data_set(grey, 16), uid.JPEG2000Lossless, open_ended + b"\0")
    padded = open_ended[:-2] + b"\0" + open_ended[-2:]
    wrapped(cases, "j2k-padded-tile", data_set(grey, 16), uid.JPEG2000Lossless, padded)

    frame = bytes(jpeg_ls.encode_array(grey))
    body = frame[: frame.rindex(b"\xff\xd9")]
    preset = body.index(b"\xff\xf8\x00\x0d\x01")
    unset = body[: preset + 5] + bytes(10) + body[preset + 15 :]
    # Each of pydicom's two plug-ins fails on one of these, so the answer is the image that was compressed.
    for name, data in {"padded": body + b"\0", "filled": body + b"\xff\xff", "default-presets": unset}.items():
        wrapped(cases, f"jpeg-ls-{name}", data_set(grey, 16), uid.JPEGLSLossless, data + b"\xff\xd9", known=grey)


def palettes(cases: Cases) -> None:
    for name, bits, first, entries in [("palette", 16, 0, 256), ("palette-8", 8, 20, 200)]:
        made = data_set(picture(8), 8, "PALETTE COLOR")
        for colour, table in zip(("Red", "Green", "Blue"), picture(bits, 3, entries, 1)[0].T, strict=True):
            made.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [entries, first, bits])
            made.add_new(f"{colour}PaletteColorLookupTableData", "OW", table.tobytes())
        path = save(cases.path(f"{name}.dcm"), made)
        read = pydicom.dcmread(path)
        cases.stored(path, apply_color_lut(read.pixel_array, read))


def texts(_: Cases) -> None:
    """Writes texts.json: a character set, the bytes that pydicom writes for a text, and what it reads from them."""
    words = {
        100: "Hôpital", 101: "Łódź", 109: "Ħamrun", 110: "Rīga", 126: "Αθήνα", 127: "مستشفى", 138: "רפואה",
        144: "Больница", 148: "Şişli", 166: "โรงพยาบาล", 13: "ﾋﾞｮｳｲﾝ",
    }  # fmt: skip
    extended = {**words, 87: "山田病院", 159: "鷗", 149: "가나병원"}
    cases = [([f"ISO_IR {number}"], word) for number, word in words.items()]
    cases += [(["ISO 2022 IR 6", f"ISO 2022 IR {number}"], f"A {word} B") for number, word in extended.items()]
    cases += [(["ISO_IR 192"], "Şişli 病院"), (["GB18030"], "医院 €"), (["GBK"], "医院")]
    cases += [(["ISO 2022 IR 100", "ISO 2022 IR 144", "ISO 2022 IR 87"], "Hôpital Больница 病院 é")]
    rows = []
    for names, text in cases:
        encodings = pydicom.charset.convert_encodings(names)
        written = pydicom.charset.encode_string(text, encodings)
        assert pydicom.charset.decode_bytes(written, encodings, set()) == text
        rows.append(json.dumps(["\\".join(names), list(written), text], ensure_ascii=False))
    (FOLDER / "texts.json").write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8")
