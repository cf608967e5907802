/** Looking at the mistakes: the cases behind a cell of the 2 x 2 table, their images, and the user's marks. */
export { CaseReview, openCases } from "./case-review";
export { forgetMarks, hasUnsavedMarks, loadMarks } from "./marks";
