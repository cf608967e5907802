import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Answers, OpenWorklist } from "../generated/run/run.js";
import { FilePickers } from "../intake/drop-area";
import { Problems } from "../intake/next-step";
import { Button, Field, formatCount, Notice, plural, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { KeyList } from "./keys";
import { Lacking } from "./lacking";
import { readerKey, type Room } from "./room";
import { isAnswered } from "./sitting";
import { ARMS, scaleText } from "./words";

/** What a reader meets first: the task, the images, and who they are. */
export function Door({ room, opened: { worklist, digest } }: { room: Room; opened: OpenWorklist }): JSX.Element {
  const { attempt, intakeStatus, work } = useWorkspace();
  const [name, setName] = useState("");
  const [films, saved, worklists] = [room.films.value, room.savedAnswers.value, room.worklists.value];
  const [found, all] = [films.filter(({ lack }) => !lack).length, worklist.cases.length];
  const isReady = found > 0 && !intakeStatus.value;
  const isTaken = saved.some(({ answers }) => readerKey(answers.reader) === readerKey(name));
  const canStart = isReady && name.trim() !== "" && !isTaken;
  const readIn = ({ cases }: Answers): string =>
    formatCount(cases.filter(({ answers }, place) => isAnswered(worklist, place, answers)).length);
  return (
    <main class="room-door stack loose">
      <Problems />
      <section class="card stack" aria-labelledby="room-task">
        <h2 id="room-task">Your task</h2>
        {worklists.length > 1 && (
          <Select
            label="Several worklists were added. Which is yours?"
            value={digest}
            options={worklists.map((one) => [
              one.digest,
              `${one.worklist.title} (${ARMS[one.worklist.arm].name}, ${plural(one.worklist.cases.length, "case")})`,
            ])}
            onChange={(chosen) => attempt(() => room.turnTo(chosen))}
          />
        )}
        <p class="wrap">
          Read {plural(all, "case")} for <strong>{worklist.findings.join(", ")}</strong>. {scaleText(worklist.scale)}.{" "}
          {ARMS[worklist.arm].meaning}
        </p>
        {worklist.instructions && <p class="wrap room-instructions">{worklist.instructions}</p>}
        <Notice>
          This is no diagnostic workstation: the screen is not calibrated, and the readings are for a study, not for a
          patient’s care.
        </Notice>
        {work.value.tables.length + work.value.placed.length > 0 && (
          <Notice tone="warning">
            Tables were open in this page before the worklist. Whoever saw their labels or scores is not blinded.
          </Notice>
        )}
      </section>

      <section class="card stack" aria-labelledby="room-images">
        <h2 id="room-images">The images</h2>
        <p role="status">
          {intakeStatus.value ||
            (work.value.images.length === 0
              ? "Add the folder of images, or drop it here. It stays on this computer."
              : `The images of ${formatCount(found)} of ${plural(all, "case")} are here.`)}
        </p>
        {work.value.images.length > 0 && <Lacking worklist={worklist} films={films} />}
        <FilePickers />
        {room.heldCount.value > 0 && (
          <p class="hint">{plural(room.heldCount.value, "other file")} will stay shut while the room is open.</p>
        )}
      </section>

      <section class="card stack" aria-labelledby="room-reader">
        <h2 id="room-reader">The reader</h2>
        {saved.map(({ added, answers }) => (
          <div key={added} class="row">
            <Button
              kind="primary"
              disabled={!isReady}
              onClick={() => attempt(() => room.begin(answers.reader, answers))}
            >
              Go on as {answers.reader}
            </Button>
            <span class="small muted wrap">
              {readIn(answers)} of {formatCount(all)} read, in {added.path}
            </span>
          </div>
        ))}
        <form
          class="stack"
          onSubmit={(event) => {
            event.preventDefault();
            if (canStart) attempt(() => room.begin(name.trim()));
          }}
        >
          <Field
            label="Your name or initials"
            hint="It goes into your answers, and never into a report. To go on from another day, add the answers that you saved."
            problem={isTaken ? "This reader has saved answers. Go on from them, above." : undefined}
          >
            {(control) => (
              <input
                type="text"
                {...control}
                value={name}
                maxLength={60}
                spellcheck={false}
                autocomplete="off"
                onInput={(event) => setName(event.currentTarget.value)}
              />
            )}
          </Field>
          <div class="row">
            <button type="submit" class={saved.length > 0 ? "button" : "button primary"} disabled={!canStart}>
              Start reading
            </button>
          </div>
        </form>
      </section>

      <section class="card stack" aria-labelledby="room-keys">
        <h2 id="room-keys">Keys and mouse</h2>
        <KeyList worklist={worklist} />
      </section>
    </main>
  );
}
