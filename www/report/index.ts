/** The report: one HTML file without scripts, and the form for what it says beyond the numbers. */
export { ReportButton } from "./report-button";
export { ReportForm } from "./report-form";
