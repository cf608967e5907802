/**
 * The route from image files and a model to predictions.
 *
 * The page hands every added file to `takeFiles`, shows `RunPanel` while `inUse`, and scores
 * `finishedRun` as it would a prediction file. The case viewer draws images through `pictures`.
 */
export { imageIds } from "./images";
export { hasPredictionFiles, inUse, missing, model } from "./inputs";
export { forgetFiles, takeFiles, type AddedFile, type Intake } from "./intake";
export { hasImage, occlusionClasses, occlusionMap, picture, thumbnail } from "./pictures";
export type { GreyWindow, OcclusionMap, Picture } from "./pictures";
export { busy, finishedRun, imageIndex, type FinishedRun } from "./outcome";
export { startRun } from "./progress";
export { RunPanel } from "./panel/run-panel";
export { KeptRunNotice } from "./panel/long-runs";
