import { download } from "../ui";
import { standalone } from "./svg";

/** About 380 dots per inch at the size drawn, above what journals ask for. */
const PNG_SCALE = 4;

function svgText(svg: SVGSVGElement): string {
  return new XMLSerializer().serializeToString(standalone(svg));
}

/** Saves a figure as it stands, in the colours of paper. */
export function saveSvg(name: string, svg: SVGSVGElement): void {
  download(`${name}.svg`, svgText(svg));
}

/** Saves a figure as it stands, in the colours of paper, drawn by the browser. */
export async function savePng(name: string, svg: SVGSVGElement): Promise<void> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgText(svg))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${name}.png`, await canvas.convertToBlob());
}
