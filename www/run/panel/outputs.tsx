/** From the model's outputs to class scores. */
import type { JSX } from "preact";
import type { Activation } from "../../generated/run/run.js";
import { NumberField, plural, Select, TextField, type Choice } from "../../ui";
import { useWorkspace } from "../../workspace/context";
import { TablePicker } from "./file-list";

const ACTIVATIONS: Choice<Activation | "">[] = [
  ["", "Guess from the model"],
  ["softmax", "Softmax: one class per image"],
  ["sigmoid", "Sigmoid: separate findings"],
  ["none", "None: use the outputs as they are"],
];

/**
 * A row or column pasted from a spreadsheet has tabs or line ends, and its names may hold commas.
 * An empty name passes its output over, but a last separator is only a slip if the names fit without it.
 */
function splitNames(text: string, outputs: number | undefined): string[] {
  const separator = [/[\t\n]/, /;/].find((pattern) => pattern.test(text.trim())) ?? ",";
  const names = text.split(separator).map((name) => name.trim());
  while (names.at(-1) === "" && names.length !== outputs) names.pop();
  return names.some(Boolean) ? names : [];
}

export function OutputFields(): JSX.Element {
  const { work } = useWorkspace();
  const { changeOutput, isRunning, loading, model } = useWorkspace().run;
  const { classes, activation, tensor } = work.value.output;
  const named = loading.value.value?.plan.recipe.output.classes;
  const tensors = model.value?.info.outputs ?? [];
  const check = (text: string): string | undefined => {
    const names = splitNames(text, named?.length);
    const repeated = names.find((name, at) => name && names.indexOf(name) !== at);
    if (repeated !== undefined) return `"${repeated}" is there twice.`;
    return named && names.length > 0 && names.length !== named.length
      ? `The model has ${plural(named.length, "output")}, and this is ${plural(names.length, "name")}.`
      : undefined;
  };
  return (
    <>
      <TextField
        label="Output names"
        hint={`${named ? plural(named.length, "name") : "Names"} from the truth table, in the model's order, with commas. Leave one empty to pass it over.`}
        value={classes.join(classes.some((name) => name.includes(",")) ? "; " : ", ")}
        placeholder={named?.slice(0, 12).join(", ")}
        check={check}
        onChange={(text) => changeOutput({ classes: splitNames(text, named?.length) })}
      />
      <Select
        label="Activation"
        value={activation ?? ""}
        options={ACTIVATIONS}
        onChange={(value) => changeOutput({ activation: value || null })}
      />
      {(tensors.length > 1 || (tensor !== null && !tensors.some(({ name }) => name === tensor))) && (
        <Select
          label="Output tensor"
          value={tensor ?? ""}
          options={[
            ["", "Guess from the model"],
            ...new Set([...tensors.map(({ name }) => name), ...(tensor === null ? [] : [tensor])]),
          ]}
          disabled={isRunning.value}
          onChange={(value) => changeOutput({ tensor: value || null })}
        />
      )}
    </>
  );
}

export function ZeroShot(): JSX.Element {
  const { work } = useWorkspace();
  const { changeOutput, isRunning, loading } = useWorkspace().run;
  return (
    <>
      <p class="prose small">
        If the model is an image encoder, add a table of class embeddings. Each row is a class name, then optionally
        “positive” or “negative”, then the values. Each image is scored by its cosine similarity with them.
      </p>
      <div class="row">
        <TablePicker label="Choose class embeddings" part="embeddings" />
      </div>
      {work.value.embeddings && (
        <div class="columns">
          <NumberField
            label="Temperature"
            hint="Similarities are divided by this. Ask the model's author."
            value={work.value.output.temperature}
            min={1e-6}
            placeholder={String(loading.value.value?.plan.recipe.output.temperature ?? "")}
            disabled={isRunning.value}
            onChange={(temperature) => changeOutput({ temperature })}
          />
        </div>
      )}
    </>
  );
}
