/** What keys and the wheel do to an image, in every viewer. */

export const ZOOM_STEP = Math.SQRT2;

/** How far Shift with an arrow key moves the image, in fractions of the stage. */
export const PANS: Record<string, [number, number]> = {
  ArrowLeft: [0.1, 0],
  ArrowRight: [-0.1, 0],
  ArrowUp: [0, 0.1],
  ArrowDown: [0, -0.1],
};

export function within(low: number, value: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** The zoom of one turn of the wheel. */
export function wheelFactor({ deltaY }: WheelEvent): number {
  return 2 ** within(-0.3, -deltaY / 300, 0.3);
}
