/**
 * The npm package: `run` turns images and a model into predictions, and `score` turns predictions and truth into an
 * evaluation. Both compute on the calling thread, and each loads its WebAssembly module on first use.
 */
export type { Choice, Evaluation, LeftOutRow, Presentation, Protocol } from "../generated/study/study.js";
export type { Activation, FileProblem } from "../generated/run/run.js";
export type { NamedFile } from "./file.js";
export { plan, type Plan, type PlanRequest } from "./plan.js";
export { Refusal } from "./refusal.js";
export { run, type ModelRun, type RunRequest } from "./run.js";
export { score, type Scored, type ScoreRequest, type Settings } from "./score.js";
export * from "./report.js";
export { agree, monitor, pool, readers, sample, siteSummary, type StepResult } from "./steps.js";
