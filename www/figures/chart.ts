/** A figure before it is drawn. The page and the report draw the same charts. */
export interface Chart {
  /** The kind of figure, which starts a saved file's name. */
  name: string;
  /** The class, where the evaluation has several. It ends a saved file's name. */
  className?: string | undefined;
  title: string;
  /** How to read the figure, in a sentence or two. */
  caption: string;
  /** Whether the figure needs a whole row rather than half of one. */
  wide: boolean;
  /** Draws at most `width` pixels wide. The same data always gives the same SVG. */
  draw(width: number): Drawing;
}

/** A drawn chart. */
export interface Drawing {
  svg: SVGSVGElement;
  /** The values that the pointer or the arrow keys can call up, in reading order. */
  hints: Hint[];
  /** Moves the operating point without drawing again; null puts it back. Absent where the chart has none. */
  move?: (point: LivePoint | null) => void;
}

/** The values behind one place in a drawing, whose position is in the SVG's own units. */
export interface Hint {
  x: number;
  y: number;
  /** Called only for the hint on show, so that thousands of hints cost no formatting. */
  lines(): string[];
}

/** Where the threshold stands now. A rate that is undefined is null. */
export interface LivePoint {
  /** On the scale of the scores as they are shown. */
  threshold: number | null;
  sensitivity: number | null;
  specificity: number | null;
  ppv: number | null;
}
