/** The files in one place of a step, and the ways to add more. */
import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { FilePickers } from "../intake/drop-area";
import { Button, Disclosure, download, Icon, plural } from "../ui";
import { filesAt, PLACES, STEP_NAMES, type Place, type StudyFile } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { CONTENTS } from "./words";

/** A longer list is folded away. */
const MOST_LISTED = 6;

export function Slot({ place }: { place: Place }): JSX.Element {
  const { copyTo, offersFor, removeFiles, work } = useWorkspace();
  const { label, isNeeded, takesMany } = PLACES[place];
  const [files, heading] = [filesAt(work.value.placed, place), useId()];
  const offers = files.length > 0 && !takesMany ? [] : offersFor(place);
  const list = (
    <ul class="slot-files plain-list">
      {files.map((file) => (
        <Listed key={file.name} file={file} />
      ))}
    </ul>
  );
  return (
    <div class="slot stack tight" role="group" aria-labelledby={heading}>
      <h3 id={heading}>
        {label} {!isNeeded && <span class="hint">(optional)</span>}
      </h3>
      <p class="hint">{CONTENTS[place]}</p>
      {files.length > MOST_LISTED ? (
        <Disclosure summary={plural(files.length, "file")}>{list}</Disclosure>
      ) : (
        files[0] && list
      )}
      <div class="row">
        <FilePickers place={place} primary={files.length === 0 && offers.length === 0 && Boolean(isNeeded)} />
        {offers.map(({ from, files: offered }) => (
          <Button key={offered[0]?.name} onClick={() => copyTo(place, offered)}>
            Use {offered.length === 1 ? offered[0]?.name : `the ${offered.length} files`} from {STEP_NAMES[from]}
          </Button>
        ))}
        {files.length > MOST_LISTED && (
          <Button kind="quiet" onClick={() => removeFiles(files)}>
            Remove all {files.length}
          </Button>
        )}
      </div>
    </div>
  );
}

function Listed({ file }: { file: StudyFile }): JSX.Element {
  const { noteDownloaded, removeFiles } = useWorkspace();
  const save = (): void => {
    download(file.name, file.file);
    noteDownloaded(file.file);
  };
  return (
    <li>
      <span class="wrap">{file.name}</span>
      {(file.made || file.isUnsaved) && (
        <Button kind="quiet" small aria-label={`Save ${file.name}`} onClick={save}>
          <Icon name="download" />
        </Button>
      )}
      <Button kind="quiet" small aria-label={`Remove ${file.name}`} onClick={() => removeFiles([file])}>
        <Icon name="close" />
      </Button>
    </li>
  );
}
