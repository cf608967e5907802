import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Badge } from "../ui";
import { askedOf, type Sitting } from "./sitting";
import { absentOn, optionsOf, scaleText, UNREADABLE } from "./words";

/** A button that shows its key, which screen readers get as a shortcut and not as part of its name. */
export function KeyButton(props: {
  name: string;
  shortcut: string;
  pressed?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}): JSX.Element {
  const { name, shortcut, pressed, ...button } = props;
  const key = shortcut.length === 1 ? shortcut.toUpperCase() : shortcut;
  const shown = { ArrowLeft: "←", ArrowRight: "→", Backspace: "⌫" }[key] ?? key;
  return (
    <button type="button" class="button toggle" aria-pressed={pressed} aria-keyshortcuts={key} {...button}>
      {name}
      {shown !== name && <kbd aria-hidden="true" data-key={shown} />}
    </button>
  );
}

/** The second half of a double click would fall on the next film. */
const once = (give: () => void) => (event: MouseEvent) => event.detail > 1 || give();

function Call({ call }: { call: boolean | null | undefined }): JSX.Element | null {
  if (call === undefined) return null;
  if (call === null) return <Badge>Model: no result</Badge>;
  return <Badge tone={call ? "warning" : "info"}>Model: {call ? "present" : "absent"}</Badge>;
}

interface QuestionsProps {
  sitting: Sitting;
  place: number;
  finding: number;
  /** Whether the reader may give this answer now. */
  allows: (answer: string) => boolean;
}

/** The findings that are asked of the film on show. Keys answer the one that is marked. */
export function Questions({ sitting, place, finding, allows }: QuestionsProps): JSX.Element {
  const { worklist } = sitting;
  const { scale } = worklist;
  const [asked, given] = [askedOf(worklist, place), sitting.answers.value[place] ?? []];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    list.current?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }, [place, finding]);
  return (
    <>
      {scale !== "yes-no" && <p class="hint">{scaleText(scale)}.</p>}
      <div class="room-questions" ref={list}>
        {asked.map((at) => (
          <div key={at} role="group" aria-label={worklist.findings[at]} aria-current={at === finding || undefined}>
            <div class="row spread">
              <strong class="wrap">{worklist.findings[at]}</strong>
              <Call call={worklist.cases[place]?.calls?.[at]} />
              {given[at] === UNREADABLE && <Badge>Unreadable</Badge>}
            </div>
            <div class="room-options">
              {optionsOf(scale).map(({ answer, name, key }) => (
                <KeyButton
                  key={key}
                  name={name}
                  shortcut={key}
                  pressed={given[at] === answer}
                  disabled={!allows(answer)}
                  onClick={once(() => {
                    sitting.pointAt(at);
                    sitting.answer(answer);
                  })}
                />
              ))}
            </div>
          </div>
        ))}
      </div>
      <div class="room-options">
        {asked.length > 1 && (
          <KeyButton
            name="Rest absent"
            shortcut="r"
            disabled={!allows(absentOn(scale)) || asked.every((at) => given[at])}
            onClick={once(() => sitting.answerRest(absentOn(scale)))}
          />
        )}
        <KeyButton
          name="Film unreadable"
          shortcut="x"
          disabled={!allows(UNREADABLE)}
          onClick={once(() => sitting.answerAll(UNREADABLE))}
        />
      </div>
    </>
  );
}
