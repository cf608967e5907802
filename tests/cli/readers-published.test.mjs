// Agreement and reader studies on public data, against the figures of RJafroc, MRMCaov, irrCAC and statsmodels.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { data, needsData, parseCsv, scratch } from "../support/index.mjs";
import { refused, results } from "./readers.fixtures.mjs";
import { table } from "./score.fixtures.mjs";

const read = (...path) => parseCsv(readFileSync(join(...path), "utf8"));
const agree = (file, flags = "") => results(`agree --readings ${file}${flags}`, data("agreement"));
const study = (file, flags = "") =>
  results(`readers --truth ${file} --readings ${file}${flags}`, data("reader-studies"));
const average = (arm) => ({ model: "Average reader", subgroup: `arm=${arm}` });
const between = { subgroup: "arms=1 minus 2" };

test("Fleiss's diagnoses", needsData, () => {
  const { expect } = agree("fleiss-diagnoses.csv");
  expect({ fleiss_kappa: 0.430244520060141, fleiss_z: 17.6518305829914 }, 1e-11);
  const categories = {
    Depression: 0.244755244755245,
    "Personality Disorder": 0.244755244755245,
    Schizophrenia: 0.52,
    Neurosis: 0.471127272727273,
    Other: 0.566117806823969,
  };
  for (const [name, kappa] of Object.entries(categories)) {
    expect({ fleiss_kappa: kappa }, 1e-12, { subgroup: `category=${name}` });
  }
  const first = agree("fleiss-diagnoses.csv", " --where case<=15");
  first.expect({ fleiss_kappa: 0.4139265, gwet_ac1: 0.4448007, gwet_ac1_se: 0.08418757 }, 1e-7);
});

test("Stuart's grades of two eyes, which could also be two findings", needsData, () => {
  const flags = refused("agree --readings stuart-vision.csv", data("agreement"), /could be readers or findings/);
  assert.deepEqual(flags, ["--columns readers", "--columns findings"]);
  const { expect } = agree("stuart-vision.csv", " --columns readers");
  expect({ cohen_kappa: 0.5953888281, cohen_kappa_linear: 0.6523804295, cohen_kappa_quadratic: 0.7023342525 }, 1e-9);
  expect(
    { cohen_kappa_se: 0.0072868511, cohen_kappa_linear_se: 0.0070752636, cohen_kappa_quadratic_se: 0.0083819366 },
    1e-9,
  );
});

test("Krippendorff's coders, with gaps, and Gwet's abstractors", needsData, () => {
  const { expect } = agree("krippendorff-missing.csv");
  expect({ krippendorff_alpha: 0.7434210526, krippendorff_alpha_ordinal: 0.8153875038 }, 1e-9);
  expect({ krippendorff_alpha_interval: 0.8491071429, krippendorff_alpha_ratio: 0.7974027747 }, 1e-9);
  expect({ gwet_ac1: 0.7754440681, gwet_ac1_se: 0.1429499506, percent_agreement: 9 / 11 }, 1e-9);
  // The error of AC1 is the one that irrCAC gives for raw ratings.
  agree("gwet-abstractors.csv").expect(
    { gwet_ac1: 0.8493305, gwet_ac1_se: 0.04343519, cohen_kappa: 0.7964094, cohen_kappa_se: 0.05891072 },
    1e-7,
  );
});

test("Van Dyke's study, by the jackknife and by DeLong", needsData, () => {
  const { expect } = study("vandyke.csv", " --positive-from 3");
  expect({ f: 4.45631869316, denominator_df: 15.25967458914, p: 0.05166568582 }, 1e-9);
  expect({ error_variance: 0.0008022883, cov1: 0.0003466137, cov2: 0.0003440748, cov3: 0.0002390284 }, 1e-10);
  expect({ chi_square_readers_fixed: 5.475953, p_readers_fixed: 0.01927984 }, 1e-6);
  expect({ f_cases_fixed: 8.7, denominator_df_cases_fixed: 4 }, 5e-3);
  expect({ p_cases_fixed: 0.042 }, 5e-5);
  expect(
    { auroc_difference: [-0.04380032206, -0.08795949857, 0.00035885444], auroc_difference_se: 0.02074861838 },
    1e-9,
    between,
  );
  expect(
    { auroc: [0.89703704, 0.82522359754, 0.96885047653], auroc_se: 0.03317359696, auroc_df: 12.74464759812 },
    1e-8,
    average(1),
  );
  expect(
    { auroc: [0.94083736, 0.89413783121, 0.98753688699], auroc_se: 0.02156636837, auroc_df: 12.71018964163 },
    1e-8,
    average(2),
  );
  const each = [
    [0.91964573, 0.85877617, 0.90386473, 0.97310789, 0.82979066],
    [0.94782609, 0.90531401, 0.92173913, 0.99935588, 0.92995169],
  ];
  each.forEach((arm, at) =>
    arm.forEach((auroc, reader) => expect({ auroc }, 1e-8, { ...average(at + 1), model: `Reader ${reader + 1}` })),
  );

  expect({ sensitivity_f: 6.689493, sensitivity_denominator_df: 15.71732, sensitivity_p: 0.02008822 }, 1e-5);
  expect({ sensitivity_difference: [-0.09777778, -0.1780371, -0.0175185] }, 1e-7, between);
  expect({ sensitivity: 0.8222222 }, 1e-7, average(1));
  expect({ sensitivity: [0.92, 2 * 0.92 - 1.00713, 1] }, 1e-5, average(2));

  const delong = study("vandyke.csv", " --covariance delong");
  delong.expect({ f: 4.484854, denominator_df: 15.06611, p: 0.05123303 }, 1e-5);
  delong.expect(
    { auroc_difference: [-0.04380032206, -0.087867196, 0.0002665519], auroc_difference_se: 0.0206825 },
    1e-7,
    between,
  );
});

