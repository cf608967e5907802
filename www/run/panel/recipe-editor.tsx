/** Every step of a recipe as a form, in the order that the steps are applied. Changes take effect at once. */
import type { ComponentChildren, JSX } from "preact";
import type { Recipe, Resize, Standardise } from "../../generated/run/run.js";
import { Button, Dialog, download, Icon, Notice, NumberField, Select, TextField } from "../../ui";
import { useWorkspace } from "../../workspace/context";
import { CHOICES, type ChoiceField } from "./recipe-choices";
import { TensorPreview } from "./tensor-preview";

const FIXED = "Set by the model.";
const MOST_PIXELS = 4096;

interface Editing {
  recipe: Recipe;
}

export function RecipeEditor({ recipe, onClose }: Editing & { onClose: () => void }): JSX.Element {
  const { attempt } = useWorkspace();
  const { clients, loading } = useWorkspace().run;
  const save = async (): Promise<void> => download("recipe.json", await clients.files.ask("saveRecipe", [recipe]));
  const { problem } = loading.value;
  const footer = (
    <>
      <Button onClick={() => attempt(save)}>
        <Icon name="download" />
        Recipe (JSON)
      </Button>
      <Button kind="primary" onClick={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title="Steps from image to tensor" wide footer={footer} onClose={onClose}>
      <div class="run-editor">
        <div class="stack loose">
          <Step title="1. Read">
            {(
              [
                "modalities",
                "laterals",
                "intensity",
                "precision",
                "colour",
                "grey",
                "exif_rotation",
                "equalise",
              ] as const
            ).map((field) => (
              <Choose key={field} recipe={recipe} field={field} />
            ))}
            {recipe.equalise !== "none" && <Choose recipe={recipe} field="equalise_at" />}
          </Step>
          <Cut recipe={recipe} />
          <Size recipe={recipe} />
          <Values recipe={recipe} />
        </div>
        <div class="run-editor-side stack">
          {problem && <Notice tone="error">{problem}</Notice>}
          <TensorPreview />
          <p class="hint">
            To use saved steps, add the recipe file as you add any other. A Hugging Face preprocessor_config.json and
            the labels of its config.json are read the same way.
          </p>
        </div>
      </div>
    </Dialog>
  );
}

function Step({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <fieldset class="run-step">
      <legend>{title}</legend>
      <div class="run-fields">{children}</div>
    </fieldset>
  );
}

function Choose({
  recipe,
  field,
  fixed,
}: Editing & { field: ChoiceField; fixed?: string | null | undefined }): JSX.Element {
  const { changeRecipe } = useWorkspace().run;
  const { label, options } = CHOICES[field];
  return (
    <Select
      label={label}
      hint={fixed ? FIXED : undefined}
      disabled={Boolean(fixed)}
      value={fixed ?? recipe[field]}
      options={Object.entries(options)}
      onChange={(value) => changeRecipe({ [field]: value })}
    />
  );
}

function Cut({ recipe }: Editing): JSX.Element {
  const { changeRecipe } = useWorkspace().run;
  return (
    <Step title="2. Cut">
      {(["top", "bottom", "left", "right"] as const).map((edge) => (
        <NumberField
          key={edge}
          label={`Remove at the ${edge} (%)`}
          percent
          min={0}
          max={99}
          value={recipe.trim[edge]}
          onChange={(share) => changeRecipe({ trim: { ...recipe.trim, [edge]: share ?? 0 } })}
        />
      ))}
      <Choose recipe={recipe} field="square" />
      {(recipe.square === "crop" || !["stretch", "fit"].includes(recipe.resize.kind)) && (
        <Choose recipe={recipe} field="centring" />
      )}
    </Step>
  );
}

const RESIZES: Record<Resize["kind"], string> = {
  stretch: "Straight to the size",
  stretch_and_crop: "Straight to more, then crop",
  shorter_side: "By shorter side, then crop",
  fit: "Fit inside, then pad",
};
const BEFORE_CROP = {
  pixels: "Shorter side (pixels)",
  width: "Width before the crop",
  height: "Height before the crop",
};

function Size({ recipe }: Editing): JSX.Element {
  const { changeRecipe, loading, model } = useWorkspace().run;
  const input = model.value?.info.input;
  // Fitting scales the lengths before a crop with the size, so what is edited is the recipe at the model's own size.
  const size = { width: input?.width ?? recipe.width, height: input?.height ?? recipe.height };
  const fitted = loading.value.value?.plan.recipe.resize;
  const resize = fitted?.kind === recipe.resize.kind ? fitted : recipe.resize;
  const change = (to: Resize): void => changeRecipe({ ...size, resize: to });
  const choose = (kind: Resize["kind"]): void =>
    change(
      kind === "shorter_side"
        ? { kind, pixels: Math.max(size.width, size.height) }
        : kind === "stretch_and_crop"
          ? { kind, ...size }
          : { kind },
    );
  const side = { integer: true, min: 1, max: MOST_PIXELS };
  const lengths = Object.entries(resize).filter(([field]) => field !== "kind") as [keyof typeof BEFORE_CROP, number][];
  return (
    <Step title="3. Resize">
      <Select
        label="How"
        value={resize.kind}
        options={Object.entries(RESIZES) as [Resize["kind"], string][]}
        onChange={choose}
      />
      {lengths.map(([field, length]) => (
        <NumberField
          key={field}
          label={BEFORE_CROP[field]}
          {...side}
          value={length}
          onChange={(pixels) => pixels && change({ ...resize, [field]: pixels })}
        />
      ))}
      <Choose recipe={recipe} field="resampler" />
      {(
        [
          ["width", "Width (pixels)"],
          ["height", "Height (pixels)"],
        ] as const
      ).map(([field, label]) => (
        <NumberField
          key={field}
          label={label}
          {...side}
          hint={input?.[field] ? FIXED : undefined}
          disabled={Boolean(input?.[field])}
          value={size[field]}
          onChange={(pixels) => pixels && changeRecipe({ [field]: pixels })}
        />
      ))}
    </Step>
  );
}

function numbersIn(text: string): number[] {
  return text
    .split(/[\s,;()[\]]+/)
    .filter(Boolean)
    .map(Number);
}

function Values({ recipe }: Editing): JSX.Element {
  const { changeRecipe, model } = useWorkspace().run;
  const input = model.value?.info.input;
  const { standardise } = recipe;
  const choose = (kind: Standardise["kind"]): void =>
    changeRecipe({ standardise: kind === "mean_sd" ? { kind, mean: [0.5], sd: [0.5] } : { kind } });
  const check = (text: string): string | undefined =>
    [1, 3].includes(numbersIn(text).length) && numbersIn(text).every(Number.isFinite)
      ? undefined
      : "Enter one number, or three with commas between. Use decimal points.";
  return (
    <Step title="4. Make the tensor">
      <Select
        label="Channels"
        hint={input?.channels ? FIXED : undefined}
        disabled={Boolean(input?.channels)}
        value={String(input?.channels ?? recipe.channels)}
        options={["1", "3"]}
        onChange={(count) => changeRecipe({ channels: Number(count) })}
      />
      <Choose recipe={recipe} field="channel_order" />
      <Choose recipe={recipe} field="layout" fixed={input?.layout} />
      {(
        [
          ["black", "Black becomes"],
          ["white", "White becomes"],
        ] as const
      ).map(([end, label]) => (
        <NumberField
          key={end}
          label={label}
          value={recipe.scale[end]}
          onChange={(value) => value !== null && changeRecipe({ scale: { ...recipe.scale, [end]: value } })}
        />
      ))}
      <Select
        label="Standardise"
        value={standardise.kind}
        options={[
          ["none", "No"],
          ["mean_sd", "By a fixed mean and SD"],
          ["per_image", "By each image's own"],
        ]}
        onChange={choose}
      />
      {standardise.kind === "mean_sd" &&
        (
          [
            ["mean", "Mean"],
            ["sd", "SD"],
          ] as const
        ).map(([field, label]) => (
          <TextField
            key={field}
            label={label}
            hint="One value, or one per channel."
            value={standardise[field].join(", ")}
            check={check}
            onChange={(text) => changeRecipe({ standardise: { ...standardise, [field]: numbersIn(text) } })}
          />
        ))}
    </Step>
  );
}
