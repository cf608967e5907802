/**
 * Draws samples from CheXNet's test set with `cxr-eval sample`, and scores each with `cxr-eval score --sample`.
 * The cheap label is synthetic: the truth, with sensitivity 0.85 and specificity 0.98.
 *
 * usage: node tests/cli/sample.simulation.mjs [SAMPLES] [cases|patients]
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Random } from "../../scripts/examples/random.mjs";
import { cli, data, parseCsv } from "../support/index.mjs";
import { score, table } from "./score.fixtures.mjs";

const SIZE = 600;
const METRICS = ["sensitivity", "specificity", "ppv", "npv", "auroc", "average_precision", "f1", "brier"];

const read = (...parts) => parseCsv(readFileSync(join(...parts), "utf8"));
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Every film with its truth, cheap label and score, and the threshold that has this sensitivity. */
function population(finding, sensitivity) {
  const scores = new Map(read(data("chexnet", "preds.csv")).map((row) => [row["Image Index"], row[`prob_${finding}`]]));
  const random = new Random(finding);
  const films = read(data("chexnet", "truth.csv")).map((row) => {
    const [id, label] = [row["Image Index"], Number(row["Finding Labels"].split("|").includes(finding))];
    const cheap = Number(random.chance(label ? 0.85 : 0.02));
    return { id, patient: row["Patient ID"], label, cheap, score: scores.get(id) };
  });
  const positives = films.filter((film) => film.label).map((film) => Number(film.score));
  return { films, threshold: positives.sort((a, b) => b - a)[Math.floor(sensitivity * positives.length)] };
}

/**
 * The exact variance of sensitivity in a random sample of `size` films, to first order: drawn one by one, or with
 * `unit` "patient" as whole patients.
 */
function randomVariance(films, threshold, unit, size) {
  const positives = films.filter((film) => film.label);
  const sensitivity = mean(positives.map((film) => Number(film.score >= threshold)));
  const pulls = new Map();
  for (const film of positives) {
    pulls.set(film[unit], (pulls.get(film[unit]) ?? 0) + (Number(film.score >= threshold) - sensitivity));
  }
  const squares = [...pulls.values()].reduce((sum, pull) => sum + pull * pull, 0);
  return (squares / positives.length ** 2) * (films.length / size - 1);
}

/** How many random readings each stratified one is worth for sensitivity, and how often each interval covers. */
export function simulate(finding, sensitivity, draw, samples) {
  const { films, threshold } = population(finding, sensitivity);
  const folder = mkdtempSync(join(tmpdir(), "cxr-eval-"));
  const write = (name, rows, key) => {
    const cells = rows.map((film) => [film.id, film.patient, film[key]]);
    writeFileSync(join(folder, name), table(`id,patient,${finding}`, cells));
    return join(folder, name);
  };
  const figures = (rows, flags) => {
    const files = [write("truth.csv", rows, "label"), write("model.csv", rows, "score")];
    const found = score(...files, ["--threshold", threshold, "--resamples", 200, ...flags]).rows;
    return Object.fromEntries(found.map((row) => [row.metric, row]));
  };
  try {
    const [truth, out] = [figures(films, []), join(folder, "sample.csv")];
    const files = ["--predictions", write("all.csv", films, "score"), "--truth", write("cheap.csv", films, "cheap")];
    const byId = new Map(films.map((film) => [film.id, film]));
    const results = Array.from({ length: samples }, (_, seed) => {
      cli(["sample", ...files, "--threshold", threshold, "--size", SIZE, "--draw", draw, "--seed", seed, "--out", out]);
      const drawn = read(out).map((row) => byId.get(row.id));
      return figures(drawn, ["--sample", out, "--seed", seed]);
    });
    const error = mean(results.map((own) => (own.sensitivity.estimate - truth.sensitivity.estimate) ** 2));
    const size = mean(results.map((own) => Number(own.sampled.estimate)));
    const covers = (metric) => (own) => {
      const [{ lower, upper }, value] = [own[metric], Number(truth[metric].estimate)];
      return Number(lower !== "" && lower <= value && value <= upper);
    };
    return {
      size,
      worthInFilms: randomVariance(films, threshold, "id", size) / error,
      worthInPatients: randomVariance(films, threshold, "patient", size) / error,
      width: mean(results.map((own) => own.sensitivity.upper - own.sensitivity.lower)),
      coverage: Object.fromEntries(METRICS.map((metric) => [metric, mean(results.map(covers(metric)))])),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === import.meta.filename) {
  const [samples = 250, ...draws] = process.argv.slice(2);
  console.log(["draw,finding,true sensitivity,films,worth in films,worth in patients,width", ...METRICS].join(","));
  for (const draw of draws.length > 0 ? draws : ["cases", "patients"]) {
    for (const finding of ["Effusion", "Atelectasis", "Pneumothorax"]) {
      for (const sensitivity of [0.6, 0.9]) {
        const { coverage, ...sizes } = simulate(finding, sensitivity, draw, Number(samples));
        const numbers = [...Object.values(sizes), ...Object.values(coverage)].map((value) => value.toFixed(3));
        console.log([draw, finding, sensitivity, ...numbers].join(","));
      }
    }
  }
}