test("Franken's study, whose second covariance is below its third", needsData, () => {
  const { expect } = study("franken.csv");
  expect({ f: 4.69405772496, denominator_df: 3, p: 0.11883785748, cov2: 0.00048363767, cov3: 0.00051250915 }, 1e-9);
  expect(
    { auroc_difference: [0.010854817, -0.00508962686, 0.02679926051], auroc_difference_se: 0.0050101218 },
    1e-9,
    between,
  );
  expect({ auroc: 0.84774988693 }, 1e-9, average(1));
  expect({ auroc: 0.8368950701 }, 1e-9, average(2));
});

test("CAD against nine radiologists, as a reader and as predictions", needsData, (t) => {
  const file = data("reader-studies", "cad-vs-radiologists.csv");
  const own = read(file).filter((row) => row.reader === "CAD");
  const column = (name, from) =>
    table(
      `case,${name}`,
      own.map((row) => [row.case, row[from]]),
    );
  const cwd = scratch(t, { "truth.csv": column("truth", "truth"), "cad.csv": column("score", "rating") });
  const scored = results(
    [..."score --truth truth.csv --predictions cad.csv --scores score --readings".split(" "), file],
    cwd,
  );
  scored.expect({ auroc: 0.81692708333 }, 1e-9, { model: "cad" });
  for (const { expect } of [scored, study("cad-vs-radiologists.csv")]) {
    expect({ auroc: 0.84866319444 }, 1e-9, { model: "Average reader" });
    expect({ auroc_minus_readers: [-0.03173611111, -0.094470991, 0.03099876877] }, 1e-9);
    expect(
      {
        auroc_minus_readers_se: 0.03196405048,
        auroc_minus_readers_df: 877.886378333,
        auroc_minus_readers_p: 0.32104743426,
      },
      1e-8,
    );
    expect(
      {
        auroc_minus_readers_cases_fixed: [-0.03173611111, -0.05450987474, -0.00896234748],
        auroc_minus_readers_cases_fixed_p: 0.01235908763,
      },
      1e-9,
    );
  }
});

const voters = [1, 2, 3, 5, 7].map((number) => data("chexpert-readers", "groundtruth-readers", `bc${number}_gt.csv`));

test("the majority of CheXpert's five readers is its published truth", needsData, (t) => {
  const cwd = scratch(t);
  const { expect } = results(["agree", "--readings", ...voters, "--truth-out", "truth.csv"], cwd);
  const kappas = {
    "Pleural Effusion": 0.474816264,
    Cardiomegaly: 0.248658424,
    Edema: 0.421519863,
    Consolidation: 0.193343184,
    Atelectasis: 0.381302862,
  };
  for (const [name, kappa] of Object.entries(kappas)) expect({ fleiss_kappa: kappa }, 1e-9, { class: name });
  const published = read(data("chexpert-readers", "groundtruth.csv"));
  const expected = published.map(({ Study, ...labels }) => ({ id: Study, patient: Study.split("/")[2], ...labels }));
  assert.deepEqual(read(cwd, "truth.csv"), expected);
});

test("CheXpert's benchmark readers are independent of the truth, and its voters are not", needsData, () => {
  const [truth, model] = [
    data("chexpert-readers", "groundtruth.csv"),
    data("chexpert", "predictions", "drnet_predictions.csv"),
  ];
  const against = (files) =>
    results(["score", "--truth", truth, "--predictions", model, "--resamples", 50, "--readings", ...files]);
  const { row, stderr } = against([4, 6, 8].map((number) => data("chexpert-readers", "benchmark", `bc${number}.csv`)));
  const counts = (name) =>
    [1, 2, 3].map((at) =>
      ["tp", "fn", "fp", "tn"].map((key) => row(key, { class: name, model: `Reader ${at}` }).estimate).join("/"),
    );
  assert.deepEqual(counts("Pleural Effusion"), ["85/19/21/375", "86/18/69/327", "93/11/54/342"]);
  assert.deepEqual(counts("Cardiomegaly"), ["72/79/16/333", "129/22/81/268", "106/45/37/312"]);
  assert.doesNotMatch(stderr, /part of the truth/);
  assert.match(against(voters).stderr, /Readers 1, 2, 3, 4 and 5 seem to be part of the truth/);
  assert.match(against(voters.slice(2)).stderr, /Readers 1, 2 and 3 seem to be part of the truth/);
});
