/** An ONNX model with hand-set weights: it blurs the image, and scores the brightest spot of the lung fields. */
import { inLungField } from "./chest.mjs";

const SIDE = 64;
const BLUR = 5;
/** The brightness at which both outputs are equal, and how fast their difference grows with it. */
const BOUNDARY = 0.31;
const GAIN = 32;
const FLOAT32 = 1;
const INTEGER_LIST = 7;

export const recipe = {
  format: "cxr-eval-recipe",
  version: 1,
  name: "synthetic example",
  width: SIDE,
  height: SIDE,
  channels: 1,
  output: { activation: "softmax", classes: ["normal", "opacity"] },
};

export function encodeModel() {
  const centre = (/** @type {number} */ pixel) => (Math.floor(pixel) + 0.5) / SIDE;
  const fields = Array.from({ length: SIDE ** 2 }, (_, index) =>
    Number(inLungField(centre(index % SIDE), centre(index / SIDE))),
  );
  const graph = message({
    1: [
      node("Conv", ["image", "blur"], "blurred", { kernel_shape: [BLUR, BLUR], pads: Array(4).fill(BLUR >> 1) }),
      node("Mul", ["blurred", "lung_fields"], "lungs"),
      node("MaxPool", ["lungs"], "brightest", { kernel_shape: [SIDE, SIDE] }),
      node("Flatten", ["brightest"], "feature"),
      node("Gemm", ["feature", "weights", "biases"], "logits"),
    ],
    2: "synthetic",
    5: [
      tensor("blur", [1, 1, BLUR, BLUR], Array(BLUR ** 2).fill(BLUR ** -2)),
      tensor("lung_fields", [1, 1, SIDE, SIDE], fields),
      tensor("weights", [1, 2], [-GAIN / 2, GAIN / 2]),
      tensor("biases", [2], [(GAIN * BOUNDARY) / 2, (-GAIN * BOUNDARY) / 2]),
    ],
    11: valueInfo("image", [1, 1, SIDE, SIDE]),
    12: valueInfo("logits", [1, 2]),
  });
  return message({
    1: 8,
    2: "cxr-eval",
    6: "A synthetic example. Not for use on patients.",
    7: graph,
    8: message({ 2: 13 }),
  });
}

/**
 * @param {string} operator
 * @param {string[]} inputs
 * @param {string} output
 * @param {Record<string, number[]>} attributes
 */
function node(operator, inputs, output, attributes = {}) {
  const lists = Object.entries(attributes).map(([name, values]) => message({ 1: name, 8: values, 20: INTEGER_LIST }));
  return message({ 1: inputs, 2: output, 3: output, 4: operator, 5: lists });
}

/**
 * @param {string} name
 * @param {number[]} shape
 * @param {number[]} values
 */
function tensor(name, shape, values) {
  return message({ 1: shape, 2: FLOAT32, 8: name, 9: Buffer.from(Float32Array.from(values).buffer) });
}

/**
 * @param {string} name
 * @param {number[]} shape
 */
function valueInfo(name, shape) {
  const sizes = message({ 1: shape.map((size) => message({ 1: size })) });
  return message({ 1: name, 2: message({ 1: message({ 1: FLOAT32, 2: sizes }) }) });
}

/**
 * A Protocol Buffers message. The keys are the field numbers of onnx.proto; an array is a repeated field.
 * @param {Record<number, number | string | Buffer | (number | string | Buffer)[]>} fields
 * @returns {Buffer}
 */
function message(fields) {
  const parts = Object.entries(fields).flatMap(([number, values]) =>
    [values].flat().flatMap((value) => {
      const tag = Number(number) * 8;
      if (typeof value === "number") return [varint(tag), varint(value)];
      const bytes = Buffer.from(value);
      return [varint(tag + 2), varint(bytes.length), bytes];
    }),
  );
  return Buffer.concat(parts);
}

/**
 * @param {number} value
 * @returns {Buffer}
 */
function varint(value) {
  return value < 128 ? Buffer.of(value) : Buffer.of((value % 128) | 128, ...varint(value >> 7));
}
