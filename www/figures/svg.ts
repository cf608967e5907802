import { colour, onPaper, type Pen } from "./palette";

export const FONT_SIZE = 12;
export const LINE_HEIGHT = 15;

/** Arial and its metric twins are on every machine, so `textWidth` holds wherever a figure is opened. */
const FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif";

type Attributes = Record<string, string | number>;

/** An SVG element. Strings among `children` become text, never markup. */
export function element<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes,
  ...children: (Node | string)[]
): SVGElementTagNameMap[K] {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return made;
}

/** One line of text, centred on `y`. */
export function label(x: number, y: number, text: string, attributes: Attributes = {}): SVGTextElement {
  return element("text", { x, y: y + 4, ...attributes }, text);
}

/** The outermost element of a figure. To a screen reader it is one image, named by `description`. */
export function canvas(width: number, height: number, description: string, ...children: Node[]): SVGSVGElement {
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const type = { "font-family": FONT, "font-size": FONT_SIZE, fill: colour("ink") };
  return element("svg", { ...size, ...type, role: "img", "aria-label": printable(description) }, ...children);
}

const SYMBOL_PATHS = {
  circle: "M-4.5,0a4.5,4.5 0 1,0 9,0a4.5,4.5 0 1,0 -9,0Z",
  square: "M-4,-4h8v8h-8Z",
  triangle: "M0,-5.5L5.2,4H-5.2Z",
  diamond: "M0,-5.5L5.5,0L0,5.5L-5.5,0Z",
} as const;

/** A pen's symbol, rimmed so that it stands clear of the lines under it. */
export function symbol(pen: Pen, x: number, y: number, scale = 1): SVGPathElement {
  return element("path", {
    d: SYMBOL_PATHS[pen.symbol],
    transform: `translate(${x},${y}) scale(${scale})`,
    fill: pen.colour,
    stroke: colour("paper"),
  });
}

/** Replaces line ends, and the control characters that XML forbids, by spaces. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu, " ");
}

function letterWidth(letter: string): number {
  if (" .,:;'!|ijlftI/".includes(letter)) return 0.28;
  if ("r()-".includes(letter)) return 0.34;
  if ("cksvxyz".includes(letter)) return 0.5;
  if ("mwMW%@…".includes(letter)) return 0.89;
  if (letter > "\u2e7f") return 1;
  return letter === letter.toLowerCase() ? 0.58 : 0.72;
}

/** The width of `text` in pixels, estimated without the DOM so that drawing stays pure. */
export function textWidth(text: string): number {
  let width = 0;
  for (const letter of text) width += letterWidth(letter);
  return Math.ceil(width * FONT_SIZE);
}

/** Shortens `text` to `width` pixels. It cuts the middle, as similar names tend to differ at their ends. */
export function shortened(text: string, width: number): string {
  const full = textWidth(text);
  if (full <= width) return text;
  const letters = [...text];
  for (let kept = Math.floor((letters.length * width) / full); kept > 1; kept--) {
    const tail = Math.floor(kept / 3);
    const cut = [...letters.slice(0, kept - tail), "…", ...letters.slice(letters.length - tail)].join("");
    if (textWidth(cut) <= width) return cut;
  }
  return "…";
}

/** Breaks `text` between words into lines of at most `width` pixels. */
export function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  // A word that is wider than a line is broken, so that nothing is lost.
  const pieces = (word: string): string[] => {
    const letters = [...word];
    const half = Math.ceil(letters.length / 2);
    return letters.length > 1 && textWidth(word) > width
      ? [letters.slice(0, half), letters.slice(half)].flatMap((part) => pieces(part.join("")))
      : [word];
  };
  for (const word of text.split(/\s+/).flatMap(pieces)) {
    const longer = `${lines.at(-1) ?? ""} ${word}`;
    if (lines.length > 0 && textWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** A copy that needs no style sheet: the colours of paper written out, on a white ground. */
export function standalone(svg: SVGSVGElement, margin = 0): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const [width, height] = [svg.viewBox.baseVal.width + 2 * margin, svg.viewBox.baseVal.height + 2 * margin];
  for (const [name, value] of Object.entries({ width, height, viewBox: `${-margin} ${-margin} ${width} ${height}` }))
    copy.setAttribute(name, String(value));
  copy.prepend(element("rect", { x: -margin, y: -margin, width, height, fill: colour("paper") }));
  for (const node of [copy, ...copy.querySelectorAll("*")]) {
    for (const attribute of node.attributes) {
      if (["fill", "stroke", "color"].includes(attribute.name)) attribute.value = onPaper(attribute.value);
      // A hundredth of a pixel is finer than any printer, and halves the size of a long curve.
      else if (attribute.name === "d") attribute.value = attribute.value.replace(/(\.\d\d)\d+/g, "$1");
    }
  }
  return copy;
}
