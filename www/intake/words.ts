/** The page's words for what a table or a column can be. */
import type { ColumnRole, ScoreKind, TableRole } from "../generated/score/score.js";

export const TABLE_ROLES: Record<TableRole, string> = {
  truth: "Truth",
  predictions: "Predictions",
  both: "Truth and predictions",
  training: "Training list",
  image_index: "Image index",
  unknown: "Not used",
};

export const COLUMN_ROLES: Record<ColumnRole, string> = {
  id: "Case id",
  patient: "Patient",
  truth: "Truth",
  score: "Score",
  class: "Class name",
  model: "Model name",
  run: "Run name",
  other: "Other",
};

export const SCORE_KINDS: Record<ScoreKind, string> = {
  probability: "probabilities",
  logit: "logits",
  score: "uncalibrated scores",
  decision: "yes/no decisions",
};
