/** Every answer and setting in force, in one list. Each can be changed or taken back from here. */
import type { ComponentChildren, JSX } from "preact";
import { TABLE_ROLES } from "../intake/words";
import { goTo } from "../results/section";
import { Button, Icon, Select } from "../ui";
import { STEP_NAMES } from "../work/places";
import type { Setting } from "../work/settings";
import { differences, isForOneFile, sameValue, valueAt } from "../work/settings";
import type { Source } from "../work/work";
import { CUSTOM, FROM_FILE, NO_MODEL } from "../work/work";
import { useWorkspace } from "../workspace/context";
import type { PageName } from "./wording";
import { inWords, valueInWords } from "./wording";

/** The fields that only describe a protocol. */
const DESCRIPTIVE = ["name", "description", "caveats"];

/** Where a setting is changed: a page of the settings, the split, or a file's own view. */
export type Place = PageName | "split" | Source;

interface LineProps {
  name: string;
  /** The file that it belongs to, or comes from. */
  from?: string | undefined;
  onChange?: (() => void) | undefined;
  onWithdraw: () => void;
  children?: ComponentChildren;
}

function Line({ name, from, onChange, onWithdraw, children }: LineProps): JSX.Element {
  return (
    <li>
      <div class="said">
        {children ??
          (onChange ? (
            <button type="button" class="link" aria-label={`Change ${name}`} onClick={onChange}>
              <span aria-hidden="true">{name}</span>
            </button>
          ) : (
            <span>{name}</span>
          ))}
        {from && <span class="hint">{from}</span>}
      </div>
      <Button kind="quiet" small aria-label={`Take back ${name}`} onClick={onWithdraw}>
        <Icon name="close" />
      </Button>
    </li>
  );
}

/** One answer, with all the files that were given it. Its question's other answers are offered in its place. */
function Answer({ settings }: { settings: Setting[] }): JSX.Element {
  const { answer, withdraw } = useWorkspace();
  const questions = settings.flatMap(({ answer, owner, step }) =>
    answer && owner ? [{ ...answer, owner, step }] : [],
  );
  const { text, label, choices, step } = questions[0] as (typeof questions)[number];
  const labels = [...new Set(choices.map((choice) => choice.label))];
  const files = [...new Set(questions.map(({ owner }) => owner.name))].join(", ");
  return (
    <Line
      name={label}
      from={step ? `${STEP_NAMES[step]}: ${files}` : files}
      onWithdraw={() => withdraw((setting) => settings.includes(setting))}
    >
      <span class="question" title={text}>
        {text}
      </span>
      {labels.length > 1 ? (
        <Select
          hideLabel
          label={`Answer about ${files}`}
          value={label}
          options={labels}
          onChange={(next) => answer(questions, next)}
        />
      ) : (
        <strong>{label}</strong>
      )}
    </Line>
  );
}

export function InForce({ onOpen }: { onOpen: (place: Place) => void }): JSX.Element | null {
  const { baseProtocol, builtIn, change, forgetRole, run, set, showStep, wantsSummary, withdraw, work } =
    useWorkspace();
  const { settings, tables, protocolChoice, protocolFile, chosenRecipe, customRecipe, output } = work.value;
  const opener = (setting: Setting): (() => void) | undefined => {
    const [[part], { page, forms }] = [setting.path, inWords(setting)];
    const form = forms?.find((one) => one === work.value.step) ?? forms?.[0];
    if (form === "summary") return () => (wantsSummary.value = true);
    if (form) return () => (showStep(form), goTo("step"));
    if (setting.step) return undefined;
    const source = isForOneFile(setting) && tables.find((table) => table.source === setting.owner)?.source;
    const place = source || (part === "split" ? part : page);
    return part === "report" ? () => (showStep("score"), goTo("report")) : place && (() => onOpen(place));
  };
  const line = (setting: Setting, from: string | undefined, onWithdraw: () => void): JSX.Element => {
    const { name, value } = inWords(setting);
    return (
      <Line
        key={`${setting.step} ${from} ${setting.path}`}
        name={`${name}: ${value}`}
        from={from}
        onChange={opener(setting)}
        onWithdraw={onWithdraw}
      />
    );
  };

  const answers = new Map<string, Setting[]>();
  for (const setting of settings) {
    const { answer, owner } = setting;
    const key = answer && `${setting.step} ${answer.label} ${answer.text.replaceAll(owner?.name ?? "", "")}`;
    if (key) answers.set(key, [...(answers.get(key) ?? []), setting]);
  }
  // What a protocol file sets is shown too, as far as it differs from the built-in one that it began as.
  const usual =
    protocolChoice === FROM_FILE &&
    (builtIn.value?.find(({ name }) => name === protocolFile?.protocol.name) ?? builtIn.value?.[0]);
  const ofFile = (usual ? differences(usual, baseProtocol.value) : []).filter(
    ({ path }) => !DESCRIPTIVE.includes(path[0] ?? "") && !settings.some((own) => sameValue(own.path, path)),
  );
  const isTakenBack = ({ path, value, owner }: Setting): boolean =>
    Boolean(usual) && !owner && sameValue(value, valueAt(usual, path));
  const toRunPanel = (): void => goTo("run-heading");
  const lines = [
    ...tables.map(
      ({ source, chosen }) =>
        chosen &&
        "file" in source &&
        !source.lines && (
          <Line
            key={source.name}
            name={`Role: ${TABLE_ROLES[chosen].toLowerCase()}`}
            from={source.name}
            onChange={() => onOpen(source)}
            onWithdraw={() => forgetRole(source)}
          />
        ),
    ),
    ...[...answers].map(([key, alike]) => <Answer key={key} settings={alike} />),
    ...settings.map(
      (setting) =>
        !setting.answer &&
        !isTakenBack(setting) &&
        line(setting, setting.step ? `In ${STEP_NAMES[setting.step]} alone` : setting.owner?.name, () =>
          withdraw((other) => other === setting),
        ),
    ),
    ...ofFile.map((setting) =>
      line(setting, protocolFile?.name, () => set([{ path: setting.path, value: valueAt(usual, setting.path) }])),
    ),
    chosenRecipe && (
      <Line
        key="recipe"
        name={`Preprocessing: ${chosenRecipe === CUSTOM ? customRecipe?.recipe.name : chosenRecipe}`}
        onChange={toRunPanel}
        onWithdraw={() => change("taking back the preprocessing", { chosenRecipe: "" })}
      />
    ),
    ...differences(NO_MODEL.output, output).map(({ path: [field = ""], value }) => (
      <Line
        key={field}
        name={`Output ${field}: ${valueInWords(value)}`}
        onChange={toRunPanel}
        onWithdraw={() => run.changeOutput({ [field]: valueAt(NO_MODEL.output, [field]) })}
      />
    )),
  ].filter(Boolean);
  if (lines.length === 0) return null;
  return (
    <section class="stack tight" aria-labelledby="in-force">
      <h2 id="in-force" class="small">
        Answers and settings in force
      </h2>
      <ul class="in-force plain-list">{lines}</ul>
    </section>
  );
}
