import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Problems } from "../intake/next-step";
import { Button, Disclosure, formatCount, Notice, plural } from "../ui";
import { isChanged } from "./case-films";
import { FilmStage } from "./film-stage";
import { actionOf, KeyList } from "./keys";
import { Lacking } from "./lacking";
import { KeyButton, Questions } from "./questions";
import type { Sitting } from "./sitting";
import { useFilm } from "./use-film";
import { UNREADABLE } from "./words";

interface ReadingProps {
  sitting: Sitting;
  /** Whether a dialog lies over the room. */
  isCovered: boolean;
  onSave: () => void;
}

function useTabIsHidden(): boolean {
  const [hidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const follow = (): void => setHidden(document.hidden);
    document.addEventListener("visibilitychange", follow);
    return () => document.removeEventListener("visibilitychange", follow);
  }, []);
  return hidden;
}

/** What stands in the film's place after the last one. */
function Summary({ sitting, onSave }: Omit<ReadingProps, "isCovered">): JSX.Element {
  const [left, unsaved] = [sitting.unreadAfter(undefined).length, sitting.unsavedCount.value];
  const [read, all] = [sitting.readCount.value, sitting.worklist.cases.length];
  return (
    <>
      <h2>
        {read === all ? "You have read every case" : `You have read ${formatCount(read)} of ${plural(all, "case")}`}
      </h2>
      <p>
        {unsaved > 0 || read === 0
          ? "Save your answers, and send the file to the coordinator."
          : "Your answers are saved among your downloads. Send that file to the coordinator."}
      </p>
      <div class="row">
        {left > 0 && <Button onClick={sitting.goToUnread}>Read the {plural(left, "unread film")}</Button>}
        {unsaved > 0 && (
          <Button kind="primary" onClick={onSave}>
            Save my answers
          </Button>
        )}
      </div>
    </>
  );
}

/** One film at a time, and the questions about it. */
export function Reading({ sitting, isCovered, onSave }: ReadingProps): JSX.Element {
  const { worklist, queue } = sitting;
  const [cursor, films] = [sitting.cursor.value, sitting.films.value];
  const place = cursor?.place;
  const imagesAt = (one: number | undefined) => films[one ?? -1]?.images ?? [];
  const [turned, setTurned] = useState({ place, by: 0 });
  const [paused, setPaused] = useState(false);
  const [images, turns] = [imagesAt(place), turned.place === place ? turned.by : 0];
  const image = images[turns % images.length];
  const number = place === undefined ? 0 : sitting.numberOf(place);

  const [next, second] = sitting.unreadAfter(place);
  const ahead = [next, queue.value[number], sitting.lastAnswered.value, second].map((one) => imagesAt(one)[0]);
  const view = useFilm(
    image,
    [images[(turns + 1) % images.length], ...ahead].filter((one) => one !== undefined),
  );
  const isOnShow = !paused && view.drawn?.picture !== undefined;
  const isWatched = !useTabIsHidden() && isOnShow && !isCovered;
  useLayoutEffect(() => {
    sitting.keepTime(isWatched ? place : undefined);
    return () => sitting.keepTime(undefined);
  }, [place, isWatched]);

  // A key that comes before the next film does must not answer for it.
  const allows = (answer: string): boolean =>
    sitting.cursor.peek()?.place === place && (isOnShow || (!paused && answer === UNREADABLE && Boolean(view.drawn)));
  const nextImage = (): void => setTurned({ place, by: turns + 1 });
  const togglePause = (): void => setPaused(!paused);
  useLayoutEffect(() => {
    if (isCovered) return undefined;
    const listening = new AbortController();
    const press = (event: KeyboardEvent): void => {
      const action = actionOf(event, { sitting, view, allows, nextImage, togglePause, save: onSave });
      if (action) event.preventDefault();
      action?.();
    };
    for (const type of ["keydown", "pointermove", "wheel"])
      addEventListener(type, sitting.stir, { signal: listening.signal });
    addEventListener("keydown", press, { signal: listening.signal });
    return () => listening.abort();
  });

  const title = cursor ? `Film ${formatCount(number)} of ${formatCount(queue.value.length)}` : "End of the worklist";
  const onShow = worklist.cases[place ?? -1];
  const cover = !cursor ? (
    <Summary sitting={sitting} onSave={onSave} />
  ) : paused ? (
    <p>Paused. The clock is stopped until you go on.</p>
  ) : (
    !image && <p role="alert">This case’s image is no longer among the added files. Skip it.</p>
  );
  return (
    <main class="room-desk">
      <FilmStage view={view} label={title} cover={cover} />
      <section class="room-side" aria-label="Answers">
        <Problems />
        <div class="stack tight">
          <div class="row spread" aria-live="polite">
            <h2>{title}</h2>
            {cursor && <span class="visually-hidden">{worklist.findings[cursor.finding]}?</span>}
          </div>
          <progress aria-label="Cases read" value={sitting.readCount.value} max={worklist.cases.length} />
          <p class="hint">
            {formatCount(sitting.readCount.value)} of {plural(worklist.cases.length, "case")} read
          </p>
        </div>
        {images.length > 1 && (
          <KeyButton
            name={`Image ${(turns % images.length) + 1} of ${images.length}`}
            shortcut="v"
            onClick={nextImage}
          />
        )}
        {onShow && image && isChanged(onShow, image) && (
          <Notice tone="warning">
            This file has the right name, but not the size of the coordinator’s. Unless the images were converted or
            anonymised since, it may be another film: ask before you answer.
          </Notice>
        )}
        {view.drawn?.picture?.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
        {cursor ? (
          <Questions sitting={sitting} {...cursor} allows={allows} />
        ) : (
          <Lacking worklist={worklist} films={films} />
        )}
        <p class="small muted wrap room-said" role="status">
          {sitting.said.value}
        </p>
        <div class="room-options pairs">
          <KeyButton name="Previous" shortcut="ArrowLeft" disabled={number === 1} onClick={() => sitting.step(-1)} />
          <KeyButton name="Next" shortcut="ArrowRight" disabled={!cursor} onClick={() => sitting.step(1)} />
          <KeyButton
            name="Undo"
            shortcut="Backspace"
            disabled={sitting.lastAnswered.value === undefined}
            onClick={sitting.undo}
          />
          <KeyButton name={paused ? "Go on" : "Pause"} shortcut="p" onClick={togglePause} />
        </div>
        {worklist.instructions && (
          <Disclosure summary="Instructions">
            <p class="small wrap room-instructions">{worklist.instructions}</p>
          </Disclosure>
        )}
        <Disclosure summary="Keys and mouse">
          <KeyList worklist={worklist} />
        </Disclosure>
      </section>
    </main>
  );
}
