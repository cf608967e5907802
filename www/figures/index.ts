/**
 * Every figure, as a pure function from an Evaluation to a `Chart`, and `Figure`, which shows one.
 *
 * A function gives no chart where the data cannot support it, such as calibration without
 * probabilities. `Figure` draws again whenever it gets another `Chart`, so memoise the call.
 */
export type { Chart, LivePoint } from "./chart";
export { classCharts } from "./class-charts";
export { Figure } from "./figure";
export { modelKey } from "./model-key";
export { prepareNumbers } from "./numbers";
export { chartsOf } from "./plans";
export type { Focus } from "./subject";
export { standalone, textWidth } from "./svg";
