/** The words for each choice of a recipe. A new variant in Rust fails the type check until it has some. */
import type { Recipe } from "../../generated/run/run.js";

type Worded<F extends keyof Recipe> = { label: string; options: Record<Recipe[F] & string, string> };

export type ChoiceField = Exclude<
  { [F in keyof Recipe]: Recipe[F] extends string ? F : never }[keyof Recipe],
  "format" | "name"
>;

export const CHOICES: { [F in ChoiceField]: Worded<F> } = {
  modalities: {
    label: "DICOM modalities",
    options: { radiographs: "Radiographs only", any: "Any single image, also unprocessed" },
  },
  laterals: { label: "Lateral views", options: { keep: "Score them", leave_out: "Leave them out" } },
  intensity: {
    label: "Brightness",
    options: {
      viewer: "As a viewer shows it",
      full_range: "The full stored range",
      min_max: "Darkest to brightest pixel",
      from_zero: "From zero, as TorchXRayVision",
    },
  },
  precision: { label: "Grey levels", options: { eight_bit: "Rounded to 256 (8 bits)", float: "Not rounded" } },
  colour: { label: "Colour images", options: { keep: "Keep their colour", grey: "Make them grey" } },
  grey: {
    label: "Grey conversion",
    options: { pillow: "As Pillow", opencv: "As OpenCV", first_channel: "First channel", mean: "Mean of the channels" },
  },
  exif_rotation: { label: "EXIF rotation", options: { ignore: "Ignore it, as Pillow", apply: "Apply it, as OpenCV" } },
  equalise: { label: "Histogram equalisation", options: { none: "None", pillow: "As Pillow", opencv: "As OpenCV" } },
  equalise_at: {
    label: "When to equalise",
    options: { full_size: "Before cutting and resizing", tensor_size: "After resizing" },
  },
  square: { label: "Make it square", options: { none: "No", crop: "Keep the centre", pad: "Pad with black" } },
  centring: {
    label: "Rounding of the centre",
    options: { floor: "Down", torchvision: "As torchvision", torchxrayvision: "As TorchXRayVision" },
  },
  resampler: {
    label: "Resampler",
    options: {
      pillow_nearest: "Pillow nearest",
      pillow_bilinear: "Pillow bilinear",
      pillow_bicubic: "Pillow bicubic",
      pillow_lanczos: "Pillow Lanczos",
      opencv_linear: "OpenCV linear",
      opencv_area: "OpenCV area",
      opencv_cubic: "OpenCV cubic",
      scikit_image: "scikit-image",
      torchxrayvision: "TorchXRayVision",
    },
  },
  channel_order: { label: "Channel order", options: { rgb: "RGB", bgr: "BGR" } },
  layout: { label: "Layout", options: { nchw: "Channels first (NCHW)", nhwc: "Channels last (NHWC)" } },
};
