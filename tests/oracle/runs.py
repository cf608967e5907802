"""Writes tests/fixtures/runs: synthetic images, small models, and what Pillow and onnxruntime make of them."""

import csv
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pydicom
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from scipy.special import expit, logit, softmax
from sklearn.metrics import confusion_matrix

OUT = Path(__file__).resolve().parents[1] / "fixtures" / "runs"
SIDE = 16
CLASSES = ["covid", "normal", "pneumonia"]
IMAGENET_MEAN, IMAGENET_SD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
random = np.random.default_rng(7)


def write_images() -> list[str]:
    (OUT / "images").mkdir(parents=True)
    names = [f"case-{number:02}.png" for number in range(1, 25)]
    for name in names:
        coarse = Image.fromarray(random.integers(0, 256, (4, 4), dtype=np.uint8))
        coarse.resize((40, 48), Image.BICUBIC).save(OUT / "images" / name)
    return names


def write_dicom(name: str, modality: str, view: str) -> None:
    file = pydicom.Dataset()
    file.SOPClassUID = pydicom.uid.ComputedRadiographyImageStorage
    file.SOPInstanceUID = f"2.25.{len(name)}.1"
    file.SeriesInstanceUID, file.StudyInstanceUID = f"2.25.{len(name)}.2", f"2.25.{len(name)}.3"
    file.PatientName, file.PatientBirthDate = "SYNTHETIC^NAME", "19570203"
    file.PatientID, file.AccessionNumber, file.PatientSex, file.PatientAge = "P7", "A12", "F", "067Y"
    file.Manufacturer, file.InstitutionName, file.StudyDate = "Maker, Inc.", "=Site", "20240315"
    file.Modality, file.ViewPosition = modality, view
    pixels = random.integers(0, 4096, (24, 20), dtype=np.uint16)
    file.set_pixel_data(pixels, "MONOCHROME2", 12, generate_instance_uid=False)
    (OUT / "dicom").mkdir(exist_ok=True)
    file.save_as(OUT / "dicom" / name, enforce_file_format=True)


def save_model(name: str, nodes: list, weights: dict, outputs: dict, side: int = SIDE, **options: object) -> None:
    graph = helper.make_graph(
        nodes,
        name,
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, side, side])],
        [helper.make_tensor_value_info(key, TensorProto.FLOAT, ["batch", size]) for key, size in outputs.items()],
        [numpy_helper.from_array(value.astype(np.float32), key) for key, value in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, OUT / f"{name}.onnx", **options)


def write_models() -> None:
    def dense(count: int, scale: float = 0.012) -> np.ndarray:
        return random.normal(0, scale, (3 * SIDE * SIDE, count))

    flatten = helper.make_node("Flatten", ["image"], ["flat"])
    linear = [flatten, helper.make_node("MatMul", ["flat", "w"], ["logits"])]
    three = dense(3)
    save_model("three", linear, {"w": three}, {"logits": 3})
    external = {"save_as_external_data": True, "location": "external.onnx.data"}
    save_model("external", linear, {"w": three}, {"logits": 3}, **external)
    ending = helper.make_node("Softmax", ["logits"], ["p"])
    save_model("ends-in-softmax", [*linear, ending], {"w": three}, {"p": 3})
    save_model("two", linear, {"w": dense(2)}, {"logits": 2})
    save_model("five", linear, {"w": dense(5)}, {"logits": 5})
    save_model("deaf", linear, {"w": dense(2, 1e-5)}, {"logits": 2})
    save_model("loud", linear, {"w": dense(1, 20)}, {"logits": 1})
    embedding = helper.make_node("MatMul", ["flat", "e"], ["image_embeds"])
    save_model("encoder", [*linear, embedding], {"w": three, "e": dense(6)}, {"logits": 3, "image_embeds": 6})

    # Slow enough to be paused or killed in mid-run.
    slow = [
        helper.make_node("Conv", ["image", "a"], ["first"]),
        helper.make_node("Relu", ["first"], ["active"]),
        helper.make_node("Conv", ["active", "b"], ["second"]),
        helper.make_node("GlobalMaxPool", ["second"], ["pooled"]),
        helper.make_node("Flatten", ["pooled"], ["flat"]),
        linear[1],
    ]
    shapes = {"a": (16, 3, 3, 3), "b": (16, 16, 5, 5), "w": (16, 2)}
    save_model("slow", slow, {key: random.normal(0, 0.2, shape) for key, shape in shapes.items()}, {"logits": 2}, 256)


def tensor(name: str) -> np.ndarray:
    pixels = Image.open(OUT / "images" / name).convert("RGB").resize((SIDE, SIDE), Image.BILINEAR)
    return ((np.asarray(pixels) / 255 - IMAGENET_MEAN) / IMAGENET_SD).transpose(2, 0, 1).astype(np.float32)


