/** Showing the figures that Rust draws: hints, the moving operating point, and saving. */
export { Figure } from "./figure";
export type { LivePoint } from "./live-point";
export { prepareNumbers, shareParts } from "./numbers";
