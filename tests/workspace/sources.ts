/** What the tests take from the page's source. One entry gives them one copy of each module. */
export { imageFinder } from "../../www/cases/matching";
export * as runBindings from "../../www/generated/run/run.js";
export { answer } from "../../www/run/calls";
export { STUDY_WANTED } from "../../www/scoring/messages";
export { createServer } from "../../www/scoring/server";
export { ownerOf } from "../../www/state/joining";
export { withImages } from "../../www/work/images";
export { until } from "../../www/work/store";
export { createWorkspace, startAgain } from "../../www/workspace/workspace";
export { filesAt, PLACES, STEP_NAMES, STEPS } from "../../www/work/places";
