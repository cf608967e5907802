/** Tells what a file is from its name and first bytes, without the large module. Decoders have the last word. */
import { fileName } from "../work/images";

export type Kind =
  | "image"
  | "model"
  | "weights"
  | "zip"
  | "partial"
  | "recipe"
  | "preprocessor"
  | "labels"
  | "embeddings"
  /** Possibly a table, a protocol or other saved work. */
  | "table"
  | "unknown";

/** Enough to reach past a DICOM preamble. */
export const HEAD_BYTES = 256;

const IMAGES = /^(png|jpe?g|jfif|tiff?|bmp|dcm|dicom|ima|gif|webp|heic|avif|jp2)$/;
/** Those that are not ONNX are taken too, so that their owner is told how to export one. */
const MODELS = /^(onnx|ort|pth?|ckpt|safetensors|h5|hdf5|keras|pb|tflite)$/;
/** The exporters' usual names. Other weight files are known only once the model names them. */
const WEIGHTS = /\.onnx[._]data(_\d+)?$/i;
const TABLES = /^(csv|tsv|tab|psv|txt|xls[xmb]?|ods|json|jsonl|ndjson|np[yz]|parquet|gz)$/;

const IMAGE_STARTS = [
  /^\x89PNG/,
  /^\xff\xd8\xff/,
  /^(II[*+]\0|MM\0[*+])/,
  /^BM.{4}\0{4}/s,
  /^.{128}DICM/s,
  // DICOM without a preamble starts with an element of group 2 or 8.
  // eslint-disable-next-line no-control-regex
  /^([\x02\x08]\0.\0|\0\x08\0)/s,
];
/** The IR version, then the tag of another field of a ModelProto. */
// eslint-disable-next-line no-control-regex
const ONNX_START = /^\x08[\x01-\x20][\x12\x1a\x22\x28\x32\x3a\x42]/;

/** In lower case. The last part of a DICOM UID is no extension. */
export function extension(path: string): string {
  return /\.([a-z]\w*)$/i.exec(path)?.[1]?.toLowerCase() ?? "";
}

/** What comes in a model's or a data set's folder, and is not worth a message. */
export function isFolderNote(path: string): boolean {
  return /\/(\.|readme|licen[cs]e)[^/]*$/i.test(path);
}

export function isNamedAsImage(path: string): boolean {
  return IMAGES.test(extension(path));
}

/** `json` is to be settled by `kindOfJson`. */
export function kindOf(path: string, head: Uint8Array): Kind | "json" {
  const [start, ending] = [String.fromCharCode(...head), extension(path)];
  if (WEIGHTS.test(path)) return "weights";
  if (IMAGE_STARTS.some((pattern) => pattern.test(start))) return "image";
  if (MODELS.test(ending) || ONNX_START.test(start)) return "model";
  if (start.startsWith('{"format":"cxr-eval-partial-run"')) return "partial";
  if (/^(\xef\xbb\xbf)?\s*\{/.test(start)) return "json";
  if (!TABLES.test(ending)) return start.startsWith("PK") && (ending === "zip" || ending === "") ? "zip" : "unknown";
  if (/^(readme|licen[cs]e)/i.test(fileName(path))) return "unknown";
  return /embedding/i.test(fileName(path)) ? "embeddings" : "table";
}

export function kindOfJson(path: string, text: string): Kind {
  const format = /"format"\s*:\s*"cxr-eval-([\w-]+)"/.exec(text)?.[1];
  if (format) return format === "recipe" ? "recipe" : format === "partial-run" ? "partial" : "table";
  if (/"(image_processor_type|feature_extractor_type|do_resize|image_mean)"\s*:/.test(text)) return "preprocessor";
  if (/"(id2label|model_type|architectures)"\s*:/.test(text)) return "labels";
  return /embedding/i.test(fileName(path)) ? "embeddings" : "table";
}
