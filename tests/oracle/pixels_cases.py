"""Collects synthetic image files and what the reference libraries make of them."""

import json
import shutil
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "imaging"
WIDTH, HEIGHT = 22, 17
UNSCALED = {"scale": {"black": 0, "white": 255}, "layout": "nhwc"}


def picture(bits: int = 8, channels: int = 1, width: int = WIDTH, height: int = HEIGHT) -> np.ndarray:
    """Waves, noise, a flat run and a hard edge from black to white, with no symmetry."""
    noise = np.random.default_rng([bits, channels, width, height])
    y, x, channel = np.mgrid[:height, :width, :channels]
    fraction = 0.5 + 0.3 * np.sin(x / 3 + channel) * np.cos(y / 4) + noise.uniform(-0.15, 0.15, x.shape)
    fraction[1:4, 1:7] = 0
    fraction[1:4, 7:10] = 1
    levels = np.round(fraction * (2**bits - 1)).astype(np.uint8 if bits <= 8 else np.uint16)
    return levels[:, :, 0] if channels == 1 else levels


class Cases:
    """Writes files/, cases.json, the expected values as one run of float32, and a listing for `include!`."""

    def __init__(self) -> None:
        shutil.rmtree(FOLDER / "files", ignore_errors=True)
        (FOLDER / "files").mkdir(parents=True)
        self.cases: list[dict[str, object]] = []
        self.values = bytearray()

    def path(self, name: str) -> Path:
        return FOLDER / "files" / name

    def stored(self, path: Path, expected: np.ndarray, within: float = 0) -> None:
        self._add(path, None, np.asarray(expected), within)

    def tensor(self, path: Path, recipe: dict[str, object], expected: np.ndarray, within: float = 0) -> None:
        """`recipe` changes the built-in one of its name, or else an unscaled one. Size is taken from `expected`."""
        expected = np.atleast_3d(expected)
        height, width, channels = expected.shape
        base = {} if "name" in recipe else UNSCALED
        changes = {**base, "width": width, "height": height, "channels": channels, **recipe}
        is_nchw = changes.get("layout", "nhwc" if recipe.get("name") == "covid-net-cxr-2" else "nchw") == "nchw"
        self._add(path, changes, (expected.transpose(2, 0, 1) if is_nchw else expected)[None], within)

    def _add(self, path: Path, recipe: dict[str, object] | None, expected: np.ndarray, within: float) -> None:
        data = expected.astype("<f4").tobytes()
        start = self.values.find(data)
        if start < 0 or start % 4:
            start = len(self.values)
            self.values += data
        case = {"file": path.name, "recipe": recipe, "shape": expected.shape, "start": start, "within": within}
        self.cases.append(case)

    def write(self) -> None:
        (FOLDER / "expected.f32").write_bytes(self.values)
        (FOLDER / "cases.json").write_text("[\n" + ",\n".join(map(json.dumps, self.cases)) + "\n]\n")
        names = sorted(path.name for path in (FOLDER / "files").iterdir())
        rows = "".join(f'    ("{name}", include_bytes!("files/{name}")),\n' for name in names)
        (FOLDER / "files.in").write_text(f"// Written by tests/oracle/pixels.py.\n&[\n{rows}]\n")
