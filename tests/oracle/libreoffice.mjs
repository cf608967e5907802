/** node tests/oracle/libreoffice.mjs: has LibreOffice calculate a synthetic truth table, and save it in three formats. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fixture, program } from "../support/index.mjs";

const DEPTHS = { a: 31, b: 12, c: 10, d: 9, e: 0, f: 2, g: 4 };
const rows = Object.entries(DEPTHS).map(([id, depth], at) => `${id},${depth},"=IF(B${at + 2}>=10;1;0)",2031-04-1${at}`);
const folder = mkdtempSync(join(tmpdir(), "cxr-eval-"));
const source = join(folder, "truth.csv");
writeFileSync(source, ["id,depth_mm,Effusion,read on", ...rows, ""].join("\n"));
for (const format of ["xlsx", "ods", "xls"]) {
  const profile = `-env:UserInstallation=file://${folder}/profile`;
  program("soffice", [profile, "--headless", "--convert-to", format, "--outdir", fixture("libreoffice"), source]);
}
rmSync(folder, { recursive: true });
