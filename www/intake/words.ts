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

/** By their names in the WHATWG Encoding Standard. */
export const ENCODINGS = {
  "UTF-8": "UTF-8",
  "UTF-16LE": "UTF-16",
  "windows-1252": "Western European (Windows-1252)",
  macintosh: "Western European (Mac)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1257": "Baltic (Windows-1257)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1253": "Greek (Windows-1253)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  "windows-874": "Thai (Windows-874)",
  "windows-1258": "Vietnamese (Windows-1258)",
  GBK: "Simplified Chinese (GBK)",
  Big5: "Traditional Chinese (Big5)",
  Shift_JIS: "Japanese (Shift JIS)",
  "EUC-JP": "Japanese (EUC-JP)",
  "EUC-KR": "Korean (EUC-KR)",
};

export const SEPARATORS = {
  ",": "Comma",
  ";": "Semicolon",
  tab: "Tab",
  "|": "Vertical bar",
  space: "Space",
  none: "None: one column",
};
