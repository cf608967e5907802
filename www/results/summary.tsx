import type { JSX } from "preact";
import type { HeadlineFigure, Metric, Severity, WarningLine } from "../generated/score/score.js";
import { Badge, Button, Disclosure, Notice, plural, type Tone } from "../ui";
import { useWorkspace } from "../workspace/context";
import { goTo, Heading, tablesOn, type SectionProps } from "./section";
import { Tables } from "./tables";

const TONES: Record<Severity, Tone> = { serious: "error", warning: "warning", note: "info" };

export function Summary(props: SectionProps): JSX.Element {
  const { evaluation, presentation, model } = props;
  const { sentences = [], opening = [], by_finding, awaits_choice: awaitsChoice } = presentation.models[model] ?? {};
  // Each line words the caution in the same place, which says what models it is about.
  const others = presentation.warnings.filter((line, index) => {
    const about = evaluation.warnings[index]?.models ?? [];
    return line.severity !== "serious" && about.length > 0 && !about.includes(model);
  });
  const withSeverity = (severity: Severity): WarningLine[] =>
    presentation.warnings.filter((line) => line.severity === severity && !others.includes(line));
  const { isLive } = useWorkspace();
  const notes = withSeverity("note");
  const result = evaluation.models[model];
  const awaitsThreshold = result?.classes.every(({ rule }) => rule.kind === "unset");
  const isDefined = (metric: Metric): boolean =>
    result?.estimates.classes.some((own) => own[metric]?.value != null) ?? false;
  return (
    <>
      <Heading title={evaluation.models[model]?.name ?? ""} about={presentation.cohort}>
        {evaluation.protocol.decisions.exploratory && <Badge tone="warning">Exploratory threshold</Badge>}
      </Heading>
      <Warnings lines={withSeverity("serious")} />
      <div class="finding prose wrap" data-by-finding={by_finding || undefined}>
        {sentences.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
      {awaitsChoice && isLive.value && (
        <div>
          <Button onClick={() => goTo("decision")}>Choose a threshold</Button>
        </div>
      )}
      {by_finding && <Tables untitled tables={tablesOn("classes", props)} />}
      {opening.length > 0 && (
        <Headlines figures={opening.filter(({ metric }) => !awaitsThreshold || isDefined(metric))} />
      )}
      <Tables untitled tables={tablesOn("criteria", props)} />
      {presentation.warnings.some(({ severity }) => severity !== "serious") && (
        <div class="stack">
          <Warnings lines={withSeverity("warning")} />
          {others.length > 0 && (
            <Disclosure summary={`${plural(others.length, "warning")} about other models`}>
              <Warnings lines={others} />
            </Disclosure>
          )}
          {notes.length > 0 && (
            <Disclosure summary={`${plural(notes.length, "note")} on how this was computed`}>
              <Warnings lines={notes} />
            </Disclosure>
          )}
        </div>
      )}
    </>
  );
}

/** A note that several metrics share stands once, below them all. */
export function Headlines({ figures }: { figures: HeadlineFigure[] }): JSX.Element {
  const labelsWith = (note: string): string[] =>
    figures.filter((figure) => figure.note === note).map(({ label }) => label);
  const shared = [...new Set(figures.flatMap(({ note }) => (note && labelsWith(note).length > 1 ? [note] : [])))];
  return (
    <div class="stack tight">
      <dl class="headlines">
        {figures.map((figure) => (
          <Headline key={figure.label} {...figure} note={shared.includes(figure.note ?? "") ? null : figure.note} />
        ))}
      </dl>
      {shared.map((note) => (
        <p key={note} class="headline-note small wrap">
          {new Intl.ListFormat("en-GB").format(labelsWith(note))}: {note}.
        </p>
      ))}
    </div>
  );
}

function Headline({ label, value, interval, basis, beside, note, explanation }: HeadlineFigure): JSX.Element {
  return (
    <div class="headline">
      <dt>{label}</dt>
      <dd class="headline-value">
        <strong class={value === "undefined" ? value : undefined}>{value}</strong> <span>{interval}</span>
      </dd>
      <dd>{explanation}</dd>
      {beside.map((line) => (
        <dd key={line} class="headline-beside">
          {line}
        </dd>
      ))}
      {note && <dd class="headline-note">{note}</dd>}
      <dd class="headline-basis">{basis}</dd>
    </div>
  );
}

export function Warnings({ lines }: { lines: WarningLine[] }): JSX.Element | null {
  if (lines.length === 0) return null;
  return (
    <div class="warnings stack tight">
      {lines.map(({ severity, text }) => (
        <Notice key={text} tone={TONES[severity]}>
          {text}
        </Notice>
      ))}
    </div>
  );
}
