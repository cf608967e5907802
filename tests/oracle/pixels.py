"""Writes tests/fixtures/imaging: synthetic files of every supported kind, and each library's answer for them."""

import cv2
import numpy as np
import pixels_dicom
import pixels_odd_dicom
import pixels_reference as reference
import png
import skimage.transform
import tifffile
from PIL import Image, ImageOps
from pixels_cases import HEIGHT, WIDTH, Cases, picture

ORIENTATION = 0x0112
BILINEAR = Image.Resampling.BILINEAR


def by_pillow(cases: Cases, name: str, image: Image.Image, **options: object) -> None:
    path = cases.path(name)
    image.save(path, **options)
    with Image.open(path) as read:
        cases.stored(path, np.asarray(read.convert("L" if read.mode in ("1", "L", "LA") else "RGB")))


def file_formats(cases: Cases) -> None:
    grey, colour = Image.fromarray(picture()), Image.fromarray(picture(8, 3))
    with_alpha, inks = Image.fromarray(picture(8, 4)), Image.frombytes("CMYK", grey.size, picture(8, 4).tobytes())
    coloured_late = np.asarray(grey.convert("RGB")).copy()
    coloured_late[-2, 5, 2] ^= 0x40
    for name, image, options in [
        ("grey8.png", grey, {}),
        ("grey-alpha.png", Image.fromarray(picture(8, 2)), {}),
        ("grey-as-rgb.png", grey.convert("RGB"), {}),
        ("coloured-late.png", Image.fromarray(coloured_late), {}),
        ("rgb.png", colour, {}),
        ("rgba.png", with_alpha, {}),
        ("palette.png", colour.quantize(40), {"transparency": 3}),
        ("palette4.png", colour.quantize(16), {"bits": 4}),
        ("grey.jpg", grey, {}),
        ("grey-progressive.jpg", grey, {"progressive": True}),
        ("grey-as-rgb.jpg", grey.convert("RGB"), {}),
        ("444.jpg", colour, {"subsampling": 0}),
        ("422.jpg", colour, {"subsampling": 1}),
        ("420.jpg", colour, {"subsampling": 2, "restart_marker_blocks": 1}),
        ("progressive.jpg", colour, {"progressive": True}),
        ("adobe-rgb.jpg", colour, {"keep_rgb": True}),
        ("cmyk.jpg", inks, {}),
        ("grey.bmp", grey, {}),
        ("bilevel.bmp", grey.convert("1"), {}),
        ("palette.bmp", colour.quantize(40), {}),
        ("rgb.bmp", colour, {}),
        ("rgba.bmp", with_alpha, {}),
        ("grey.tif", grey, {}),
        ("grey-alpha.tif", Image.fromarray(picture(8, 2)), {}),
        ("lzw.tif", colour, {"compression": "tiff_lzw"}),
        ("packbits.tif", grey, {"compression": "packbits"}),
        ("rgba.tif", with_alpha, {"compression": "tiff_adobe_deflate"}),
        ("cmyk.tif", inks, {}),
        ("turned.tif", grey, {"tiffinfo": {ORIENTATION: 6}, "compression": "tiff_lzw"}),
    ]:
        if name.endswith(".bmp") and image.mode in ("1", "L"):
            image.save(cases.path(name))
            cases.stored(cases.path(name), np.asarray(image.convert("RGB")))
        else:
            by_pillow(cases, name, image, **options)
    for name in ("grey", "progressive"):
        whole = cases.path(f"{name}.jpg")
        cases.path(f"{name}-no-end.jpg").write_bytes(whole.read_bytes()[:-2])
        cases.stored(cases.path(f"{name}-no-end.jpg"), np.asarray(Image.open(whole)))
    grey.save(cases.path("refused-pages.tif"), save_all=True, append_images=[grey])
    grey.save(cases.path("refused-animated.png"), save_all=True, append_images=[ImageOps.invert(grey)])

    for name, bits, channels, interlace in [
        ("grey1", 1, 1, False),
        ("grey2", 2, 1, True),
        ("grey4", 4, 1, False),
        ("interlaced", 8, 3, True),
        ("grey16", 16, 1, False),
        ("rgb16", 16, 3, True),
    ]:
        pixels = picture(bits, channels)
        with cases.path(f"{name}.png").open("wb") as file:
            writer = png.Writer(WIDTH, HEIGHT, greyscale=channels == 1, bitdepth=bits, interlace=interlace)
            writer.write(file, pixels.reshape(HEIGHT, -1).tolist())
        cases.stored(cases.path(f"{name}.png"), pixels if bits >= 8 else pixels * (255 // (2**bits - 1)))
    cases.tensor(cases.path("grey16.png"), {}, np.round(picture(16) / 257))
    cases.tensor(cases.path("rgb16.png"), {}, np.asarray(reference.pillow_rgb(cases.path("rgb16.png"))))
    for name in ("grey16.png", "rgb16.png"):
        cases.tensor(cases.path(name), {"grey": "opencv"}, cv2.imread(str(cases.path(name)))[:, :, ::-1])
    expected = reference.covid_net(cases.path("grey16.png"), 3, (16, 16))
    cases.tensor(cases.path("grey16.png"), {"name": "covid-net-cxr-2"}, expected, 1e-6)
    Image.fromarray(picture(12)).save(cases.path("low-bits.png"))
    cases.tensor(cases.path("low-bits.png"), {"intensity": "min_max"}, picture(12) / 4095 * 255, 0.5001)

    deep, signed = picture(16), picture(16).view(np.int16)
    planes = picture(8, 3).transpose(2, 0, 1)
    for name, pixels, expected, options in [
        ("grey16", deep, deep, {"byteorder": ">", "compression": "zlib", "predictor": True}),
        ("tiled", deep, deep, {"tile": (16, 16), "bigtiff": True}),
        ("signed", signed, signed, {}),
        ("white-is-zero", picture(), 255 - picture(), {"photometric": "miniswhite"}),
        ("planar", planes, picture(8, 3), {"photometric": "rgb", "planarconfig": "separate"}),
    ]:
        tifffile.imwrite(cases.path(f"{name}.tif"), pixels, **options)
        cases.stored(cases.path(f"{name}.tif"), expected)
    cases.tensor(cases.path("grey16.tif"), {"grey": "opencv"}, cv2.imread(str(cases.path("grey16.tif"))))


def resamplers(cases: Cases) -> None:
    pillow = {
        f"pillow_{name}": Image.Resampling[name.upper()] for name in ("nearest", "bilinear", "bicubic", "lanczos")
    }
    opencv = {"opencv_linear": cv2.INTER_LINEAR, "opencv_area": cv2.INTER_AREA, "opencv_cubic": cv2.INTER_CUBIC}
    # Far smaller, whole ratios, larger, one axis each way, one axis only, tall, and a single pixel or row.
    for source, sizes in {
        (150, 131): [(13, 11), (1, 1)],
        (24, 18): [(12, 9), (8, 6), (31, 23), (29, 7), (24, 5), (19, 18), (22, 6)],
        (11, 1): [(4, 3)],
    }.items():
        pixels = picture(8, 1, *source)
        path = cases.path("grey-{}x{}.png".format(*source))
        Image.fromarray(pixels).save(path)
        for size in sizes:
            # Each 8-bit result is in whole levels. Floating-point ones differ only by the order of sums.
            for precision, typed in {"eight_bit": pixels, "float": pixels.astype(np.float32)}.items():
                if precision == "float" and size not in ((13, 11), (29, 7)):
                    continue
                whole = precision == "eight_bit"
                for name, method in pillow.items():
                    expected = np.asarray(Image.fromarray(typed).resize(size, method))
                    cases.tensor(path, {"resampler": name, "precision": precision}, expected, 0 if whole else 1e-3)
                for name, method in opencv.items():
                    expected = cv2.resize(typed, size, interpolation=method)
                    cases.tensor(path, {"resampler": name, "precision": precision}, expected, 1 if whole else 1e-2)
            expected = skimage.transform.resize(pixels, size[::-1], preserve_range=True)
            cases.tensor(path, {"resampler": "scikit_image"}, expected, 1e-3)


def built_in_recipes(cases: Cases) -> None:
    size = (12, 12)
    exif = Image.Exif()
    for orientation in range(2, 9):
        exif[ORIENTATION] = orientation
        path = cases.path(f"exif-{orientation}.{'png' if orientation == 8 else 'jpg'}")
        Image.fromarray(picture()).save(path, exif=exif)
        cases.tensor(path, {"exif_rotation": "apply"}, cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        cases.tensor(path, {}, np.asarray(Image.open(path)))
    for path in map(cases.path, ("grey-150x131.png", "rgba.png", "420.jpg", "exif-6.jpg")):
        for channels, mode in {1: "L", 3: "RGB"}.items():
            cases.tensor(path, {"name": "covid-xray-pilot"}, reference.pilot(path, mode, size))
            cases.tensor(path, {"name": "covid-net-cxr-2"}, reference.covid_net(path, channels, size), 1.001 / 255)
        cases.tensor(path, {"name": "imagenet"}, reference.imagenet(path, size), 1e-6)
        expected = reference.torchxrayvision(np.asarray(Image.open(path)), 255, size[0])
        cases.tensor(path, {"name": "torchxrayvision"}, expected, 2e-3)
    # Wholly below mid-grey, so that scikit-image clips what its border adds.
    dark = picture() // 16 + 20
    Image.fromarray(dark).save(cases.path("dark.png"))
    cases.tensor(cases.path("dark.png"), {"name": "torchxrayvision"}, reference.torchxrayvision(dark, 255, 6), 2e-3)


def stages(cases: Cases) -> None:
    path, colour = cases.path("rgb.png"), picture(8, 3)
    image = Image.fromarray(colour)
    for name, expected in {
        "pillow": np.asarray(image.convert("L")),
        "opencv": cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY),
        "first_channel": colour[:, :, 0],
        "mean": np.round(colour.mean(axis=2)),
    }.items():
        cases.tensor(path, {"grey": name}, expected)
    cases.tensor(path, {"colour": "grey"}, np.asarray(image.convert("L").convert("RGB")))
    cases.tensor(path, {"channel_order": "bgr", "layout": "nchw"}, colour[:, :, ::-1])
    cases.tensor(path, {"scale": {"black": -1, "white": 1}}, colour / 127.5 - 1, 1e-6)
    caffe = {"kind": "mean_sd", "mean": [103.939, 116.779, 123.68], "sd": [1]}
    cases.tensor(path, {"channel_order": "bgr", "standardise": caffe}, colour[:, :, ::-1] - caffe["mean"], 1e-4)
    cases.tensor(path, {"standardise": {"kind": "per_image"}}, (colour - colour.mean()) / colour.std(), 1e-6)

    path, image = cases.path("grey-150x131.png"), Image.open(cases.path("grey-150x131.png"))
    size = (20, 20)
    small = image.resize(size, BILINEAR)
    padded = ImageOps.expand(image, (0, 9, 0, 10))
    fitted = ImageOps.expand(ImageOps.contain(image, size, BILINEAR), (0, 1, 0, 2))
    shorter = {"resize": {"kind": "shorter_side", "pixels": 23}}
    for recipe, expected in [
        ({"trim": {"top": 0.1, "bottom": 0.2, "left": 0.05}}, image.crop((7, 13, 150, 105)).resize(size, BILINEAR)),
        ({"square": "crop"}, image.crop((9, 0, 140, 131)).resize(size, BILINEAR)),
        ({"square": "crop", "centring": "torchvision"}, image.crop((10, 0, 141, 131)).resize(size, BILINEAR)),
        ({"square": "pad"}, padded.resize(size, BILINEAR)),
        ({"resize": {"kind": "fit"}}, fitted),
        (shorter, image.resize((26, 23), BILINEAR).crop((3, 1, 23, 21))),
        ({**shorter, "centring": "torchvision"}, image.resize((26, 23), BILINEAR).crop((3, 2, 23, 22))),
        (
            {"resize": {"kind": "stretch_and_crop", "width": 24, "height": 22}},
            image.resize((24, 22), BILINEAR).crop((2, 1, 22, 21)),
        ),
        ({"equalise": "pillow"}, ImageOps.equalize(image).resize(size, BILINEAR)),
        ({"equalise": "pillow", "equalise_at": "tensor_size"}, ImageOps.equalize(small)),
        ({"equalise": "opencv"}, Image.fromarray(cv2.equalizeHist(np.asarray(image))).resize(size, BILINEAR)),
        ({"equalise": "opencv", "equalise_at": "tensor_size"}, cv2.equalizeHist(np.asarray(small))),
    ]:
        cases.tensor(path, recipe, np.asarray(expected))


if __name__ == "__main__":
    collected = Cases()
    for add in (
        file_formats,
        resamplers,
        built_in_recipes,
        stages,
        pixels_dicom.uncompressed,
        pixels_dicom.compressed,
        pixels_dicom.greyscale_transforms,
        pixels_dicom.headers,
        pixels_odd_dicom.depths,
        pixels_odd_dicom.streams,
        pixels_odd_dicom.palettes,
        pixels_odd_dicom.texts,
    ):
        add(collected)
    collected.write()
    print(f"{len(collected.cases)} cases")
