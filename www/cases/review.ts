import type { CaseRow, OutcomeCell, ScoreKind } from "../generated/score/score.js";
import type { ImageFile } from "../work/images";
import type { Mark } from "../work/marks";
import { keyOf } from "../work/marks";
import type { Work } from "../work/work";

/** What the cases on show have in common. */
export interface Review {
  className: string;
  /** The name that the model came with. */
  model: string;
  kind: ScoreKind;
  cell: OutcomeCell;
  /** The added images that are this case's, and no other's. */
  imagesOf(row: CaseRow): ImageFile[];
}

/** The cells of the 2 x 2 table, the mistakes first. */
export const OUTCOMES = ["fn", "fp", "tp", "tn"] as const;
/** The cases that a model calls otherwise than the reference model, the losses first. */
export const CHANGES = ["newly_missed", "newly_flagged", "newly_found", "newly_cleared"] as const;

export const CELLS = {
  fn: { name: "False negatives", meaning: "Truth positive, called negative" },
  fp: { name: "False positives", meaning: "Truth negative, called positive" },
  tp: { name: "True positives", meaning: "Truth positive, called positive" },
  tn: { name: "True negatives", meaning: "Truth negative, called negative" },
  newly_missed: { name: "Newly missed", meaning: "Truth positive, missed by this model and found by the reference" },
  newly_flagged: {
    name: "New false alarms",
    meaning: "Truth negative, called positive by this model and not by the reference",
  },
  newly_found: { name: "Newly found", meaning: "Truth positive, found by this model and missed by the reference" },
  newly_cleared: {
    name: "Newly cleared",
    meaning: "Truth negative, called positive by the reference and not by this model",
  },
} as const satisfies Record<OutcomeCell, object>;

export function markOn(marks: Work["marks"], row: CaseRow, { className }: Pick<Review, "className">): Mark | undefined {
  return marks.get(keyOf({ case: row.id, class: className }));
}

/** A case's score with its name, such as "Probability 0.987". A probability never rounds to a certainty. */
export function scoreText(score: number, kind: ScoreKind): string {
  if (!Number.isFinite(score)) return "No score";
  if (kind === "decision") return score > 0 ? "Called positive" : "Called negative";
  if (kind === "score") return `Score ${Number(score.toPrecision(4))}`;
  if (score > 0 && score < 0.001) return "Probability under 0.001";
  return score < 1 && score > 0.999 ? "Probability over 0.999" : `Probability ${score.toFixed(3)}`;
}
