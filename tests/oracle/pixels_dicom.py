"""Synthetic DICOM files in each transfer syntax and with each greyscale transform, read back by pydicom."""

from pathlib import Path

import imagecodecs
import numpy as np
import pixels_reference as reference
import pydicom
from pixels_cases import Cases, picture
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from pydicom.encaps import encapsulate

CLASS = uid.DigitalXRayImageStorageForPresentation


def data_set(pixels: np.ndarray, bits: int, photometric: str = "MONOCHROME2", **elements: object) -> Dataset:
    made = Dataset()
    made.file_meta = FileMetaDataset()
    made.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    made.SOPClassUID, made.SOPInstanceUID, made.Modality = CLASS, "2.25.1", "DX"
    made.set_pixel_data(pixels, photometric, bits, generate_instance_uid=False)
    made.update(elements)
    return made


def save(path: Path, made: Dataset, syntax: str = uid.ExplicitVRLittleEndian) -> Path:
    made.file_meta.TransferSyntaxUID = syntax
    pydicom.dcmwrite(path, made, enforce_file_format=True)
    return path


def item(**elements: object) -> Dataset:
    made = Dataset()
    made.update(elements)
    return made


def table(entries: np.ndarray, first: int, bits: int) -> list[Dataset]:
    made = Dataset()
    made.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(entries), first, bits])
    made.add_new("LUTData", "OW", entries.astype("<u2").tobytes())
    return [made]


def uncompressed(cases: Cases) -> None:
    grey, colour = picture(12), picture(8, 3)
    for name, syntax in {
        "implicit": uid.ImplicitVRLittleEndian,
        "explicit": uid.ExplicitVRLittleEndian,
        "deflated": uid.DeflatedExplicitVRLittleEndian,
    }.items():
        # An icon has pixel data and a size of its own, inside a sequence of undefined length.
        made = data_set(grey, 12, IconImageSequence=[item(Rows=2, Columns=2, BitsAllocated=8, PixelData=b"icon")])
        made["IconImageSequence"].is_undefined_length = True
        made.IconImageSequence[0].is_undefined_length_sequence_item = True
        cases.stored(save(cases.path(f"{name}.dcm"), made, syntax), grey)
    made = data_set(grey, 12, PixelData=grey.astype(">u2").tobytes())
    cases.stored(save(cases.path("big-endian.dcm"), made, uid.ExplicitVRBigEndian), grey)

    cases.path("no-preamble").write_bytes(cases.path("explicit.dcm").read_bytes()[132:])
    cases.stored(cases.path("no-preamble"), grey)
    for name, implicit in {"bare-implicit": True, "bare-explicit": False}.items():
        made = data_set(grey, 12)
        del made.file_meta
        pydicom.dcmwrite(cases.path(name), made, implicit_vr=implicit, little_endian=True)
        cases.stored(cases.path(name), grey)

    signed = grey.astype(np.int16) - 2048
    ybr = pydicom.pixels.convert_color_space(colour, "RGB", "YBR_FULL")
    halved = np.stack([ybr[:, ::2, 0], ybr[:, 1::2, 0], ybr[:, ::2, 1], ybr[:, ::2, 2]], axis=-1)
    for name, made in {
        "8-bit": data_set(picture(8), 8),
        "signed": data_set(signed, 12),
        "signed-unextended": data_set(signed, 12, PixelData=(signed & 0xFFF).tobytes()),
        "overlay-bits": data_set(grey, 12, PixelData=(grey | 0x4000).tobytes()),
        "rgb": data_set(colour, 8, "RGB"),
        "rgb-planar": data_set(colour, 8, "RGB", PlanarConfiguration=1, PixelData=colour.transpose(2, 0, 1).tobytes()),
        "ybr": data_set(ybr, 8, "YBR_FULL"),
        "ybr-422": data_set(ybr, 8, "YBR_FULL", PhotometricInterpretation="YBR_FULL_422", PixelData=halved.tobytes()),
    }.items():
        path = save(cases.path(f"{name}.dcm"), made)
        cases.stored(path, pydicom.dcmread(path).pixel_array)
    made = data_set(grey, 12, HighBit=15, PixelData=(grey << 4).tobytes())
    cases.stored(save(cases.path("high-bit.dcm"), made), grey)


