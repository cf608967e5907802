/**
 * Each colour's value on paper. A drawing names colours as CSS variables, which `figure.css` sets
 * for light and dark screens and `onPaper` replaces for files and print.
 */
const PAPER_COLOURS = {
  paper: "#ffffff",
  ink: "#1b2530",
  muted: "#56626e",
  guide: "#87929d",
  grid: "#e4e8ec",
  wash: "#f3f5f7",
  blue: "#0072b2",
  vermilion: "#d55e00",
  green: "#009e73",
  purple: "#b8589a",
  ochre: "#a97a00",
} as const;

type ColourName = keyof typeof PAPER_COLOURS;

/** A colour that follows the page's theme. */
export function colour(name: ColourName): string {
  return `var(--figure-${name})`;
}

/** Replaces the colour variables in an attribute's value by their values on paper. */
export function onPaper(value: string): string {
  return value.replace(/var\(--figure-(\w+)\)/g, (_, name: ColourName) => PAPER_COLOURS[name]);
}

/** How one series is told from the others. */
export interface Pen {
  colour: string;
  dash: string;
  symbol: "circle" | "square" | "triangle" | "diamond";
}

/** After Okabe and Ito, darkened where needed for a contrast of 3:1 on white. */
const HUES = ["blue", "vermilion", "green", "purple", "ochre"] as const;
const DASHES = ["none", "6 3", "1.5 3", "8 3 1.5 3"] as const;
const SYMBOLS = ["circle", "square", "triangle", "diamond"] as const;

/** Twenty distinct pens. No two of the first twenty share both hue and dash, or both hue and symbol. */
export function pen(index: number): Pen {
  const round = Math.floor(index / HUES.length);
  return {
    colour: colour(HUES[index % HUES.length] ?? "blue"),
    dash: DASHES[round % DASHES.length] ?? "none",
    symbol: SYMBOLS[(index + round) % SYMBOLS.length] ?? "circle",
  };
}
