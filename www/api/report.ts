import * as bindings from "../generated/study/study.js";
import { textOf, type NamedFile } from "./file.js";
import { refuseUnknown } from "./refusal.js";
import { withModule } from "./score.js";

export interface ReportRequest {
  /** What `score` gave, or a saved evaluation. */
  evaluation?: { files: { json: string } } | NamedFile;
  /** What `plan` and the steps gave. They follow the evaluation, or stand alone. */
  steps?: { document: bindings.Document }[];
}

function isScored(evaluation: ReportRequest["evaluation"]): evaluation is { files: { json: string } } {
  return evaluation instanceof Object && "files" in evaluation;
}

function write(form: bindings.ReportForm, request: ReportRequest): Promise<Uint8Array<ArrayBuffer>> {
  return withModule(() => {
    const { evaluation, steps = [], ...rest } = request;
    refuseUnknown(rest);
    const json = isScored(evaluation) ? evaluation.files.json : evaluation && textOf(evaluation);
    return bindings.writeReport(form, json, JSON.stringify(steps.map(({ document }) => document)), 0);
  });
}

/** The report as one HTML file, as the page and the command line write it. */
export async function reportHtml(request: ReportRequest): Promise<string> {
  return new TextDecoder().decode(await write("html", request));
}

/** The same as a Word document. */
export function reportWord(request: ReportRequest): Promise<Uint8Array<ArrayBuffer>> {
  return write("docx", request);
}
