import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Dialog, download, Field, Icon } from "../ui";
import { useWorkspace } from "../workspace/context";
import type { Workspace } from "../workspace/workspace";

function PassphraseField(props: {
  label: string;
  hint?: string;
  problem?: string | undefined;
  value: string;
  onInput: (text: string) => void;
}): JSX.Element {
  const { value, onInput, ...field } = props;
  const [shown, setShown] = useState(false);
  return (
    <Field {...field}>
      {(control) => (
        <div class="passphrase">
          <input
            {...control}
            {...(shown ? { type: "text" } : { type: "password" })}
            autocomplete="off"
            spellcheck={false}
            value={value}
            onInput={(event) => onInput(event.currentTarget.value)}
          />
          <Button
            kind="quiet"
            small
            aria-label={`${shown ? "Hide" : "Show"} the passphrase`}
            onClick={() => setShown(!shown)}
          >
            {shown ? "Hide" : "Show"}
          </Button>
        </div>
      )}
    </Field>
  );
}

export function SaveWorkspace(): JSX.Element {
  const { attempt, noteSaved, passphrase, saveWorkspace } = useWorkspace();
  const [saving, setSaving] = useState(false);
  const save = async (): Promise<void> => {
    setSaving(true);
    try {
      download("workspace-with-patient-data.json", await saveWorkspace());
      noteSaved();
    } finally {
      setSaving(false);
    }
  };
  return (
    <section class="stack tight" aria-label="Saving">
      <Button aria-busy={saving} onClick={() => saving || attempt(save)}>
        <Icon name="download" />
        Save workspace
      </Button>
      <p class="hint">
        All of this work but the images and model, in one file. <strong>It holds patient data.</strong>
      </p>
      <PassphraseField
        label="Passphrase (optional)"
        hint={
          passphrase.value
            ? "The file will be encrypted. Nobody can open it if you forget this."
            : "Without one, anyone who has the file can read it."
        }
        value={passphrase.value}
        onInput={(text) => (passphrase.value = text)}
      />
    </section>
  );
}

/** Asks for the passphrase of a workspace that was added. */
export function Unlock({ file }: { file: NonNullable<Workspace["locked"]["value"]> }): JSX.Element {
  const [typed, setTyped] = useState("");
  const [tried, setTried] = useState<object>();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector("input")?.select(), [file]);
  useEffect(() => form.current?.querySelector("input")?.focus(), [file]);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!typed) return;
    setTried(file);
    file.answer(typed);
  };
  return (
    <Dialog
      title={`Open ${file.name}`}
      onClose={() => file.answer(null)}
      footer={
        <Button kind="primary" disabled={!typed} aria-busy={tried === file} onClick={submit}>
          Open
        </Button>
      }
    >
      <form ref={form} onSubmit={submit}>
        <PassphraseField
          label="Passphrase"
          hint="This workspace was saved with one."
          problem={file.wasWrong && tried !== file ? "That passphrase is wrong, or the file is damaged." : undefined}
          value={typed}
          onInput={setTyped}
        />
      </form>
    </Dialog>
  );
}
