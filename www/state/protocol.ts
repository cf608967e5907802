/** The protocol in force: the chosen one, under the answers and settings. */
import { computed, signal } from "@preact/signals";
import type { FileReading, Metric, MetricInfo, Protocol } from "../generated/score/score.js";
import { fileName, stem } from "../work/images";
import type { Question, Setting } from "../work/settings";
import { applied, differences, sameValue, valueAt, withAnswer, withSetting } from "../work/settings";
import type { Store } from "../work/store";
import { FROM_FILE, type Source } from "../work/work";
import type { Scorer } from "./scorer";

export type ProtocolState = ReturnType<typeof createProtocol>;

export function createProtocol(store: Store, scorer: Scorer) {
  const [choice, file, opened] = [store.part("protocolChoice"), store.part("protocolFile"), store.part("opened")];
  const [settings, tables] = [store.part("settings"), store.part("tables")];
  /** Every metric's name and meaning, in the order of the results CSV. It is filled before any evaluation is shown. */
  const metrics = signal<ReadonlyMap<Metric, MetricInfo>>(new Map());
  const builtIn = signal<Protocol[] | null>(null);
  store.attempt(async () => {
    metrics.value = new Map((await scorer.ask("metricInfo")).map((info) => [info.metric, info]));
    builtIn.value = await scorer.ask("builtInProtocols");
  });

  /** The chosen protocol before the user's changes. Null only while the scoring module starts. */
  const baseProtocol = computed(() => {
    if (builtIn.value && choice.value === FROM_FILE) return file.value?.protocol ?? null;
    return builtIn.value?.find(({ name }) => name === choice.value) ?? null;
  });
  /** The protocol in force. While a saved evaluation is open, it is that evaluation's. */
  const protocol = computed(() => {
    const sources = tables.value.map(({ source }) => source);
    const shared = settings.value.filter(({ step }) => !step);
    return baseProtocol.value && (opened.value?.protocol ?? applied(baseProtocol.value, shared, sources));
  });

  function set(fields: Setting[], repeated?: string): void {
    const isUsual = ({ path, value }: Setting): boolean => sameValue(value, valueAt(baseProtocol.peek(), path));
    let next = settings.peek();
    for (const given of fields) {
      // The reference model is a choice about one file, and must not stop the others' results when that file goes.
      const isReference = sameValue(given.path, ["comparison", "reference"]);
      if (isReference) next = next.filter(({ path }) => !sameValue(path, given.path));
      const field = isReference
        ? { ...given, owner: tables.peek().find(({ source }) => stem(source.name) === given.value)?.source }
        : given;
      next = withSetting(next, field);
      const isInside = next.some(
        ({ path, step }) => !step && path.length < field.path.length && path.every((key, at) => field.path[at] === key),
      );
      if (isUsual(field) && !isInside)
        next = next.filter(
          ({ path, owner, step }) => step || !sameValue(path, field.path) || (field.owner && owner !== field.owner),
        );
    }
    store.change("the change of a setting", { settings: next }, repeated);
  }

  /** How one file is to be read, as far as that was said. */
  function readingOf({ name }: Source): Partial<FileReading> {
    const files = protocol.value?.reading.files;
    return valueAt(files, [name]) ?? valueAt(files, [fileName(name)]) ?? {};
  }

  return {
    metrics,
    builtIn,
    set,
    baseProtocol,
    protocol,
    readingOf,

    /** Changes the protocol through a copy. Changes in a row with the same `repeated` are undone together. */
    changeProtocol(change: (draft: Protocol) => void, repeated?: string): void {
      const [now, saved] = [protocol.peek(), opened.peek()];
      if (!now) return;
      const draft = structuredClone(now);
      change(draft);
      if (saved)
        store.change("the change of a setting", { opened: { ...saved, protocol: draft, isEdited: true } }, repeated);
      else set(differences(now, draft), repeated);
    },

    /** Sets one field of a step's plan, in place of any answer to it in the step on show. Undefined takes it back. */
    choose(path: string[], value: unknown): void {
      const shown = store.work.peek().step;
      const others = settings.peek().filter((one) => !sameValue(one.path, path) || (one.step ?? shown) !== shown);
      const isUsual = sameValue(value ?? null, valueAt(baseProtocol.peek(), path) ?? null);
      store.change("the change of a setting", { settings: isUsual ? others : [...others, { path, value }] });
    },

    /** Changes how one file is read. Undefined has it detected again. */
    changeReading(owner: Source, reading: Partial<FileReading> | undefined): void {
      const fields = differences(readingOf(owner), reading, ["reading", "files", fileName(owner.name)]);
      set(fields.map((field) => ({ ...field, owner })));
    },

    /** Gives each of these questions the answer with this label. */
    answer(questions: Question[], label: string): void {
      const next = questions.reduce((all, question) => withAnswer(all, question, label), settings.peek());
      store.change(`the answer “${label}”`, { settings: next });
    },

    /** Takes back the answers and settings that `isMeant` picks. */
    withdraw(isMeant: (setting: Setting) => boolean): void {
      store.change("taking back a setting", { settings: settings.peek().filter((setting) => !isMeant(setting)) });
    },
  };
}
