/** What the page knows, as signals, and the ways to change it. */
export { evaluation, isFinal, isLive, joined, view } from "./analysis";
export { metrics } from "./catalogue";
export { attempt, messageOf, reportProblem } from "./problems";
export { changeProtocol, protocol } from "./protocol";
export { scorer } from "./scorer";