def compressed(cases: Cases) -> None:
    grey8, grey, colour = picture(8), picture(12), picture(8, 3)
    signed = grey.astype(np.int16) - 2048

    def by_pydicom(name: str, made: Dataset, syntax: str, within: int = 0, **options: object) -> None:
        made.compress(syntax, generate_instance_uid=False, **options)
        path = save(cases.path(f"{name}.dcm"), made, syntax)
        cases.stored(path, pydicom.dcmread(path).pixel_array, within)

    by_pydicom("rle", data_set(grey, 12), uid.RLELossless)
    by_pydicom("rle-rgb", data_set(colour, 8, "RGB"), uid.RLELossless)
    by_pydicom("jpeg-ls", data_set(grey, 12), uid.JPEGLSLossless)
    by_pydicom("jpeg-ls-signed", data_set(signed, 12), uid.JPEGLSLossless)
    by_pydicom("jpeg-ls-near", data_set(grey, 12), uid.JPEGLSNearLossless, jls_error=3)

    def wrapped(name: str, made: Dataset, syntax: str, frame: bytes, within: int = 0, fragments: int = 1) -> None:
        made.PixelData = encapsulate([frame], fragments)
        made["PixelData"].VR = "OB"
        path = save(cases.path(f"{name}.dcm"), made, syntax)
        cases.stored(path, pydicom.dcmread(path).pixel_array, within)

    jpeg = imagecodecs.jpeg8_encode
    wrapped("jpeg", data_set(grey8, 8), uid.JPEGBaseline8Bit, jpeg(grey8, 90), 1, fragments=3)
    ybr = data_set(colour, 8, "YBR_FULL")
    wrapped("jpeg-ybr", ybr, uid.JPEGBaseline8Bit, jpeg(colour, 90, subsampling="444"), 3)
    frame = jpeg(grey, 95, bitspersample=12)
    wrapped("jpeg-12", data_set(grey, 12), uid.JPEGExtended12Bit, frame, 2)
    # On noise at 12 bits, the inverse DCT of pydicom's plug-in is up to 2 from libjpeg-turbo's, which we equal.
    cases.stored(cases.path("jpeg-12.dcm"), imagecodecs.jpeg8_decode(frame))
    cases.path("12-bit.jpg").write_bytes(frame)
    cases.stored(cases.path("12-bit.jpg"), imagecodecs.jpeg8_decode(frame))
    frame = jpeg(picture(16), lossless=True, predictor=1, bitspersample=16)
    wrapped("jpeg-lossless", data_set(picture(16), 16), uid.JPEGLosslessSV1, frame)
    frame = jpeg(grey, lossless=True, predictor=6, bitspersample=12)
    wrapped("jpeg-lossless-6", data_set(grey, 12), uid.JPEGLossless, frame)
    cases.path("lossless.jpg").write_bytes(frame)
    cases.stored(cases.path("lossless.jpg"), grey)

    def j2k(pixels: np.ndarray, bits: int = 12, form: str = "j2k", **options: object) -> bytes:
        return imagecodecs.jpeg2k_encode(pixels, codecformat=form, bitspersample=bits, resolutions=3, **options)

    wrapped("j2k", data_set(grey, 12), uid.JPEG2000Lossless, j2k(grey, reversible=True))
    wrapped("j2k-jp2", data_set(grey, 12), uid.JPEG2000Lossless, j2k(grey, form="jp2", reversible=True))
    wrapped("j2k-signed", data_set(signed, 12), uid.JPEG2000Lossless, j2k(signed, reversible=True))
    wrapped("j2k-lossy", data_set(grey, 12), uid.JPEG2000, j2k(grey, level=50, reversible=False), 1)
    made = data_set(colour, 8, "RGB", PhotometricInterpretation="YBR_RCT")
    wrapped("j2k-colour", made, uid.JPEG2000Lossless, j2k(colour, 8, reversible=True, mct=True))
    deep = picture(16)
    wrapped("htj2k", data_set(deep, 16), uid.HTJ2KLossless, imagecodecs.htj2k_encode(deep, reversible=True))
    wrapped("htj2k-signed", data_set(signed, 16), uid.HTJ2KLossless, imagecodecs.htj2k_encode(signed, reversible=True))
    wrapped("htj2k-lossy", data_set(grey8, 8), uid.HTJ2K, imagecodecs.htj2k_encode(grey8, 0.01, reversible=False), 1)


