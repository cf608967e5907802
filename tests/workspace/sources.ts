/** What the tests take from the page's source. One entry gives them one copy of each module. */
export { imageFinder } from "../../www/cases/matching";
export * as runBindings from "../../www/generated/run/run.js";
export * as scoreBindings from "../../www/generated/score/score.js";
export { calls } from "../../www/run/calls";
export { ownerOf } from "../../www/state/joining";
export { withImages } from "../../www/work/images";
export { until } from "../../www/work/store";
export { createWorkspace, startAgain } from "../../www/workspace/workspace";
