import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import "../cases/cases.css";
import { Badge, Button, Dialog, download, Icon, plural } from "../ui";
import { useWorkspace } from "../workspace/context";
import { Door } from "./door";
import { Reading } from "./reading";
import type { Room } from "./room";
import "./room.css";
import { ARMS } from "./words";

/** The whole page, for as long as a worklist is open. Nothing else of the product is drawn beside it. */
export function ReadingRoom({ room }: { room: Room }): JSX.Element | null {
  const { addFiles, attempt, work } = useWorkspace();
  const [asking, setAsking] = useState(false);
  const [opened, sitting, unsaved] = [room.opened.value, room.sitting.value, room.unsavedCount.value];
  useEffect(() => {
    const askFirst = (event: Event): void => void (room.unsavedCount.peek() > 0 && event.preventDefault());
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, [room]);
  if (!opened) return null;

  const { title, arm } = opened.worklist;
  const save = (): void => attempt(() => room.save(download));
  const goOut = (): void => {
    setAsking(false);
    if (sitting) return room.endSitting();
    const files = room.leave();
    if (files.length > 0) void addFiles({ files });
  };
  const mustAsk = sitting
    ? unsaved > 0
    : room.heldCount.value + work.value.tables.length + work.value.placed.length > 0;
  return (
    <div class={sitting ? "room in-use" : "room"}>
      <header class="masthead">
        <h1 class="wordmark wrap">{title || "Reading room"}</h1>
        <Badge tone={arm === "assisted" ? "warning" : "info"}>{ARMS[arm].name}</Badge>
        {sitting && <span class="muted wrap">{sitting.reader}</span>}
        <div class="row">
          {sitting && (
            <>
              <span class="hint">{unsaved > 0 && `${plural(unsaved, "case")} not saved`}</span>
              <Button kind={unsaved > 0 ? "primary" : "plain"} onClick={save}>
                <Icon name="download" />
                Save answers
              </Button>
            </>
          )}
          <Button onClick={mustAsk ? () => setAsking(true) : goOut}>
            {sitting ? "Stop reading" : "Leave the room"}
          </Button>
        </div>
      </header>
      {sitting ? <Reading sitting={sitting} isCovered={asking} onSave={save} /> : <Door room={room} opened={opened} />}
      {asking && (
        <Dialog
          title={sitting ? "Your answers are not saved" : "Leave the reading room?"}
          onClose={() => setAsking(false)}
          footer={
            <>
              <Button onClick={() => setAsking(false)}>Stay</Button>
              <Button onClick={goOut}>{sitting ? "Stop without saving" : "Leave"}</Button>
              {sitting && (
                <Button kind="primary" onClick={() => attempt(() => room.save(download).then(goOut))}>
                  Save and stop
                </Button>
              )}
            </>
          }
        >
          <p>
            {sitting
              ? `Your answers to ${plural(unsaved, "case")} would be lost. With the saved file, the worklist and the images you can go on another day.`
              : "The rest of the page shows the tables that were added, with their labels and scores. A reader who sees them is no longer blinded."}
          </p>
        </Dialog>
      )}
    </div>
  );
}