def greyscale_transforms(cases: Cases) -> None:
    grey = picture(10) // 2 + 200
    signed = grey.astype(np.int16) - 512
    curve = np.linspace(0, 1, 300) ** 0.6
    window = {"WindowCenter": [450, 100], "WindowWidth": [301, 50]}
    rescaled = {"RescaleSlope": 1.5, "RescaleIntercept": -400, "WindowCenter": 250.5, "WindowWidth": 500}
    for name, made in {
        "no-window": data_set(grey, 10),
        "window": data_set(grey, 10, **window),
        "window-exact": data_set(grey, 10, VOILUTFunction="LINEAR_EXACT", **window),
        "window-sigmoid": data_set(grey, 10, VOILUTFunction="SIGMOID", **window),
        "window-threshold": data_set(grey, 10, WindowCenter=450, WindowWidth=1),
        "window-rescale": data_set(signed, 10, **{**rescaled, "WindowCenter": -450}),
        "monochrome1": data_set(grey, 10, "MONOCHROME1", **rescaled),
        "monochrome1-inverse": data_set(grey, 10, "MONOCHROME1", PresentationLUTShape="INVERSE", **rescaled),
        "monochrome2-inverse": data_set(grey, 10, PresentationLUTShape="INVERSE", **rescaled),
        "modality-lut": data_set(signed, 10, ModalityLUTSequence=table(curve * 4095, -200, 16), **window),
        "voi-lut": data_set(grey, 10, "MONOCHROME1", VOILUTSequence=table(curve * 4095, 300, 12), **window),
        "lut-depth": data_set(grey, 10, ModalityLUTSequence=table(curve * 1023, 300, 16)),
        "voi-lut-signed": data_set(signed, 10, VOILUTSequence=table(curve * 65535, -200, 16)),
    }.items():
        path = save(cases.path(f"{name}.dcm"), made, uid.ExplicitVRLittleEndian)
        for intensity in (reference.viewer, reference.full_range, reference.min_max):
            expected = intensity(made, made.pixel_array)
            cases.tensor(path, {"intensity": intensity.__name__, "precision": "float"}, expected, 1e-4)
        cases.tensor(path, {}, reference.viewer(made, made.pixel_array), 0.5001)
    made = pydicom.dcmread(cases.path("monochrome1.dcm"))
    expected = reference.torchxrayvision(1023 - made.pixel_array, 1023, 8)
    cases.tensor(cases.path("monochrome1.dcm"), {"name": "torchxrayvision"}, expected, 2e-3)
    for photometric in ("MONOCHROME1", "MONOCHROME2"):
        path = save(cases.path(f"signed-{photometric.lower()}.dcm"), data_set(signed, 10, photometric))
        expected = reference.torchxrayvision(1023 - signed if photometric == "MONOCHROME1" else signed, 1023, 8)
        cases.tensor(path, {"name": "torchxrayvision"}, expected, 2e-3)


def headers(cases: Cases) -> None:
    """Files whose header is what matters. The Rust tests state what each must give."""
    grey = picture(8)
    case = {
        "SpecificCharacterSet": "ISO_IR 100",
        "PatientName": "MARKER^NAME",
        "PatientBirthDate": "19570402",
        "PatientID": "0042a",
        "PatientSex": "F",
        "PatientAge": "066Y",
        "SeriesInstanceUID": "2.25.22",
        "StudyInstanceUID": "2.25.333",
        "AccessionNumber": "A-7",
        "ViewPosition": "PA",
        "Manufacturer": "Synthetic",
        "InstitutionName": "Hôpital synthétique",
        "StudyDate": "20240317",
    }
    lateral = {"ViewCodeSequence": [item(CodeMeaning="left lateral")], "PatientAge": "018M"}
    save(cases.path("header.dcm"), data_set(grey, 8, **case))
    save(cases.path("lateral.dcm"), data_set(grey, 8, **lateral), uid.ImplicitVRLittleEndian)
    save(cases.path("unprocessed.dcm"), data_set(grey, 8, PresentationIntentType="FOR PROCESSING"))
    save(cases.path("unprocessed-class.dcm"), data_set(grey, 8, SOPClassUID=uid.DigitalXRayImageStorageForProcessing))
    save(cases.path("ct.dcm"), data_set(grey, 8, Modality="CT"))
    save(cases.path("bad-window.dcm"), data_set(grey, 8, WindowCenter=100, WindowWidth=0))
    save(cases.path("refused-frames.dcm"), data_set(np.stack([grey, grey]), 8))
    for name, sop_class in {"report": uid.BasicTextSRStorage, "dicomdir": uid.MediaStorageDirectoryStorage}.items():
        made = item(SOPClassUID=sop_class, SOPInstanceUID="2.25.1")
        made.file_meta = FileMetaDataset()
        save(cases.path(f"refused-{name}.dcm"), made)
