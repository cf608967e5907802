import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { shareParts } from "../figures";
import type { Estimate, ModelResult } from "../generated/score/score.js";
import { formatCount } from "../ui";
import { useWorkspace } from "../workspace/context";
import type { LiveThreshold } from "./live-threshold";

const CELLS = { tp: "found", fn: "missed", fp: "false alarms", tn: "cleared" };
const RATES = ["sensitivity", "specificity", "ppv", "npv"] as const;

interface OutcomesProps {
  live: LiveThreshold;
  result: ModelResult;
  model: number;
  /** The class. */
  index: number;
  level: number;
}

/** The 2 x 2 table, whose cells open their cases, and the four rates that come from it. */
export function Outcomes({
  live: { slid, tallied, tally },
  result,
  model,
  index,
  level,
}: OutcomesProps): JSX.Element | null {
  const { isLive, metrics, reviewed } = useWorkspace();
  const unset = result.classes[index]?.rule.kind === "unset";
  // The evaluation holds means over runs, which are no list of cases. The curves show the first run, and so does this.
  const firstRun = result.runs > 1 && isLive.value;
  useEffect(() => {
    if (firstRun && !unset) tally(slid.peek());
  }, [result, index, firstRun, unset]);

  const table = tallied.value?.table;
  const estimates = result.estimates.classes[index] ?? {};
  if (unset && !table) return null;
  const cell = (key: keyof typeof CELLS): JSX.Element => {
    const count = table?.[key] ?? (firstRun ? null : estimates[key]?.value) ?? null;
    const text = count === null ? "–" : Number.isInteger(count) ? formatCount(count) : count.toFixed(1);
    const review = (): void =>
      void (reviewed.value = {
        query: { model, class: index, threshold: tallied.value?.threshold ?? null },
        cell: key,
      });
    return (
      <td>
        <button
          type="button"
          class={`outcome ${key}`}
          disabled={!isLive.value || !count}
          aria-haspopup="dialog"
          onClick={review}
        >
          <strong>{text}</strong> {CELLS[key]} <abbr>({key.toUpperCase()})</abbr>
        </button>
      </td>
    );
  };
  return (
    <div class="outcomes">
      <table class="two-by-two">
        <caption class="hint">
          {result.runs > 1 && `${firstRun ? "The first" : "The mean"} of ${result.runs} runs. `}
          {isLive.value ? "Choose a cell to look at its cases." : "A saved evaluation holds no cases."}
        </caption>
        <thead>
          <tr>
            <td />
            <th scope="col">Called positive</th>
            <th scope="col">Called negative</th>
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">Truly positive</th>
            {cell("tp")}
            {cell("fn")}
          </tr>
          <tr>
            <th scope="row">Truly negative</th>
            {cell("fp")}
            {cell("tn")}
          </tr>
        </tbody>
      </table>
      <table class="table rates">
        <thead>
          <tr>
            <td />
            <th scope="col" class="number">
              Estimate
            </th>
            <th scope="col" class="number">
              {Number((100 * level).toPrecision(6))}% interval
            </th>
            <th scope="col" class="number">
              n
            </th>
          </tr>
        </thead>
        <tbody>
          {RATES.map((rate) => (
            <Rate
              key={rate}
              label={metrics.value.get(rate)?.label ?? rate}
              estimate={table?.[rate] ?? (firstRun ? undefined : estimates[rate])}
            />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Rate({ label, estimate }: { label: string; estimate: Estimate | undefined }): JSX.Element {
  const { value = null, n = 0, note } = estimate ?? {};
  const [written, interval] = shareParts(estimate);
  return (
    <tr>
      <th scope="row">{label}</th>
      {value === null ? (
        <td colSpan={3} class="muted">
          {note && `undefined: ${note}`}
        </td>
      ) : (
        <>
          <td class="number">
            <strong>{written}</strong>
          </td>
          <td class="number muted">{interval}</td>
          <td class="number muted">{formatCount(n)}</td>
        </>
      )}
    </tr>
  );
}
