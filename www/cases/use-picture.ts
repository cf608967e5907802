import { useEffect, useRef, useState } from "preact/hooks";
import type { GreyWindow, Picture } from "../run/pictures";
import type { ImageFile } from "../work/images";
import { messageOf } from "../work/errors";
import { useWorkspace } from "../workspace/context";

/** An image as last drawn, or why it could not be. Both are absent while it loads. */
interface Shown {
  picture?: Picture;
  problem?: string;
}

/**
 * Has a worker draw an image. One request runs at a time and only the newest waits, so a drag keeps up.
 * It never gives another image's pixels while this one loads.
 */
export function usePicture(image: ImageFile, longestSide: number, window: GreyWindow | undefined): Shown {
  const { picture } = useWorkspace().run;
  const [shown, setShown] = useState<Shown & { image: ImageFile }>();
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      try {
        setShown({ image, picture: await picture(image, longestSide, window) });
      } catch (error) {
        setShown({ image, problem: messageOf(error) });
      }
    });
    return () => {
      wanted = false;
    };
  }, [image, longestSide, window]);
  return shown?.image === image ? shown : {};
}
