/** Cartoons of chest radiographs. Positions run from 0 to 1, rightwards and downwards, as does brightness. */

/** @typedef {import("./random.mjs").Random} Random */
/** @typedef {{ x: number, y: number, width: number, height: number }} Ellipse The sizes are half-axes. */

export const IMAGE_SIDE = 128;

/**
 * How far inside an ellipse a point lies: 1 well inside, 0 well outside.
 * @param {Ellipse} ellipse
 * @param {number} x
 * @param {number} y
 */
function inside(ellipse, x, y, softness = 0.06) {
  const radius = Math.sqrt(((x - ellipse.x) / ellipse.width) ** 2 + ((y - ellipse.y) / ellipse.height) ** 2);
  return 1 / (1 + Math.exp((radius - 1) / softness));
}

/** Where opacities are drawn, and where the model looks. @type {Ellipse[]} */
const LUNG_FIELDS = [
  { x: 0.29, y: 0.49, width: 0.07, height: 0.17 },
  { x: 0.72, y: 0.44, width: 0.06, height: 0.12 },
];

/**
 * @param {number} x
 * @param {number} y
 */
export function inLungField(x, y) {
  return LUNG_FIELDS.some((field) => inside(field, x, y) > 0.5);
}

/**
 * Grey levels, row by row. Exposure varies and some opacities are faint, so a model must sometimes be wrong.
 * @param {Random} random
 * @param {boolean} hasOpacity
 */
export function drawChest(random, hasOpacity) {
  const shift = { x: random.normal(0.008), y: random.normal(0.01) };
  const exposure = random.normal(0.04);
  const ribPhase = random.uniform(0, 2 * Math.PI);
  const heart = { x: 0.55, y: 0.66, width: random.uniform(0.13, 0.17), height: 0.14 };
  const field = LUNG_FIELDS[Number(random.chance(0.5))];
  const size = random.uniform(0.04, 0.075);
  const opacity = {
    x: field.x + field.width * random.uniform(-0.5, 0.5),
    y: field.y + field.height * random.uniform(-0.7, 0.7),
    width: size,
    height: size * random.uniform(0.9, 1.4),
  };
  const density = hasOpacity ? random.uniform(0.08, 0.34) : 0;

  return Uint8ClampedArray.from({ length: IMAGE_SIDE ** 2 }, (_, index) => {
    const x = ((index % IMAGE_SIDE) + 0.5) / IMAGE_SIDE - shift.x;
    const y = (Math.floor(index / IMAGE_SIDE) + 0.5) / IMAGE_SIDE - shift.y;
    const brightness = anatomy(x, y, heart, ribPhase) + density * inside(opacity, x, y, 0.25) + exposure;
    // Every other level only, which makes the files a good deal smaller.
    return 2 * Math.round(127.5 * brightness);
  });
}

/**
 * @param {number} x
 * @param {number} y
 * @param {Ellipse} heart
 * @param {number} ribPhase
 */
function anatomy(x, y, heart, ribPhase) {
  const side = Math.abs(x - 0.5);
  const trunk = inside({ x: 0, y: 0.7, width: 0.46, height: 0.75 }, side, y, 0.025);
  const shoulders = inside({ x: 0, y: 0.24, width: 0.62, height: 0.17 }, side, y);
  const lung = inside({ x: 0.11 + 0.17 * y, y: 0.54, width: 0.15, height: 0.42 }, side, y);
  const dome = inside({ x: 0.19, y: 1, width: 0.25, height: x < 0.5 ? 0.26 : 0.22 }, side, y, 0.04);
  const air = lung * (1 - dome) * (1 - inside(heart, x, y));
  const ribs = Math.max(0, Math.sin(68 * (y - 2.2 * (side - 0.13) ** 2) + ribPhase)) * (0.3 * trunk + 0.7 * air);
  const spine = inside({ x: 0, y: 0.6, width: 0.04, height: 0.9 }, side, y, 0.2) * (1 + 0.15 * Math.sin(130 * y));
  const clavicle = inside({ x: 0.21, y: 0.25 - 0.3 * side, width: 0.17, height: 0.014 }, side, y, 0.25);
  const tissue = Math.max(trunk * (0.5 + 0.15 * y), shoulders * 0.42);
  return 0.06 + tissue * (1 - 0.75 * air) + 0.075 * ribs * Number(y > 0.1) + 0.15 * spine + 0.14 * clavicle;
}
