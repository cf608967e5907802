import { useEffect, useRef, useState } from "preact/hooks";
import { picture, type GreyWindow, type Picture } from "../run";
import { messageOf } from "../state";

/** An image as last drawn, or why it could not be. Both are absent while it loads. */
interface Shown {
  picture?: Picture;
  problem?: string;
}

/**
 * Has a worker draw image `id`. One request runs at a time and only the newest waits, so a drag keeps up.
 * It never gives another image's pixels while this one loads.
 */
export function usePicture(id: string, longestSide: number, window: GreyWindow | undefined): Shown {
  const [shown, setShown] = useState<Shown & { id: string }>();
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        setShown({ id, picture: await picture(id, longestSide, window) });
      } catch (error) {
        setShown({ id, problem: messageOf(error) });
      }
    });
    return () => {
      wanted = false;
    };
  }, [id, longestSide, window]);
  return shown?.id === id ? shown : {};
}
