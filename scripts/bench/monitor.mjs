/** Following a model over five years of 200,000 synthetic studies a year, against one year of them. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../examples/random.mjs";
import { timeProcess } from "./harness/process.mjs";
import { duration, times } from "./harness/timing.mjs";

/** @typedef {import("./harness/bench.mjs").Bench} Bench */

const STUDIES_A_MONTH = 16_667;
const CLASSES = Array.from({ length: 14 }, (_, index) => `prob_finding_${index + 1}`);

/**
 * Writes one export for each month. In the last three, one of four scanners raises the scores.
 * @param {string} folder
 * @param {number} months
 * @param {number} studies In a month.
 */
export function writeExports(folder, months, studies = STUDIES_A_MONTH) {
  const random = new Random("monitor");
  const below = (/** @type {number} */ bound) => Math.floor(random.uniform(0, bound));
  mkdirSync(folder, { recursive: true });
  for (let month = 0; month < months; month++) {
    const lines = [["accession", "patient_id", "study_time", "scanner", "view", "age", ...CLASSES].join(",")];
    for (let study = 0; study < studies; study++) {
      const [patient, scanner] = [below((months * studies) / 3), "ABCD"[below(4)]];
      const time = new Date(Date.UTC(2021, month, 1, 0, 0, below(28 * 86_400))).toISOString().slice(0, 19);
      const usual = -3 + random.normal() + (month >= months - 3 && scanner === "D" ? 1 : 0);
      const hasFailed = random.chance(0.01);
      const scores = CLASSES.map(() => (hasFailed ? "" : (1 / (1 + Math.exp(-usual - random.normal()))).toFixed(5)));
      const view = random.chance(0.4) ? "AP" : "PA";
      lines.push(
        [`A${month * studies + study}`, `P${patient}`, time, scanner, view, 18 + (patient % 75), ...scores].join(","),
      );
    }
    writeFileSync(join(folder, `${String(month + 1).padStart(2, "0")}.csv`), lines.join("\n") + "\n");
  }
}

/** @param {Bench} bench */
export async function measure(bench) {
  if (!bench.wants("monitor")) return;
  const [binary, python] = [bench.binary(), bench.python()];
  const contender = (/** @type {number} */ months) => {
    const folder = bench.folder(`exports-${months}`);
    if (!existsSync(join(folder, `${months}.csv`))) writeExports(folder, months);
    const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    return () => {
      const { ms, result } = timeProcess(python, [binary, "monitor", "--predictions", folder]);
      assert.match(result.printed, /scanner "D" account for it/);
      return { ms, result: `${result.megabytes} MB for ${Math.round(bytes / 1e6)} MB of files` };
    };
  };
  const { one, five } = await bench.interleave({ one: contender(12), five: contender(60) }, { rounds: 3 });
  bench.report({
    work: "Monitoring 1,000,000 studies x 14 classes in 60 exports, command line",
    ours: `${duration(five.ms)}, ${five.result}`,
    peer: `A fifth of them: ${duration(one.ms)}, ${one.result}`,
    ratio: times(five.ms / one.ms),
    target: "under 10 s",
    met: five.ms < 10_000,
  });
}
