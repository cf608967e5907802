/** The buttons that save the report, and the form for what it says beyond the numbers. */
export { ReportButton, StepReportButtons } from "./report-button";
export { ReportForm } from "./report-form";
