/** The names that readers and coordinators see. */
import type { Arm, Scale } from "../generated/run/run.js";

export const ARMS = {
  unaided: { name: "Unaided", meaning: "You see the films alone: no score, earlier label or file name." },
  assisted: {
    name: "Assisted by the model",
    meaning: "You see the model’s call beside each film, and your answers are recorded as assisted.",
  },
  adjudication: {
    name: "Adjudication",
    meaning: "Readers did not settle these findings. You do not see what they said, and your answer decides.",
  },
  "second-look": {
    name: "Second look",
    meaning: "These films are read once more. You see neither the earlier label nor the model’s call.",
  },
} as const satisfies Record<Arm, object>;

export const UNREADABLE = "unreadable";

/** An answer as it is saved, its name on screen, and the key that gives it. */
export interface Option {
  answer: string;
  name: string;
  key: string;
}

/** The answers to one finding. */
export function optionsOf(scale: Scale): Option[] {
  if (scale === "yes-no") {
    return [
      { answer: "yes", name: "Yes", key: "y" },
      { answer: "no", name: "No", key: "n" },
      { answer: "unsure", name: "Unsure", key: "u" },
    ];
  }
  return Array.from({ length: scale.rating }, (_, at) => `${at + 1}`).map((key) => ({ answer: key, name: key, key }));
}

/** The answer that says that a finding is not there. */
export const absentOn = (scale: Scale): string => (scale === "yes-no" ? "no" : "1");

export function scaleText(scale: Scale): string {
  return scale === "yes-no"
    ? "Yes, no or unsure"
    : `A rating from 1, surely absent, to ${scale.rating}, surely present`;
}

/** A file's name from a user's words: `answers-pilot-reader-a.csv`. */
export function nameOf(words: string[], ending: string): string {
  const parts = words.map((text) =>
    text
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join("-")
      .slice(0, 50),
  );
  return `${parts.filter(Boolean).join("-")}.${ending}`;
}
