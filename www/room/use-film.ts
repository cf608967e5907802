import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ImageFile } from "../work/images";
import { useWorkspace } from "../workspace/context";
import { createLightbox, type Drawn } from "./lightbox";
import { FITTED, type Look, type Size, type Sizes } from "./look";

/** The film on show. It is never another film's pixels, also while this one loads. */
export interface FilmView {
  drawn: Drawn | undefined;
  look: Look;
  /** Changes the look, once the film is there. */
  change(to: (look: Look, sizes: Sizes) => Look): void;
  /** Takes the size of the stage. */
  setScreen(screen: Size): void;
}

/** Draws `image`, which starts fitted and in its own window, and has those `ahead` decoded. */
export function useFilm(image: ImageFile | undefined, ahead: readonly ImageFile[]): FilmView {
  const { clients } = useWorkspace().run;
  const lightbox = useMemo(() => createLightbox(clients), [clients]);
  useEffect(() => lightbox.close, [lightbox]);
  const [screen, setScreen] = useState<Size>();
  useLayoutEffect(() => void (screen && lightbox.want(image ? [image, ...ahead] : ahead, screen)));

  // A film that is met again starts afresh.
  const visit = useMemo(() => ({}), [image]);
  const [changed, setChanged] = useState<{ visit: object; look: Look }>();
  const [redrawn, setRedrawn] = useState<{ visit: object; drawn: Drawn }>();
  const look = changed?.visit === visit ? changed.look : FITTED;
  // One drawing runs at a time and only the newest waits, so a drag keeps up.
  const queue = useRef(Promise.resolve());
  useLayoutEffect(() => {
    if (!image || !screen || look === FITTED) return setRedrawn(undefined);
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (wanted) setRedrawn({ visit, drawn: await lightbox.draw(image, screen, look) });
    });
    return () => {
      wanted = false;
    };
  }, [visit, screen, look]);

  const first = image && lightbox.firsts.value.get(image);
  const drawn = look !== FITTED && redrawn?.visit === visit ? redrawn.drawn : first;
  return {
    drawn,
    look,
    setScreen,
    change(to) {
      const film = first?.picture;
      if (!film || !screen) return;
      setChanged((old) => ({ visit, look: to(old?.visit === visit ? old.look : FITTED, { screen, film }) }));
    },
  };
}