def run(model: str, tensors: np.ndarray, output: str = "logits") -> np.ndarray:
    session = onnxruntime.InferenceSession(OUT / f"{model}.onnx")
    return session.run([output], {"image": tensors})[0].astype(np.float64)


def write_table(name: str, header: list[str], rows: list) -> None:
    with open(OUT / name, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def zero_shot(tensors: np.ndarray) -> dict:
    def unit(rows: np.ndarray) -> np.ndarray:
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    positive, negative = random.normal(size=(2, 2, 6)).round(4)
    names, columns = ["Scoliosis", "Bulla"], [f"e{at}" for at in range(6)]
    write_table(
        "embeddings.csv", ["class", *columns], [[name, *row] for name, row in zip(names, positive, strict=True)]
    )
    prompts = {"negative": negative, "positive": positive}
    rows = [[name, kind, *vectors[at]] for at, name in enumerate(names) for kind, vectors in prompts.items()]
    write_table("paired-embeddings.csv", ["class", "prompt", *columns], rows)
    images = unit(run("encoder", tensors, "image_embeds"))
    pairs = np.stack([images @ unit(positive).T, images @ unit(negative).T])
    return {"zero_shot": expit(pairs[0] / 0.07), "zero_shot_paired": softmax(pairs / 0.5, axis=0)[0]}


def occlusion(whole: np.ndarray) -> dict:
    """For the second class of the three, on a grid of 8 x 8 cells."""
    hidden = np.repeat(whole[None], 65, axis=0)
    for cell, (row, column) in enumerate(np.ndindex(8, 8)):
        hidden[1 + cell, :, 2 * row : 2 * row + 2, 2 * column : 2 * column + 2] = whole.mean((1, 2), keepdims=True)
    odds = logit(softmax(run("three", hidden), axis=1)[:, 1])
    effects = (odds[0] - odds[1:]).reshape(8, 8)
    return {"effects": effects.ravel(), "border_share": 1 - abs(effects[1:-1, 1:-1]).sum() / abs(effects).sum()}


def write_hugging_face() -> None:
    preprocessor = {
        "image_processor_type": "ViTImageProcessor",
        "do_resize": True,
        "size": {"height": SIDE, "width": SIDE},
        "resample": int(Image.BILINEAR),
        "do_normalize": True,
        "image_mean": IMAGENET_MEAN,
        "image_std": IMAGENET_SD,
    }
    (OUT / "hugging-face").mkdir()
    for name, config in {"preprocessor_config": preprocessor, "config": {"id2label": dict(enumerate(CLASSES))}}.items():
        (OUT / "hugging-face" / f"{name}.json").write_text(json.dumps(config, indent=2) + "\n")


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    names = write_images()
    write_models()
    write_hugging_face()
    for name, modality, view in [("IM1", "CR", "PA"), ("IM02", "CT", ""), ("IM003", "DX", "LL")]:
        write_dicom(name, modality, view)
    tensors = np.stack([tensor(name) for name in names])
    logits = run("three", tensors)
    probabilities = softmax(logits, axis=1)
    truth = (logits[:, 0] + random.normal(0, 0.3, len(names)) > 0).astype(int)
    write_table("truth.csv", ["filename", "covid"], list(zip(names, truth, strict=True)))
    write_table("reference.csv", ["filename", *CLASSES], [[names[at], *logits[at]] for at in range(4)])

    def counts(calls: np.ndarray) -> dict:
        return dict(zip(["tn", "fp", "fn", "tp"], confusion_matrix(truth, calls).ravel().tolist(), strict=True))

    expected = {
        "ids": names,
        "logits": logits,
        "three": probabilities,
        "two": softmax(run("two", tensors), axis=1),
        "five": expit(run("five", tensors)),
        **zero_shot(tensors),
        "by_argmax": counts(logits.argmax(1) == 0),
        "by_half": counts(probabilities[:, 0] >= 0.5),
        "occlusion": occlusion(tensors[0]),
    }
    assert expected["by_argmax"] != expected["by_half"]
    (OUT / "expected.json").write_text(json.dumps(expected, default=np.ndarray.tolist) + "\n")
    np.save(OUT / "case-01.npy", tensors[:1])
    np.save(OUT / "IM1.npy", pydicom.dcmread(OUT / "dicom" / "IM1").pixel_array.astype(np.int32))

    with zipfile.ZipFile(OUT / "images.zip", "w") as archive:
        members = {f"scans/{name}": (OUT / "images" / name).read_bytes() for name in names}
        for path, content in {**members, "__MACOSX/scans/._case-01.png": b"resource fork"}.items():
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
