/** A synthetic multi-label cohort, and three imaginary models' scores for it. */
import { Random } from "./random.mjs";

const PATIENTS = 400;

/** `separation` is the distance between positive and negative cases' signals, in standard deviations. */
const CLASSES = [
  { name: "Effusion", prevalence: 0.25, separation: 2.1 },
  { name: "Cardiomegaly", prevalence: 0.15, separation: 1.9 },
  { name: "Pneumothorax", prevalence: 0.06, separation: 1.8 },
  { name: "Nodule", prevalence: 0.08, separation: 1.2 },
];

/** A is good and calibrated, B nearly as good but overconfident, and C weaker. */
const MODELS = [
  { name: "model-a", skill: 1, confidence: 1 },
  { name: "model-b", skill: 0.92, confidence: 1.9 },
  { name: "model-c", skill: 0.65, confidence: 1 },
];

/** Every model does worse on AP views, so that the subgroup analysis has something to find. */
const AP_SKILL = 0.7;

/** File stem to rows, the header first. @returns {Record<string, (string | number)[][]>} */
export function cohortTables() {
  const random = new Random("cohort");
  const cases = Array.from({ length: PATIENTS }, (_, index) => patientCases(random, index + 1)).flat();
  const names = CLASSES.map(({ name }) => name);
  const scores = MODELS.map((model) => [
    model.name,
    [["image", ...names], ...cases.map((image) => [image.id, ...probabilities(random, model, image)])],
  ]);
  return {
    truth: [
      ["image", "patient", "sex", "age", "view", "site", ...names],
      ...cases.map(({ id, patient, sex, age, view, site, findings }) => [
        ...[id, patient, sex, age, view, site],
        ...findings.map(({ present }) => Number(present)),
      ]),
    ],
    ...Object.fromEntries(scores),
  };
}

/**
 * One to three images, which mostly share their findings and how hard those are to see.
 * @param {Random} random
 * @param {number} number
 */
function patientCases(random, number) {
  const patient = `synthetic-${String(number).padStart(3, "0")}`;
  const sex = random.chance(0.48) ? "F" : "M";
  const age = Math.round(Math.min(94, Math.max(19, 61 + random.normal(16))));
  const site = random.chance(0.6) ? "North" : "South";
  const usual = CLASSES.map(({ prevalence }) => ({ present: random.chance(prevalence), noise: random.normal(0.6) }));
  const images = 1 + Number(random.chance(0.35)) + Number(random.chance(0.15));
  return Array.from({ length: images }, (_, index) => ({
    id: `${patient}-${index + 1}.png`,
    patient,
    sex,
    age,
    site,
    view: random.chance(0.35) ? "AP" : "PA",
    findings: usual.map(({ present, noise }, finding) => ({
      present: random.chance(0.8) ? present : random.chance(CLASSES[finding].prevalence),
      noise: noise + random.normal(0.6),
    })),
  }));
}

/**
 * The posterior probability of each class, given a signal with unit variance.
 * @param {Random} random
 * @param {(typeof MODELS)[number]} model
 * @param {ReturnType<typeof patientCases>[number]} image
 */
function probabilities(random, { skill, confidence }, { view, findings }) {
  return findings.map(({ present, noise }, finding) => {
    const { prevalence, separation } = CLASSES[finding];
    const distance = separation * skill * (view === "AP" ? AP_SKILL : 1);
    const signal = (present ? distance : 0) + noise + random.normal(0.53);
    const logit = Math.log(prevalence / (1 - prevalence)) + distance * (signal - distance / 2);
    return (1 / (1 + Math.exp(-confidence * logit))).toPrecision(4);
  });
}
