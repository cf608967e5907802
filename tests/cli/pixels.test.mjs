/** `cxr-eval tensor` on real images, against Pillow, OpenCV, scikit-image and pydicom run here and now. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { binary, data, needsData, python } from "../support/index.mjs";

// What is checked, the check's name, how many comparisons it makes, and the gap allowed for a file.
const checks = [
  ["covid-xray-pilot equals Pillow, with three channels and with one", "covid-xray-pilot", 2 * 127, () => 0],
  ["covid-net-cxr-2 is within one grey level of OpenCV", "covid-net-cxr-2", 2 * 127, () => 1.0001],
  ["torchxrayvision equals its steps in scikit-image", "torchxrayvision", 127, () => 0.001],
  ["lossy DICOM is within 1 of pydicom, or 3 in colour", "stored", 10, (name) => (name.startsWith("colour") ? 3 : 1)],
  ["windowed DICOM equals pydicom's", "window", 33, () => 0.001],
];

for (const [title, check, count, allowed] of checks) {
  test(title, needsData, (t) => {
    const gaps = Object.entries(JSON.parse(python(["-B", "tests/oracle/pixels_real.py", binary, data(), check])));
    t.diagnostic(`largest gap: ${Math.max(...gaps.map(([, gap]) => gap))}`);
    assert.deepEqual(
      gaps.filter(([name, gap]) => gap > allowed(name)),
      [],
    );
    assert.equal(gaps.length, count);
  });
}

for (const [codec, count] of [
  ["JPEG-LS", 110],
  ["HTJ2K", 35],
  ["lossy HTJ2K", 20],
  ["JPEG 2000", 65],
]) {
  test(`${codec} gives its library's pixels, whatever the depth, size and content`, () => {
    const verdicts = Object.entries(JSON.parse(python(["-B", "tests/oracle/pixels_codecs.py", binary, codec])));
    assert.deepEqual(
      verdicts.filter(([, verdict]) => verdict !== "exact"),
      [],
    );
    assert.equal(verdicts.length, count);
  });
}
