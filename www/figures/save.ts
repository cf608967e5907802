import { download } from "../ui";
import type { Chart } from "./chart";
import { standalone } from "./svg";

/** About 380 dots per inch at the size drawn, above what journals ask for. */
const PNG_SCALE = 4;
const MARGIN = 8;

function svgText(svg: SVGSVGElement): string {
  return new XMLSerializer().serializeToString(standalone(svg, MARGIN));
}

function fileStem({ name, className = "" }: Chart): string {
  return [name, ...(className.slice(0, 60).match(/[\p{L}\p{N}]+/gu) ?? [])].join("-");
}

/** Saves a figure as it stands, in the colours of paper. */
export function saveSvg(chart: Chart, svg: SVGSVGElement): void {
  download(`${fileStem(chart)}.svg`, svgText(svg));
}

/** Saves a figure as it stands, in the colours of paper, drawn by the browser. */
export async function savePng(chart: Chart, svg: SVGSVGElement): Promise<void> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgText(svg))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${fileStem(chart)}.png`, await canvas.convertToBlob());
}
