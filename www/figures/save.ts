import { download } from "../ui";

/** About 380 dots per inch at the size drawn, above what journals ask for. */
const PNG_SCALE = 4;
const MARGIN = 8;

/** A copy that needs no style sheet, on a white ground. Each colour variable names its own value on paper. */
function onPaper(svg: SVGSVGElement): string {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const ground = document.createElementNS(svg.namespaceURI, "rect");
  const size = { width: svg.viewBox.baseVal.width + 2 * MARGIN, height: svg.viewBox.baseVal.height + 2 * MARGIN };
  const set = (node: Element, attributes: object): void =>
    Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, String(value)));
  set(copy, { ...size, viewBox: [-MARGIN, -MARGIN, size.width, size.height].join(" ") });
  set(ground, { ...size, x: -MARGIN, y: -MARGIN, fill: "#ffffff" });
  copy.prepend(ground);
  for (const { attributes } of [copy, ...copy.querySelectorAll("*")]) {
    for (const paint of attributes) {
      if (["fill", "stroke"].includes(paint.name)) paint.value = paint.value.replace(/var\(.*(#\w+)\)/, "$1");
    }
  }
  return new XMLSerializer().serializeToString(copy);
}

/** Saves a figure as it stands, in the colours of paper. */
export function saveSvg(stem: string, svg: SVGSVGElement): void {
  download(`${stem}.svg`, onPaper(svg));
}

/** Saves a figure as it stands, in the colours of paper, drawn by the browser. */
export async function savePng(stem: string, svg: SVGSVGElement): Promise<void> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(onPaper(svg))}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(`${stem}.png`, await canvas.convertToBlob());
}
