import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Shows pixels that a worker has prepared. Without a label it is a decoration. */
export function Bitmap({ image, label }: { image: ImageData; label?: string }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => canvas.current?.getContext("2d")?.putImageData(image, 0, 0), [image]);
  return (
    <canvas
      ref={canvas}
      class="bitmap"
      width={image.width}
      height={image.height}
      {...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true })}
    />
  );
}
