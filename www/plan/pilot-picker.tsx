/** Choosing a saved evaluation, and its finding and model, to fill a plan in. */
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import type { PilotFile, PilotNames } from "../generated/score/score.js";
import { Button, Notice, Select } from "../ui";
import { useWorkspace } from "../workspace/context";
import { inPlainWords } from "./plan-form";

export interface ChosenPilot extends PilotNames {
  file: PilotFile & { class: string; model: string };
}

interface PilotPickerProps {
  pilot: ChosenPilot | undefined;
  onChange: (pilot?: ChosenPilot) => void;
}

export function PilotPicker({ pilot, onChange }: PilotPickerProps): JSX.Element {
  const { scorer } = useWorkspace();
  const input = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState<string>();
  const open = async (file: File): Promise<void> => {
    const [name, text] = [file.name, await file.text()];
    const names = await scorer.ask("pilotNames", name, text);
    setProblem(undefined);
    onChange({ ...names, file: { name, text, class: names.classes[0] ?? "", model: names.models[0] ?? "" } });
  };
  const select = (label: string, key: "class" | "model", options: string[]): JSX.Element | undefined =>
    pilot && options.length > 1 ? (
      <Select
        label={label}
        value={pilot.file[key]}
        options={options}
        onChange={(name) => onChange({ ...pilot, file: { ...pilot.file, [key]: name } })}
      />
    ) : undefined;
  return (
    <>
      <input
        ref={input}
        type="file"
        accept=".json"
        hidden
        onChange={({ currentTarget: picker }) => {
          const file = picker.files?.[0];
          if (file) open(file).catch((error: unknown) => setProblem(inPlainWords(error)));
          picker.value = "";
        }}
      />
      <div class="row">
        <Button onClick={() => (pilot ? onChange() : input.current?.click())}>
          {pilot ? "Remove the pilot" : "Fill in from a pilot"}
        </Button>
        <span class="hint wrap">{pilot?.file.name ?? "An evaluation saved as JSON."}</span>
      </div>
      {problem && <Notice tone="error">{problem}</Notice>}
      {pilot && (
        <div class="columns">
          {select("The pilot’s finding", "class", pilot.classes)}
          {select("The pilot’s model", "model", pilot.models)}
        </div>
      )}
    </>
  );
}
